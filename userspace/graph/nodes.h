/* SPDX-License-Identifier: GPL-2.0 */
/* How nodes and containers get into a store, and how they are found there by their details. */
#ifndef PROVCAP_GRAPH_NODES_H
#define PROVCAP_GRAPH_NODES_H

#include "store.h"

/* The room that a packed key needs. */
#define PROVCAP_PACKED_KEY_MAX (8 * PROVCAP_PACKED_MAX)

u8 *provcap_pack_key(u8 *at, const struct provcap_node_key *key);

/* The strings of @node and its *@container, which is an id or NULL, point into @value. */
bool provcap_node_unpack(struct provcap_graph_node *node,
			 const char **container, struct provcap_bytes value);
/* The result is in the graph's scratch space. */
struct provcap_bytes provcap_node_pack(struct provcap_graph *graph,
				       const struct provcap_graph_node *node,
				       const char *container);
void provcap_nodes_write_back(struct provcap_graph *graph);

void provcap_container_put(struct provcap_graph *graph,
			   const struct provcap_container *container);
struct provcap_container *provcap_container_unpack(struct provcap_bytes value,
						   u64 *moment);

#endif
