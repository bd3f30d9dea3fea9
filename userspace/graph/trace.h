/* SPDX-License-Identifier: GPL-2.0 */
/* A trace: all that data can have come from, or gone to, in an order time allows. */
#ifndef PROVCAP_TRACE_H
#define PROVCAP_TRACE_H

#include "graph.h"

/* A vertex that the trace has reached. The steps form one tree for each target. */
struct provcap_step {
	const struct provcap_vertex *vertex;
	/* Backward, the last moment that matters there; forward, the first. */
	u64 moment;
	const struct provcap_arc *via; /* NULL for a target */
	struct provcap_step *parent;
	GArray *links; /* to each neighbour but the parent once, oldest first */
	bool followed; /* false if only an arc that carries no data leads here */
};

struct provcap_link {
	const struct provcap_arc *arc;
	const struct provcap_step *step;
	bool is_child; /* if not, @step is elsewhere in the tree */
};

struct provcap_trace {
	bool backward;
	GPtrArray *roots;
	GPtrArray *steps; /* each vertex once, the targets first */
	GPtrArray *arcs; /* one for each pair and type, oldest first */
	guint gaps; /* a bit for the cause of each that could have changed the answer */
	u64 lost; /* the records that are known to be missing in them */
};

struct provcap_trace *provcap_trace_run(const struct provcap_graph *graph,
					const GPtrArray *targets,
					bool backward);
char *provcap_trace_doubt(const struct provcap_trace *trace,
			  enum provcap_gap_cause cause);
void provcap_trace_free(struct provcap_trace *trace);

#endif
