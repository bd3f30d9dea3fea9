/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the times of which a journal does not tell everything. */
#ifndef PROVCAP_GAPS_H
#define PROVCAP_GAPS_H

#include "graph.h"

/* A state of the sensor, which records report from time to time. */
struct provcap_spell {
	u64 reported; /* the moment of the last report, or of the load's start */
	bool holds;
};

/* Starts as zero, but for @graph. */
struct provcap_gaps {
	struct provcap_graph *graph;
	u64 load_id;
	struct provcap_spell policy;
	struct provcap_spell blindness;
};

bool provcap_gaps_follow(struct provcap_gaps *gaps,
			 const struct provcap_entry *entry);
void provcap_gaps_add_damage(struct provcap_gaps *gaps);
void provcap_gaps_finish(struct provcap_gaps *gaps);

#endif
