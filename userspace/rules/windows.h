/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Follows the matches of one correlation's members, in a window of time for each group. Time is
 * that of the records. A window slides, and is emptied when it matches. If the correlation waits,
 * a window begins with its first event, and is judged when its time span has passed.
 */
#ifndef PROVCAP_RULES_WINDOWS_H
#define PROVCAP_RULES_WINDOWS_H

#include "correlation.h"

struct provcap_windows {
	const struct provcap_correlation *correlation;
	bool has_overflowed; /* something was forgotten early; the caller resets this */

	/* Private. */
	GHashTable *by_group;
	GQueue queue; /* the next to end first */
	size_t matches; /* in all windows */
	size_t kept_bytes;
};

void provcap_windows_init(struct provcap_windows *windows,
			  const struct provcap_correlation *correlation);
void provcap_windows_clear(struct provcap_windows *windows);

/* @member has matched the event of @values. Returns whether the correlation does now. */
bool provcap_windows_add(struct provcap_windows *windows,
			 const struct provcap_sigma_rule *member,
			 struct provcap_event_values *values);
/* Returns the last event of a window that has ended by @now and matches, or NULL. Free it. */
struct provcap_event *provcap_windows_expire(struct provcap_windows *windows,
					     u64 now);

#endif
