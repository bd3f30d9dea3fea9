/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which program each live process runs. To keep records small, only those that
 * start or describe a process name its program.
 */
#ifndef PROVCAP_PROGRAMS_H
#define PROVCAP_PROGRAMS_H

#include "entry.h"

struct provcap_programs;

struct provcap_programs *provcap_programs_new(void);
void provcap_programs_free(struct provcap_programs *programs);
const char *provcap_programs_follow(struct provcap_programs *programs,
				    const struct provcap_entry *entry);

#endif
