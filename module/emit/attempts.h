/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Records failed attempts, and counts their repeats. The first of several equal attempts
 * is recorded at once. Those that follow share one record, which is made at the next
 * heartbeat or when the process exits. Each record has a count, and the counts add up.
 *
 * These functions work in any context, but a saved attempt must be the current task's.
 */
#ifndef PROVCAP_ATTEMPTS_H
#define PROVCAP_ATTEMPTS_H

#include "event.h"

/* An attempt that is kept for later. Of a long path, it has only the end. */
struct provcap_attempt {
	u64 key; /* equal attempts have equal keys */
	union {
		struct provcap_record record;
		u8 bytes[2048];
	};
};

/*
 * Attempts are equal if they have the same process and the same values in their first
 * @telling_fields fields. Preemption must be off.
 */
void provcap_attempt_submit(struct provcap_event *event,
			    unsigned int telling_fields);
/* These two do the same in two steps. The first fails if the policy hides @event. */
bool provcap_attempt_save(struct provcap_attempt *attempt,
			  struct provcap_event *event);
void provcap_attempt_submit_saved(const struct provcap_attempt *attempt);

void provcap_event_add_error(struct provcap_event *event, int error);

/* Record the repeats that have been counted for the process @pid or, if it is zero, for all. */
void provcap_attempts_flush(u32 pid);

int provcap_attempts_start(void);
void provcap_attempts_stop(void);

#endif
