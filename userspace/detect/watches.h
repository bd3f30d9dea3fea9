/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A watch is a read whose story goes forward, and may yet reach a peer. It marks the nodes that
 * hold its data, and becomes due when one of those passes data on. Its story is then told again.
 */
#ifndef PROVCAP_DETECT_WATCHES_H
#define PROVCAP_DETECT_WATCHES_H

#include "stories.h"

struct provcap_watch {
	struct provcap_event *event;
	GPtrArray *rules; /* those that have not matched yet */
	u64 due; /* the time of a record at which it is to be told again, or U64_MAX */

	/* Private. */
	GHashTable *marks;
	struct provcap_journal_position
		told; /* how far the graph went when it was last told */
	GList link;
};

struct provcap_watches {
	bool has_overflowed; /* one was dropped early; the caller resets this */

	/* Private. */
	GQueue all; /* the oldest first */
	GHashTable *marked; /* the marks of all, and some that have expired */
	u64 next_due;
	u64 swept;
};

void provcap_watches_init(struct provcap_watches *watches);
void provcap_watches_clear(struct provcap_watches *watches);

/* The new watch is due at once. */
struct provcap_watch *provcap_watches_add(struct provcap_watches *watches,
					  const struct provcap_event *event);
/* Call this for every record, in order. */
void provcap_watches_follow(struct provcap_watches *watches,
			    const struct provcap_record *record,
			    const struct provcap_journal_position *position);
/* Returns one that is due by @now, or NULL. The caller tells its story, and then lets it rest. */
struct provcap_watch *provcap_watches_next_due(struct provcap_watches *watches,
					       u64 now);
/* With a @story, it marks the nodes of that. It ends if it has no rules, or nothing to wait for. */
void provcap_watches_rest(struct provcap_watches *watches,
			  struct provcap_watch *watch,
			  const struct provcap_story *story,
			  const struct provcap_journal_position *told);
/* The segment of the oldest watch, or zero. */
u64 provcap_watches_first_segment(const struct provcap_watches *watches);

#endif
