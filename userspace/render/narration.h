/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Puts a story into sentences. Each string is new, and is escaped for a terminal. Times are in
 * UTC, each by the clock of its own host.
 */
#ifndef PROVCAP_NARRATION_H
#define PROVCAP_NARRATION_H

#include "story/story.h"

/* Returns the sentences that open a story: who did it, and where it entered or left the host. */
GPtrArray *provcap_story_summary(const struct provcap_story *story);
/* Add the sentences that say what the story leaves out. */
void provcap_story_add_footnotes(const struct provcap_story *story,
				 GPtrArray *footnotes);

/* Such as "as root, logged in as alice", as far as it differs from @above. That may be NULL. */
char *provcap_story_person(const struct provcap_graph_node *process,
			   const struct provcap_graph_node *above);
/* Returns a constant that says why the story ends at @step, or NULL if it does not. */
const char *provcap_story_end_note(const struct provcap_story_step *step);
/* The time of day, after the date if @dated. */
char *provcap_story_time(u64 time, bool dated);
/* Whether the steps are on more than one day. */
bool provcap_story_spans_days(const struct provcap_story *story);

#endif
