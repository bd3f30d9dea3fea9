/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the gaps of a journal: the stretches in which it may lack records. */
#ifndef PROVCAP_GAPS_H
#define PROVCAP_GAPS_H

#include "graph.h"

/* A state in which the module hides events. Records report it from time to time. */
struct provcap_condition {
	u64 reported; /* the moment of the last report, or of the load's start */
	bool holds;
};

/* This starts as all zeros, and has no pointers, so that it can be saved as it is. */
struct provcap_gaps {
	u64 load_id;
	struct provcap_condition policy;
	struct provcap_condition blindness;
};

bool provcap_gaps_follow(struct provcap_gaps *gaps, struct provcap_graph *graph,
			 const struct provcap_entry *entry);
void provcap_gaps_add_damage(struct provcap_graph *graph);

#endif
