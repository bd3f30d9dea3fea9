/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where the index of a journal is kept, and whether it can be believed. It is in the
 * user's own cache, and never beside the journal, which may be an intruder's work.
 */
#ifndef PROVCAP_INDEX_FILE_H
#define PROVCAP_INDEX_FILE_H

#include "common/portable.h"
#include "util/error.h"

struct provcap_index_file {
	char *path; /* empty if the index is not kept */
	int fd; /* holds the lock, or is negative */
};

/* Call provcap_index_file_close() whether or not this succeeds. */
bool provcap_index_file_open(struct provcap_index_file *file,
			     const char *journal, const char *cache, bool keep,
			     GError **error);
void provcap_index_file_empty(struct provcap_index_file *file);
void provcap_index_file_approve(struct provcap_index_file *file);
void provcap_index_file_close(struct provcap_index_file *file);

#endif
