/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The interface through which hooks report a read or write of an open file or a socket. These
 * are most of all calls, and most of them need no record.
 */
#ifndef PROVCAP_REPEAT_H
#define PROVCAP_REPEAT_H

#include "flow.h"

struct socket;

int provcap_repeats_start(void);
void provcap_repeats_stop(void);

/* As provcap_flow(), for the object that @file or @socket stands for. */
void provcap_flow_file(struct file *file, enum provcap_direction direction);
void provcap_flow_socket(struct socket *socket,
			 enum provcap_direction direction);

/* Call this before a superblock is freed, since the next one may get its address. */
void provcap_repeats_forget(void);

#endif
