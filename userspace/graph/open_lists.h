/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps the lasting edges that are open at a graph's last moment. Each node has a list of its
 * own, which is read from the store when it is first needed. So a record costs only as much as
 * the lists of its nodes, however many processes are running.
 */
#ifndef PROVCAP_OPEN_LISTS_H
#define PROVCAP_OPEN_LISTS_H

#include "graph.h"

/* An open edge, as the list of one of its two nodes has it. */
struct provcap_open_end {
	guint other; /* the number of the node at the other end */
	u8 lasting; /* an enum provcap_lasting */
	/* The rest is kept only in the list of the sink. */
	bool implied; /* see lasting.h */
	/* How often it was opened. ptrace attaches to each thread, and detaches from each. */
	guint holds;
	u64 begin;
	u64 time;
};

/* Sorted by the other node, and then by kind. */
struct provcap_open_ends {
	struct provcap_open_end *at;
	guint count;
	guint room;
};

struct provcap_open_list {
	struct provcap_open_ends into;
	/* Only a process has these, since a library has an edge to nearly every process. */
	struct provcap_open_ends out_of;
};

static inline void provcap_open_list_free(struct provcap_open_list *list)
{
	if (!list)
		return;
	g_free(list->into.at);
	g_free(list->out_of.at);
	g_free(list);
}

static inline bool provcap_has_open_list(const struct provcap_graph_node *node)
{
	return node->open || node->traits & PROVCAP_HAS_OPEN_LIST;
}

struct provcap_open_list *provcap_open_list(struct provcap_graph_node *node);
struct provcap_open_end *provcap_open_find(const struct provcap_open_ends *ends,
					   guint other,
					   enum provcap_lasting lasting);
struct provcap_open_end *provcap_open_add(struct provcap_graph *graph,
					  struct provcap_open_ends *ends,
					  guint other,
					  enum provcap_lasting lasting);
void provcap_open_remove(struct provcap_graph *graph,
			 struct provcap_open_ends *ends,
			 struct provcap_open_end *end);

void provcap_open_lists_write_back(struct provcap_graph *graph);
GArray *provcap_open_sinks(struct provcap_graph *graph,
			   struct provcap_graph_node *source);

bool provcap_open_has_carried(struct provcap_graph_node *from,
			      const struct provcap_graph_node *to, u64 since);
struct provcap_graph_edge provcap_open_edge(struct provcap_graph_node *from,
					    struct provcap_graph_node *to,
					    const struct provcap_open_end *end);

#endif
