/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares how the processes are found that a user means by a pid, a name or a
 * path. A name or path may be that of the program, or of a file that the program
 * runs as its interpreter, emulator or loader.
 */
#ifndef PROVCAP_PROCESS_FILTER_H
#define PROVCAP_PROCESS_FILTER_H

#include "path_filter.h"

struct provcap_process_filter;

/* @path is for a @name that has a slash, and NULL otherwise. Both are borrowed. */
struct provcap_process_filter *
provcap_process_filter_new(const char *name, struct provcap_path_filter *path);
void provcap_process_filter_free(struct provcap_process_filter *filter);
/* Pass every record, in order. @exe is the program of its process, or "". */
bool provcap_process_filter_has(struct provcap_process_filter *filter,
				const struct provcap_record *record,
				const char *exe);

#endif
