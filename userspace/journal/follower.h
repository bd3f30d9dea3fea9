/* SPDX-License-Identifier: GPL-2.0 */
/* Follows a journal as it grows, and goes on to another that takes its place. */
#ifndef PROVCAP_FOLLOWER_H
#define PROVCAP_FOLLOWER_H

#include "journal.h"

/* Whoever follows a journal embeds this. */
struct provcap_follower {
	const char *folder;
	struct provcap_journal *journal;
	provcap_journal_warn *warn;
	bool once; /* end when caught up */
	/* Each of these returns false, with an error, to end the following. */
	bool (*take)(struct provcap_follower *follower,
		     const struct provcap_entry *entry, GError **error);
	bool (*caught_up)(struct provcap_follower *follower, GError **error);
	/* Unless it is NULL, this is called before the first record of another journal. */
	void (*begin_anew)(struct provcap_follower *follower);
	/* The monotonic time by which caught_up() is called again, even if nothing is new. */
	gint64 due;
};

/* Reads from the journal's position on. Unless it is to read @once, it returns only with an error. */
bool provcap_follow(struct provcap_follower *follower, GError **error);

#endif
