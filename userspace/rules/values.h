/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Works out the values of an event's fields, each when a rule first asks for it. A field can have
 * several values, as a program has several names. A test holds if it does for any of them.
 */
#ifndef PROVCAP_RULES_VALUES_H
#define PROVCAP_RULES_VALUES_H

#include "events.h"
#include "util/arena.h"

#define PROVCAP_VALUES_MAX 32

/* Its texts do not end with a NUL. */
struct provcap_text_value {
	const char *text;
	size_t size;
	const char *lower; /* the same in lower case */
	size_t lower_size;
};

struct provcap_field_values {
	u64 round; /* in which they were worked out */
	guint count; /* zero if the event lacks the field */
	struct provcap_text_value at[PROVCAP_VALUES_MAX];
};

struct provcap_event_values {
	const struct provcap_event *event;
	/* The details of one party to the event's story, or NULL while that has not been told. */
	const char *const *party;
	/* The record has only a type, and whatever does not follow from that is not known. */
	bool is_outline;
	bool has_given_up; /* a regular expression has reached its limit; the caller resets this */

	/* Private. */
	u64 round;
	struct provcap_arena arena;
	struct provcap_field_values fields[PROVCAP_RULE_FIELDS];
};

struct provcap_event_values *provcap_values_new(void);
void provcap_values_free(struct provcap_event_values *values);
/* Call this before the first event of another record. */
void provcap_values_forget(struct provcap_event_values *values);
const struct provcap_field_values *
provcap_values_work_out(struct provcap_event_values *values, int field);

/* Returns NULL if they are not known yet. They last until the same field is asked for again. */
static inline const struct provcap_field_values *
provcap_values_get(struct provcap_event_values *values, int field)
{
	if (field == PROVCAP_RULE_TARGET)
		field = values->event->path;
	return values->fields[field].round == values->round ?
		       &values->fields[field] :
		       provcap_values_work_out(values, field);
}

/* Returns a new copy in lower case. Of a text that is not UTF-8, only ASCII letters change. */
char *provcap_lower_case(const char *text, size_t size);

#endif
