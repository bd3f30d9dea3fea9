/* SPDX-License-Identifier: GPL-2.0 */
/* Data that moves between the current process and an object. */
#ifndef PROVCAP_FLOW_H
#define PROVCAP_FLOW_H

#include "object/object.h"

int provcap_flow_start(void);
void provcap_flow_stop(void);

bool provcap_flow_cache_enabled(void);
void provcap_flow_allow_cache(bool allowed);
void provcap_flow_clear_cache(void);

/* Task context, with preemption off. These record the flow if it is news. */
void provcap_flow(const struct provcap_object *object,
		  enum provcap_direction direction);
void provcap_flow_file(struct file *file, enum provcap_direction direction);
/* What this call has begun to read goes on to @out, however long it takes to come. */
void provcap_flow_relay(struct file *out);
/* Another thread is handed data from @object. */
void provcap_flow_into(struct task_struct *task,
		       const struct provcap_object *object);
/* @thread has been reading @file since before there were hooks. */
void provcap_flow_add_blocked_read(struct task_struct *thread,
				   struct file *file);

/* Any context. Call after submitting any other event that carries data. */
void provcap_flow_node_received(const struct provcap_node *node, bool mapped);
void provcap_flow_task_received(struct task_struct *task);
/* Any context. Call after submitting a PROVCAP_RECORD_NEW_CHANNEL. */
void provcap_flow_new_channel(const struct provcap_node *node);

/*
 * Facts: events that say nothing new when repeated. One that is learnt may be
 * forgotten at any time, and is whenever the flows are.
 */
u64 provcap_dedup_key(u16 type, const struct provcap_node *node, u64 detail);
u64 provcap_dedup_key_of_pair(u16 type, const struct provcap_node *node,
			      const struct provcap_node *other);
bool provcap_dedup_seen(u64 key);
void provcap_dedup_add(u64 key);
void provcap_dedup_remove(u64 key);

#endif
