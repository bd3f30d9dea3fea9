/* SPDX-License-Identifier: GPL-2.0 */
/* The coverage of a journal: the periods that it has recorded, and the gaps in them. */
#ifndef PROVCAP_COVERAGE_H
#define PROVCAP_COVERAGE_H

#include "graph/scope.h"

enum provcap_gap_cause {
	PROVCAP_GAP_LOSS,
	PROVCAP_GAP_DAMAGE,
	PROVCAP_GAP_DOWNTIME, /* between two loads of the module */
	PROVCAP_GAP_RETENTION, /* the oldest segments were removed */
	PROVCAP_GAP_POLICY,
	PROVCAP_GAP_BLINDNESS,
	PROVCAP_GAP_SILENCE, /* a host of a fleet has stopped shipping */
	PROVCAP_GAP_CAUSES
};

/* A stretch in which the journal may lack records. */
struct provcap_gap {
	enum provcap_gap_cause cause;
	/*
	 * The first missing record would have come just before the moment of @begin, and the
	 * last no later than that of @end. The time of @begin is zero if it is not known.
	 */
	struct provcap_instant begin;
	struct provcap_instant end;
	/*
	 * If they may have opened lasting edges, data can have moved unseen until this
	 * later instant, when those were restated or the load ended. Otherwise it is zero.
	 */
	struct provcap_instant lasts_until;
	u64 boot; /* as in the key of a node, or zero if it may span boots */
	/* No hook saw the events, so the flow cache went on skipping the flows that they fed. */
	bool unseen;
	u64 lost; /* how many records are known to be missing */
	struct provcap_scope scope;

	/* Private. The numbers that no report has covered yet are those from @from_seq. */
	u64 from_seq;
	u64 to_seq;
	bool unreported;
};

/* The records of one load of the module. */
struct provcap_period {
	struct provcap_instant begin;
	struct provcap_instant end;
	u64 boot;
	u64 repeat_seconds; /* see records/repeats.h; zero if there is no bound */
};

struct provcap_coverage {
	struct provcap_graph *graph;
	GArray *periods;
	GArray *gaps;
	GArray *restatements; /* their instants */
};

struct provcap_coverage *provcap_coverage_new(struct provcap_graph *graph);
void provcap_coverage_free(void *coverage);

u64 provcap_coverage_repeats_until(const struct provcap_coverage *coverage,
				   const struct provcap_graph_edge *edge);
u64 provcap_coverage_reaches_back(const struct provcap_coverage *coverage,
				  u64 since);

#endif
