// SPDX-License-Identifier: GPL-2.0
/*
 * Computes a fingerprint, a hash of the number, inode, size and modification
 * time of each segment.
 */
#include <sys/stat.h>

#include "fingerprint.h"
#include "util/bytes.h"

static void add_segment(struct provcap_fingerprint *fingerprint, u64 number,
			const struct stat *status)
{
	u64 words[] = { fingerprint->hash,	number,
			status->st_ino,		status->st_size,
			status->st_mtim.tv_sec, status->st_mtim.tv_nsec };

	fingerprint->hash = provcap_bytes_hash(provcap_bytes_of(words));
	fingerprint->size += status->st_size;
}

struct provcap_fingerprint provcap_journal_fingerprint(const char *folder,
						       const GArray *numbers,
						       u64 first, u64 last)
{
	struct provcap_fingerprint fingerprint = { 0 };

	for (guint i = 0; numbers && i < numbers->len; i++) {
		u64 number = g_array_index(numbers, u64, i);
		g_autofree char *path = NULL;
		struct stat status;

		if (number < first || number > last)
			continue;
		path = provcap_segment_path(folder, number);
		if (stat(path, &status) == 0)
			add_segment(&fingerprint, number, &status);
	}
	return fingerprint;
}
