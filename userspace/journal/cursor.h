/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps a cursor: the position up to which a journal has been shipped, or examined for alerts. */
#ifndef PROVCAP_CURSOR_H
#define PROVCAP_CURSOR_H

#include <jansson.h>

#include "journal.h"

struct provcap_journal_cursor {
	struct provcap_journal_position position;
	/* If this is not zero, a reader needs what it learnt from this earlier segment on. */
	u64 replay_from;
};

/*
 * Returns a path that is unique to this journal and collector. It is in systemd's
 * state directory for the service if there is one, and otherwise in the user's.
 * A password in @url plays no part. @kind tells apart the cursors of one collector, and may be "".
 */
char *provcap_cursor_default_path(const char *folder, const char *url,
				  const char *kind);
/*
 * Load the cursor, and go back in @journal to the start of its segment, where the running processes
 * were last described. The caller learns from the records up to the cursor, without acting on them.
 * With no file at @path, the cursor is the start of the journal.
 */
bool provcap_cursor_resume(const char *path,
			   struct provcap_journal_cursor *cursor,
			   struct provcap_journal *journal,
			   provcap_journal_warn *warn, GError **error);
/* Replaces the file atomically and syncs it, creating its folder if needed. */
bool provcap_cursor_store(const char *path,
			  const struct provcap_journal_cursor *cursor,
			  GError **error);
/* The same for a cursor of any kind. */
bool provcap_cursor_write(const char *path, const json_t *json, GError **error);

#endif
