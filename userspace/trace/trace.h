/* SPDX-License-Identifier: GPL-2.0 */
/* A trace, which is all that data can have come from, or gone to, in time order. */
#ifndef PROVCAP_TRACE_H
#define PROVCAP_TRACE_H

#include "coverage.h"

struct provcap_trace_query {
	const GPtrArray *graphs;
	const GPtrArray *
		peers; /* unless NULL, only these can have the other end of a connection */
	const GPtrArray *targets;
	const GPtrArray *ends; /* unless NULL, only the paths to these count */
	GHashTable *
		excluded; /* unless NULL, the set of nodes that are not gone through */
	bool backward;
	u64 since; /* this and @until are compared with each host's own clock */
	u64 until;
	guint depth; /* the most edges in a row, or zero for any number */
	guint most_steps; /* the search gives up when it has reached more nodes */
	u64 most_edges; /* or, unless this is zero, when it has looked at more edges */
	bool counts_outside; /* read the edges outside the window too, to count them */
};

/* A node that the trace has reached. The steps form one tree for each target. */
struct provcap_step {
	struct provcap_graph_node *node;
	/* Going backward, the last moment that matters at the node; going forward, the first. */
	u64 moment;
	struct provcap_graph_edge via; /* the edge between it and its parent */
	struct provcap_step *parent; /* NULL for a target */
	GArray *links; /* one to each neighbour other than its parent, the oldest first */
	/* Going backward, the latest time at which a flow out of the node may have been repeated. */
	u64 repeats_until;
	bool followed; /* false if only an edge that carries no data leads here */
	bool settled; /* its edges have been followed, so its parent is final */
};

/* An edge of the trace, as seen from the step at its near end. */
struct provcap_link {
	const struct provcap_graph_edge *edge;
	const struct provcap_step *step;
	bool is_child; /* if not, @step is elsewhere in the tree */
};

/* Gaps of one cause in one journal, which could have changed a trace. */
struct provcap_caveat {
	struct provcap_graph *graph;
	enum provcap_gap_cause cause;
	u64 since; /* zero if there is no telling how early they begin */
	u64 until;
	u64 lasts_until; /* if not zero, lasting flows may be missing up to this time */
	u64 lost; /* how many records are known to be missing */
	struct provcap_scope scope;
	GPtrArray *
		touched; /* the nodes of the trace that they could have touched */
	GHashTable *is_touched; /* the same, as a set */
};

struct provcap_trace {
	struct provcap_trace_query query;
	GPtrArray *steps; /* each node once, the targets first */
	GHashTable *step_of; /* by node */
	GPtrArray *edges; /* one for each pair and type, oldest first */
	bool too_large; /* the search gave up */
	bool cut_short; /* there is more beyond the depth asked for */
	/* How many edges of the nodes that were reached lie before and after the window. */
	guint before_window;
	guint after_window;
	u64 edges_seen;
	GPtrArray *coverages; /* one for each graph of the query */
	GPtrArray *caveats; /* the trace is complete if there are none */
};

struct provcap_trace *
provcap_trace_run(const struct provcap_trace_query *query);

static inline const struct provcap_coverage *
provcap_trace_coverage(const struct provcap_trace *trace,
		       const struct provcap_graph *graph)
{
	return trace->coverages
		->pdata[graph->position ? graph->position - 1 : 0];
}

/* Whether @edge is in the trace only because its flow may have been repeated in the window. */
static inline bool
provcap_edge_predates(const struct provcap_graph_edge *edge,
		      const struct provcap_trace_query *query)
{
	return edge->type != PROVCAP_NETWORK_EDGE &&
	       MAX(edge->time, edge->end_time) < query->since;
}

void provcap_trace_free(struct provcap_trace *trace);

GHashTable *provcap_edge_set_new(GDestroyNotify free_edge);

/* This is in search.c, and only provcap_trace_run() calls it. */
struct provcap_trace *
provcap_trace_search(const struct provcap_trace_query *query,
		     GPtrArray *coverages, const struct provcap_trace *guide);

#endif
