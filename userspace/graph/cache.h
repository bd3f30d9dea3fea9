/* SPDX-License-Identifier: GPL-2.0 */
/* The tables in which a graph keeps its strings and nodes. Nothing here asks the store. */
#ifndef PROVCAP_GRAPH_CACHE_H
#define PROVCAP_GRAPH_CACHE_H

#include "graph.h"

const char *provcap_graph_intern_text(struct provcap_graph *graph,
				      const char *text);
u8 *provcap_graph_scratch(struct provcap_graph *graph, size_t size);

struct provcap_graph_node *
provcap_cache_add(struct provcap_graph *graph,
		  const struct provcap_graph_node *model);
struct provcap_graph_node *
provcap_cache_find_key(const struct provcap_graph *graph,
		       const struct provcap_node_key *key);
void provcap_cache_empty(struct provcap_graph *graph);

static inline u32 provcap_number_hash(guint number)
{
	return number * 0x9e3779b97f4a7c15 >> 32;
}

static inline struct provcap_graph_node *
provcap_cache_find(const struct provcap_graph *graph, guint number)
{
	u32 hash = provcap_number_hash(number);

	provcap_for_each_slot(slot, &graph->by_number, hash) {
		struct provcap_graph_node *node =
			graph->nodes->pdata[slot->position - 1];

		if (node->number == number)
			return node;
	}
	return NULL;
}

#endif
