/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps track of what the dropped and the hidden events were about, so that a trace can
 * tell whether they could have changed it. device/health.c reports that after a
 * heartbeat, in sensor.missed records.
 */
#ifndef PROVCAP_MISSED_H
#define PROVCAP_MISSED_H

#include <provcap/record.h>

#include "common/missed.h"

enum provcap_miss {
	PROVCAP_MISS_DROPPED,
	PROVCAP_MISS_HIDDEN,
	PROVCAP_MISS_CAUSES
};

/*
 * Any context. For a drop, call these after taking its sequence number, and within
 * the same RCU read-side section or stretch without preemption.
 */
void provcap_missed_add_type(enum provcap_miss cause, u16 type);
void provcap_missed_add_node(enum provcap_miss cause,
			     const struct provcap_node *node,
			     enum provcap_edge_end end);
/* The event may have been about any process and any object. */
void provcap_missed_add_unattributed(enum provcap_miss cause, u16 type);
/* A report on @cause is due even if nothing is missed. */
void provcap_missed_demand_report(enum provcap_miss cause);

/* A number that changes with each heartbeat. */
u32 provcap_missed_epoch(void);

/* The rest needs process context, and the caller must serialize its calls. */

struct provcap_missed_report {
	u64 from_seq;
	u64 to_seq;
	/* The names of types, each ended by a NUL. */
	char types[PROVCAP_EVENT_LIMIT * 32];
	char unattributed[PROVCAP_EVENT_LIMIT * 32];
	char nodes[PROVCAP_MISSED_BITS / 4 * PROVCAP_MISSED_BIT_DIGITS + 1];
	size_t types_size;
	size_t unattributed_size;
};

void provcap_missed_next_epoch(void);
bool provcap_missed_report_is_due(enum provcap_miss cause);
void provcap_missed_collect(enum provcap_miss cause, u64 to_seq,
			    struct provcap_missed_report *report);
void provcap_missed_reported(enum provcap_miss cause, u64 to_seq);

#endif
