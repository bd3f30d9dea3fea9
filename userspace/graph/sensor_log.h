/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sensor log is the part of a graph that says how well the recording went: when the
 * module was loaded, and when it lost, hid or restated something.
 *
 * The builder only appends to it. A later entry can say more about an earlier one, as a
 * report does about a loss. trace/coverage.c puts the entries together into gaps.
 */
#ifndef PROVCAP_SENSOR_LOG_H
#define PROVCAP_SENSOR_LOG_H

#include "scope.h"

/* Each of these says which members of an entry it uses, besides @at. */
enum provcap_sensor_change {
	/* The first record of a load. @since is the record before, and @value the boot. */
	PROVCAP_LOAD_BEGAN,
	/* The journal once had segments before its first. */
	PROVCAP_HISTORY_EXPIRED,
	/* The module dropped the numbers from @from_seq to @to_seq, after @since. */
	PROVCAP_RECORDS_DROPPED,
	/* Those numbers are missing for a reason that no report will explain. */
	PROVCAP_RECORDS_MISSING,
	/* A part of the journal after @since cannot be read. */
	PROVCAP_JOURNAL_DAMAGED,
	/* The drops counted since the last heartbeat may have happened as early as @since. */
	PROVCAP_DROPS_WERE_LATE,
	/*
	 * @scope holds all that was dropped, or hidden, from @from_seq to @to_seq. @since
	 * is the heartbeat from which the next report goes on.
	 */
	PROVCAP_DROPS_REPORTED,
	PROVCAP_HIDING_REPORTED,
	/* A policy that can hide flows has been in force since @since, or no longer is. */
	PROVCAP_HIDING_BEGAN,
	PROVCAP_HIDING_ENDED,
	/* Some hooks may not have fired since @since, or all fire again. */
	PROVCAP_BLINDNESS_BEGAN,
	PROVCAP_BLINDNESS_ENDED,
	/* All lasting flows have been recorded anew, from @from_seq on. */
	PROVCAP_RESTATED,
	/* In this load, a flow that goes on is recorded again within @value seconds. */
	PROVCAP_REPEATS_BOUNDED,
};

struct provcap_sensor_entry {
	enum provcap_sensor_change change;
	struct provcap_instant at;
	struct provcap_instant since;
	u64 from_seq; /* that of the entry's own record, unless its change says otherwise */
	u64 to_seq;
	u64 value;
	struct provcap_scope scope; /* last, since it is mostly zero */
};

/* What the builder remembers. It starts as zero, and has no pointers, so it can be saved. */
struct provcap_sensor_state {
	u64 load_id;
	u64 reader_id;
	u64 repeat_seconds;
	u64 late_drops; /* how many of the load's drops were not for want of room */
	u64 restating_from; /* zero, or the number of the first of a run of process.present */
	struct provcap_instant previous; /* the last record */
	struct provcap_instant load;
	struct provcap_instant heartbeats[2]; /* the latest first */
	struct provcap_instant
		policy_known; /* when the policy in force was last certain */
	u32 restating; /* a process.present has come since the last heartbeat */
	u32 hiding;
	u32 blind;
};

bool provcap_sensor_follow(struct provcap_sensor_state *state,
			   struct provcap_graph *graph,
			   const struct provcap_entry *entry);
void provcap_sensor_log(const struct provcap_sensor_state *state,
			struct provcap_graph *graph,
			enum provcap_sensor_change change);
void provcap_sensor_begin_segment(const struct provcap_sensor_state *state,
				  struct provcap_graph *graph,
				  const struct provcap_entry *first);

typedef void provcap_sensor_visitor(void *context,
				    const struct provcap_sensor_entry *entry);

void provcap_sensor_log_read(struct provcap_graph *graph,
			     provcap_sensor_visitor *visit, void *context);

#endif
