/* SPDX-License-Identifier: GPL-2.0 */
/* Data that moves between the current process and an object. */
#ifndef PROVCAP_FLOW_H
#define PROVCAP_FLOW_H

#include "object.h"

int provcap_flow_start(void);
void provcap_flow_stop(void);

bool provcap_flow_cache_enabled(void);
void provcap_flow_forget(void);

/* Task context, with preemption off. These record the flow if it is news. */
void provcap_flow(const struct provcap_object *object,
		  enum provcap_direction direction);
void provcap_flow_file(struct file *file, enum provcap_direction direction);

/* Any context. Call after submitting any other event that carries data. */
void provcap_flow_reached(const struct provcap_node *node);
void provcap_flow_reached_task(struct task_struct *task);

#endif
