/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the rules that say which input of a process lies behind which output. A story asks
 * the same question in both directions.
 */
#ifndef PROVCAP_PROCESS_RULES_H
#define PROVCAP_PROCESS_RULES_H

#include "rules.h"
#include "timeline.h"

struct provcap_question {
	const struct provcap_timeline *timeline;
	const struct provcap_act *input, *output;
	bool for_data; /* as for provcap_judge_file() */
	bool input_is_given; /* the story has come by the input, which so matters */
	GHashTable *files; /* the cache of provcap_file_habits() */
};

/* Where the process is the target, one of the two acts is NULL. */
enum provcap_story_rule
provcap_judge_process(const struct provcap_question *question);

#endif
