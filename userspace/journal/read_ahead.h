/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads a journal in a thread of its own, so that checking and decompressing go on while the
 * caller works on earlier records. It stops at the journal's end.
 */
#ifndef PROVCAP_READ_AHEAD_H
#define PROVCAP_READ_AHEAD_H

#include "journal.h"

struct provcap_read_ahead;

/*
 * Until this is stopped, the caller must not use @journal. Its warnings still come in the
 * caller's thread, and in their place among the records.
 */
struct provcap_read_ahead *
provcap_read_ahead_start(struct provcap_journal *journal);
void provcap_read_ahead_stop(struct provcap_read_ahead *reader);

/* These are as for the journal itself. */
const struct provcap_entry *
provcap_read_ahead_next(struct provcap_read_ahead *reader, GError **error);
const struct provcap_journal_position *
provcap_read_ahead_tell(const struct provcap_read_ahead *reader);
double provcap_read_ahead_progress(const struct provcap_read_ahead *reader);

#endif
