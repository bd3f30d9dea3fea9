/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the nodes and containers of a graph by their details, as a user names them. */
#ifndef PROVCAP_GRAPH_FIND_H
#define PROVCAP_GRAPH_FIND_H

#include "graph.h"

/* Each kind of lookup says which members of the query it uses, and gives its order. */
enum provcap_node_lookup {
	/*
	 * The nodes that ever had the path @text in @container, or in any root if that is
	 * NULL. The host's come first, and then the latest to have had the path.
	 */
	PROVCAP_HAD_PATH,
	/* The same for a path that ends with @text. */
	PROVCAP_HAD_PATH_ENDING,
	/* The nodes that ever had a path below the folder @text there, the earliest first. */
	PROVCAP_HAD_PATH_BELOW,
	/* The processes whose pid is @number, the latest first. */
	PROVCAP_HAS_PID,
	/* The processes of @container, the earliest first. */
	PROVCAP_RUNS_IN,
	/* The sockets with the address @text, with any port if it ends in ":", the earliest first. */
	PROVCAP_HAS_ADDRESS,
	/* The sockets whose addresses are @text and @other, either way round, the earliest first. */
	PROVCAP_HAS_ADDRESSES,
	/*
	 * The connections with the trait PROVCAP_OPENED, among the PROVCAP_NEARBY nodes
	 * before or after node @number, the nearest first.
	 */
	PROVCAP_OPENED_BEFORE,
	PROVCAP_OPENED_AFTER,
};

#define PROVCAP_NEARBY 9999

struct provcap_node_query {
	enum provcap_node_lookup lookup;
	const char *container; /* its id or, for a path, any scope: see paths.h */
	const char *text;
	const char *other;
	u64 number;
	guint limit; /* the most nodes to find, or zero for all */
};

/* Append to @nodes those that @query finds. */
void provcap_add_nodes(struct provcap_graph *graph,
		       struct provcap_node_query query, GPtrArray *nodes);

/* Returns a new array of them. */
static inline GPtrArray *provcap_find_nodes(struct provcap_graph *graph,
					    struct provcap_node_query query)
{
	GPtrArray *nodes = g_ptr_array_new();

	provcap_add_nodes(graph, query, nodes);
	return nodes;
}

/* Visit each node in order, for as long as @visit returns true. It may trim the graph. */
void provcap_scan_nodes(struct provcap_graph *graph,
			bool (*visit)(void *context,
				      const struct provcap_graph_node *node),
			void *context);

/* Returns a new array with a copy of each container, the latest first. */
GPtrArray *provcap_find_containers(struct provcap_graph *graph);

#endif
