// SPDX-License-Identifier: GPL-2.0
/*
 * Computes a journal's fingerprint, a hash of the number, inode, size and
 * modification time of each segment.
 */
#include <sys/stat.h>

#include "fingerprint.h"

static void add_segment(GChecksum *sum, u64 number, const struct stat *status)
{
	u64 words[] = { number, status->st_ino, status->st_size,
			status->st_mtim.tv_sec, status->st_mtim.tv_nsec };

	g_checksum_update(sum, (void *)words, sizeof(words));
}

struct provcap_fingerprint provcap_journal_fingerprint(const char *folder,
						       u64 last)
{
	g_autoptr(GArray) numbers = provcap_segment_list(folder, NULL);
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
	struct provcap_fingerprint fingerprint = { 0 };

	for (guint i = 0; numbers && i < numbers->len; i++) {
		u64 number = g_array_index(numbers, u64, i);
		g_autofree char *path = provcap_segment_path(folder, number);
		struct stat status;

		if (number > last || stat(path, &status) != 0)
			continue;
		fingerprint.total_size += status.st_size;
		if (number == last)
			fingerprint.last_size = status.st_size;
		add_segment(sum, number, &status);
	}
	g_strlcpy(fingerprint.text, g_checksum_get_string(sum),
		  sizeof(fingerprint.text));
	return fingerprint;
}
