/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Chooses, locks and vouches for the file that holds an index. The file is in the user's
 * own cache. It is never beside the journal, since an intruder may have written that.
 */
#ifndef PROVCAP_INDEX_FILE_H
#define PROVCAP_INDEX_FILE_H

#include "common/portable.h"
#include "util/error.h"

struct provcap_index_file {
	char *path; /* empty if the index is temporary */
	int fd; /* holds the locks, or is negative */
};

/*
 * If this has to wait for another command, it tells @say. Call
 * provcap_index_file_close() whether or not it succeeds.
 */
bool provcap_index_file_open(struct provcap_index_file *file,
			     const char *journal, const char *cache, bool keep,
			     void (*say)(const char *message), GError **error);
bool provcap_index_file_is_shared(const struct provcap_index_file *file);
bool provcap_index_file_replace(struct provcap_index_file *file, bool copy,
				GError **error);
bool provcap_index_file_start_anew(struct provcap_index_file *file,
				   GError **error);
void provcap_index_file_discard(struct provcap_index_file *file);
void provcap_index_file_mark_clean(struct provcap_index_file *file);
void provcap_index_file_close(struct provcap_index_file *file);

#endif
