/* SPDX-License-Identifier: GPL-2.0 */
/* Declares the operations on a journal's folder that writers need. */
#ifndef PROVCAP_FOLDER_H
#define PROVCAP_FOLDER_H

#include "segment.h"

/* The end of a journal, from which the next batch continues. */
struct provcap_journal_end {
	u64 number; /* of the newest segment, or zero */
	u8 digest[PROVCAP_DIGEST_SIZE]; /* of the last batch, or zero */
	u64 serial; /* of that batch */
	u64 next_seq; /* in the load that was asked about, or zero */
};

bool provcap_folder_make(const char *folder, GError **error);
bool provcap_folder_sync(const char *folder);
bool provcap_path_leads_to(const char *path, int fd);
bool provcap_folder_find_end(const char *folder, u64 load_id,
			     u64 unsynced_serial,
			     struct provcap_journal_end *end, GError **error);

#endif
