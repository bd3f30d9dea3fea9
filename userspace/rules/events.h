/* SPDX-License-Identifier: GPL-2.0 */
/* An event is a record as one source shows it to rules. A record can give several, or none. */
#ifndef PROVCAP_RULES_EVENTS_H
#define PROVCAP_RULES_EVENTS_H

#include "records/context.h"
#include "sources.h"

#define PROVCAP_EVENTS_MAX 2

/* Where a record is in its journal. */
struct provcap_record_place {
	u64 segment;
	u64 index; /* how many moments it comes after the first record that the segment stores */
};

struct provcap_event {
	enum provcap_source source;
	const struct provcap_described *described;
	struct provcap_record_place place;
	/* The value of the source's own field: Method, Problem, nametype or an account's type. */
	const char *detail;
	u16 object; /* the field of the record that has the node that it is about, or zero */
	enum provcap_rule_field path; /* the field that has the name of that */
};

/* Whether a record of @type can ever give an event from @source. */
bool provcap_source_takes(enum provcap_source source, u16 type);
/*
 * The caller has set the source, the record and the place of @events[0]. This fills in
 * that and any further event, and returns how many there are. The sensor's are made elsewhere.
 */
int provcap_events_find(struct provcap_event events[PROVCAP_EVENTS_MAX]);

/* A copy outlives the record. */
struct provcap_event *provcap_event_copy(const struct provcap_event *event);
void provcap_event_free(void *copy);

#endif
