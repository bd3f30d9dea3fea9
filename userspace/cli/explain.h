/* SPDX-License-Identifier: GPL-2.0 */
/* Declares how a command tells the user why its answer is empty. */
#ifndef PROVCAP_EXPLAIN_H
#define PROVCAP_EXPLAIN_H

#include "records/selection.h"

/* What a command has seen of a journal. It starts as zeros. */
struct survey {
	u64 records;
	u64 selected;
	u64 first_time;
	u64 last_time;
	bool is_partial; /* some records have not been read */
	GPtrArray *containers; /* the names of the first few */
};

void survey_add(struct survey *survey, const struct provcap_record *record,
		bool selected);
void survey_add_unread(struct survey *survey, u64 first_time, u64 last_time);
void survey_clear(struct survey *survey);
bool explain_selection(const struct provcap_selection *selection,
		       const struct survey *survey, GError **error);

#endif
