/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Terminals as objects. Each is two nodes, its input and its output: a shell does
 * not read what its commands print. Neither is the inode, since every terminal is
 * /dev/tty to someone, and every master is /dev/ptmx.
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

#endif
