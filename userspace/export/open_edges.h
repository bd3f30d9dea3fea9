/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The set of lasting edges that are open at one moment, for a reader that goes through a
 * graph's history.
 *
 * The set refers to nodes by number, so nodes may leave the graph's cache meanwhile.
 */
#ifndef PROVCAP_OPEN_EDGES_H
#define PROVCAP_OPEN_EDGES_H

#include "graph/graph.h"

/* A set has at most one edge with the same three members. */
struct provcap_open_key {
	guint from;
	guint to;
	enum provcap_lasting lasting;
};

/* The user of a set makes this the first member of a struct with its own state. */
struct provcap_open_edge {
	struct provcap_open_key key;
	u64 begin;
	u64 time;
	/* Private: its links in the lists of its two nodes. */
	GList into;
	GList out_of;
};

struct provcap_open_edges;

struct provcap_open_edges *provcap_open_edges_new(size_t element_size);
void provcap_open_edges_free(struct provcap_open_edges *set);

void *provcap_open_edges_find(const struct provcap_open_edges *set,
			      struct provcap_open_key key);
void *provcap_open_edges_add(struct provcap_open_edges *set,
			     struct provcap_open_key key, u64 begin, u64 time);
void provcap_open_edges_remove(struct provcap_open_edges *set, void *element);

bool provcap_open_edges_walk_upstream(
	const struct provcap_open_edges *set, guint node,
	bool (*visit)(void *context, void *element), void *context);

struct provcap_graph_edge
provcap_open_edge_expand(struct provcap_graph *graph,
			 const struct provcap_open_edge *edge);

#endif
