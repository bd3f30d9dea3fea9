/* SPDX-License-Identifier: GPL-2.0 */
/* Tries the rules on each record, with its story where they need that, and reports each match. */
#ifndef PROVCAP_DETECT_MATCHER_H
#define PROVCAP_DETECT_MATCHER_H

#include "alert.h"
#include "rules/ruleset.h"

struct provcap_match_listener {
	void (*matched)(void *context, const struct provcap_rule_match *match);
	/* Returns whether it has dealt with a possible match, whose story then stays untold. */
	bool (*has_seen_enough)(void *context,
				const struct provcap_rule_match *match);
	void (*warn)(const char *message);
	void *context;
};

struct provcap_matcher;

/* Unless the journal @may_grow, the index has all that will ever come of a read. */
struct provcap_matcher *
provcap_matcher_new(const struct provcap_ruleset *rules,
		    struct provcap_stories *stories, bool may_grow,
		    struct provcap_match_listener listener);
void provcap_matcher_free(struct provcap_matcher *matcher);

/* Call this for every record of a known type, in order. @problem is the sensor's, or NULL. */
void provcap_matcher_take(struct provcap_matcher *matcher,
			  const struct provcap_event *event,
			  const char *problem);
/* Report a problem that no record shows, on the record of @event. */
void provcap_matcher_take_problem(struct provcap_matcher *matcher,
				  const struct provcap_event *event,
				  const char *problem);
/* Report the matches that wait for a later record, if no more have come. */
void provcap_matcher_flush(struct provcap_matcher *matcher);
/* The earliest segment whose records may still lead to a match, or zero. */
u64 provcap_matcher_first_segment(const struct provcap_matcher *matcher);

#endif
