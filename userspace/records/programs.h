/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares how a reader finds the program that a record's process runs. To keep
 * records small, only process.exec and process.present name the program.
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
