/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Queues the files of executed programs, for the recorder to hash.
 *
 * By the time the recorder reads the record of an exec, the path may lead to
 * another file or to none. So the module holds the file itself.
 */
#ifndef PROVCAP_EXEC_FILES_H
#define PROVCAP_EXEC_FILES_H

#include <provcap/ioctl.h>

#include "emit/event.h"

/* Hooks call these two, which never sleep. The others need process context. */
void provcap_event_add_changed(struct provcap_event *event, u16 id,
			       struct file *file);
void provcap_event_add_version(struct provcap_event *event, struct file *file);
void provcap_exec_files_queue(struct file *file,
			      const struct provcap_node *node,
			      const struct provcap_process *process);

int provcap_exec_files_enable(void);
void provcap_exec_files_disable(void);
int provcap_exec_files_take(struct provcap_program *program);
void provcap_exec_files_expire(void);
void provcap_exec_files_stop(void);

#endif
