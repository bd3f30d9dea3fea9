/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares how terminals are described as objects.
 *
 * Each terminal is two nodes, its input and its output, because a shell does
 * not read what its commands print. The nodes come from the tty_struct and not
 * the inode, because any terminal can be opened as /dev/tty, and every
 * pseudo-terminal master is /dev/ptmx.
 */
#ifndef PROVCAP_TERMINAL_H
#define PROVCAP_TERMINAL_H

#include "object.h"

struct tty_struct;

struct provcap_node provcap_terminal_node(const struct tty_struct *tty,
					  bool output);
bool provcap_object_of_terminal(struct provcap_object *object,
				struct file *file,
				enum provcap_direction direction);
void provcap_terminal_turn_to_output(struct provcap_object *object);

void provcap_event_add_terminal(struct provcap_event *event,
				struct task_struct *task);

#endif
