/* SPDX-License-Identifier: GPL-2.0 */
/* Puts the edges of a graph into its store, and goes through them in order. */
#ifndef PROVCAP_GRAPH_EDGES_H
#define PROVCAP_GRAPH_EDGES_H

#include "store.h"

/*
 * Edges that are equal by the order given here come in the order in which they ended.
 * Open ones follow, by the number of their sink, that of their source, and their kind.
 * PROVCAP_EDGES_INTO reverses all of that.
 */
enum provcap_edge_scan {
	/* Those into @node that had begun by @moment, the last to begin first. */
	PROVCAP_EDGES_INTO,
	/* Those out of @node that had not ended before @moment, the first to end first. */
	PROVCAP_EDGES_OUT_OF,
	/* All edges, the first to begin first. They are sorted in memory. */
	PROVCAP_EDGES_ALL,
	/*
	 * The same, but an edge that spans several moments comes a second time, with
	 * @ending set, after the edges that begin at its last moment.
	 */
	PROVCAP_EDGES_HISTORY,
};

struct provcap_edge_query {
	enum provcap_edge_scan scan;
	const struct provcap_graph_node *node;
	u64 moment;
	const struct provcap_times
		*times; /* unless NULL, edges outside these may be left out */
	bool with_repeats; /* also give those that are a PROVCAP_REPEATED_READ */
	bool without_nodes; /* the edges get none, which spares loading them */
	/*
	 * Returns whether to go on. It may look up nodes, but must not scan edges. In a scan of
	 * all edges, it may trim the graph.
	 */
	bool (*visit)(void *context, const struct provcap_graph_edge *edge,
		      bool ending);
	void *context;
};

void provcap_scan_edges(struct provcap_graph *graph,
			struct provcap_edge_query query);
/* Add an edge that has ended. */
void provcap_put_edge(const struct provcap_graph_edge *edge);

/* An edge as a store has it. */
struct provcap_stored_edge {
	guint from;
	guint to;
	/* The moment at which it was put, and its place among the puts of that moment. */
	u64 put;
	guint order;
	struct provcap_graph_edge edge; /* without its nodes */
};

bool provcap_stored_edge_unpack(struct provcap_stored_edge *stored,
				enum provcap_table table,
				struct provcap_bytes key,
				struct provcap_bytes value);

#endif
