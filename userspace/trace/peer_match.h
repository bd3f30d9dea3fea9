/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the other end of a connection between two hosts. Such a connection is a node in
 * the graph of each, and the two nodes have nothing in common but their addresses.
 */
#ifndef PROVCAP_PEER_MATCH_H
#define PROVCAP_PEER_MATCH_H

#include "graph/graph.h"

void provcap_match_peer(const struct provcap_graph_node *socket,
			struct provcap_graph *other, GPtrArray *matches);

#endif
