/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells the stories of events, from the journal's index. So a story reaches as far back as the
 * journal does, and the detector's memory does not grow with that.
 */
#ifndef PROVCAP_DETECT_STORIES_H
#define PROVCAP_DETECT_STORIES_H

#include "index/index.h"
#include "parties.h"
#include "rules/events.h"

enum provcap_question_kind {
	PROVCAP_WHY, /* what lies behind the act? */
	PROVCAP_BRIEFLY_WHY, /* the same for an alert whose rule has not asked */
	PROVCAP_WHENCE, /* where has what it read or ran come from? */
	PROVCAP_WHITHER, /* where has what it read gone? */
};

struct provcap_telling {
	struct provcap_story *story;
	struct provcap_parties *parties;
	u64 moment;
};

struct provcap_stories {
	/* The caller sets these, and leaves the rest zero. */
	const char *folder;
	struct provcap_indexing indexing;
	typeof(provcap_index_open) *open_index;
	const struct provcap_redactor *redactor;
	/* The caller keeps these up to date: the time of the last record read, and its end. */
	u64 now;
	const struct provcap_journal_position *position;

	GError *failure; /* once this is set, no story is told */
	struct provcap_index *index; /* NULL until it is needed */

	/* Private. */
	u64 opened; /* the time at which the index was last brought up to date */
	GPtrArray *told;
	GPtrArray *coverages;
	struct provcap_story_memory memory;
};

/* Returns NULL if the graph lacks the event. A telling lasts until the stories are released. */
const struct provcap_telling *
provcap_stories_tell(struct provcap_stories *stories,
		     const struct provcap_event *event,
		     enum provcap_question_kind question);
/* Tell what lies behind the send by which a story that goes forward has reached @party. */
const struct provcap_telling *
provcap_stories_tell_of_send(struct provcap_stories *stories,
			     const struct provcap_party *party);
/* Work out what @telling may lack, which only an alert needs. */
void provcap_stories_find_caveats(struct provcap_stories *stories,
				  const struct provcap_telling *telling);
void provcap_stories_release(struct provcap_stories *stories);

/* Index what is new, so that little is left to do when a story is needed. */
void provcap_stories_refresh(struct provcap_stories *stories);
void provcap_stories_close(struct provcap_stories *stories);

#endif
