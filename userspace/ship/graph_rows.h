/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the stretches of an index into rows of the tables in fleet/schema.h, and posts them. */
#ifndef PROVCAP_GRAPH_ROWS_H
#define PROVCAP_GRAPH_ROWS_H

#include "collector.h"
#include "fleet/schema.h"
#include "index/index.h"

struct provcap_graph_posting {
	struct provcap_collector *collector;
	struct provcap_index *index;
	u64 generation; /* the column "graph" */
	u64 shipped; /* the store has the edges up to this moment already */
};

bool provcap_post_rows(struct provcap_collector *collector,
		       enum provcap_fleet_table table, GString *rows,
		       GError **error);
/* This may empty the cache of the index's graph. Command lines are masked by its redactor. */
bool provcap_post_stretch(const struct provcap_graph_posting *posting,
			  struct provcap_stretch *stretch, GError **error);

#endif
