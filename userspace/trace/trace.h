/* SPDX-License-Identifier: GPL-2.0 */
/* A trace: all that data can have come from, or gone to, in an order time allows. */
#ifndef PROVCAP_TRACE_H
#define PROVCAP_TRACE_H

#include "graph/graph.h"

struct provcap_question {
	const GPtrArray *graphs;
	const GPtrArray *targets;
	const GPtrArray *ends; /* unless NULL, only the paths to these count */
	bool backward;
	u64 since; /* by the clock of each host */
	u64 until;
	guint depth; /* the most arcs in a row, or zero for any number */
	guint most_steps; /* the search is given up beyond this */
};

/* A vertex that the trace has reached. The steps form one tree for each target. */
struct provcap_step {
	struct provcap_vertex *vertex;
	/* Backward, the last moment that matters there; forward, the first. */
	u64 moment;
	struct provcap_arc via; /* from the parent */
	struct provcap_step *parent; /* NULL for a target */
	GArray *links; /* to each neighbour but the parent once, oldest first */
	bool followed; /* false if only an arc that carries no data leads here */
	bool settled; /* its arcs have been followed, so its parent is final */
};

struct provcap_link {
	const struct provcap_arc *arc;
	const struct provcap_step *step;
	bool is_child; /* if not, @step is elsewhere in the tree */
};

struct provcap_trace {
	struct provcap_question question;
	GPtrArray *steps; /* each vertex once, the targets first */
	GHashTable *step_of; /* by vertex */
	GPtrArray *arcs; /* one for each pair and type, oldest first */
	bool too_large; /* it was given up */
	bool cut_short; /* by the depth */
	guint gaps; /* a bit for the cause of each that could have changed the answer */
	u64 lost; /* the records that are known to be missing in them */
};

struct provcap_trace *
provcap_trace_run(const struct provcap_question *question);
GPtrArray *provcap_trace_doubts(const struct provcap_trace *trace);
void provcap_trace_free(struct provcap_trace *trace);

/* In search.c. This fills in steps and arcs, of which it follows only @guide's. */
struct provcap_trace *
provcap_trace_search(const struct provcap_question *question,
		     const struct provcap_trace *guide);

#endif
