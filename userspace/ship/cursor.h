/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps the cursor: the journal position up to which the collector has
 * acknowledged.
 */
#ifndef PROVCAP_CURSOR_H
#define PROVCAP_CURSOR_H

#include <jansson.h>

#include "journal/journal.h"

/*
 * Returns a path that is unique to this journal and collector. It is in systemd's
 * state directory for the service if there is one, and otherwise in the user's.
 * A password in @url plays no part. @kind tells apart the cursors of one collector, and may be "".
 */
char *provcap_cursor_default_path(const char *folder, const char *url,
				  const char *kind);
/* If there is no file at @path, *@position is the start of the journal. */
bool provcap_cursor_load(const char *path,
			 struct provcap_journal_position *position,
			 GError **error);
/* Replaces the file atomically and syncs it, creating its folder if needed. */
bool provcap_cursor_store(const char *path,
			  const struct provcap_journal_position *position,
			  GError **error);
/* The same for a cursor of any kind. */
bool provcap_cursor_write(const char *path, const json_t *json, GError **error);

#endif
