/* SPDX-License-Identifier: GPL-2.0 */
/* Declares how a hook prints a path without waiting for any lock. */
#ifndef PROVCAP_PATH_WALK_H
#define PROVCAP_PATH_WALK_H

#include <linux/dcache.h>
#include <linux/path.h>

/* A path is printed backwards. The text so far begins at @start, and may grow down to @limit. */
struct provcap_path_buffer {
	char *limit;
	char *start;
};

static inline unsigned int provcap_count_renames(void)
{
	return raw_seqcount_begin(&rename_lock.seqcount.seqcount);
}

static inline bool provcap_renamed_since(unsigned int count)
{
	return read_seqcount_retry(&rename_lock.seqcount.seqcount, count);
}

/* Each returns false if the text is only the end of the path. Preemption must be off. */
bool provcap_prepend_name(struct provcap_path_buffer *buffer,
			  struct dentry **dentry);
bool provcap_prepend_path(struct provcap_path_buffer *buffer,
			  const struct path *path);
bool provcap_prepend_path_in_filesystem(struct provcap_path_buffer *buffer,
					struct dentry *dentry);

#endif
