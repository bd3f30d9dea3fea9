/* SPDX-License-Identifier: GPL-2.0 */
/* How far the collector has acknowledged a journal. */
#ifndef PROVCAP_CURSOR_H
#define PROVCAP_CURSOR_H

#include "journal/journal.h"

char *provcap_cursor_default_path(const char *folder, const char *url);
bool provcap_cursor_load(const char *path,
			 struct provcap_journal_position *place,
			 GError **error);
bool provcap_cursor_store(const char *path,
			  const struct provcap_journal_position *place,
			  GError **error);

#endif
