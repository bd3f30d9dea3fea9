/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the other end of a connection between two hosts. Such a connection is a node in
 * the graph of each, and the two nodes have nothing in common but their addresses.
 */
#ifndef PROVCAP_PEER_MATCH_H
#define PROVCAP_PEER_MATCH_H

#include "trace.h"

/* The longest that may pass between a connect and its accept. */
#define PROVCAP_ACCEPT_SECONDS_MAX 120

GPtrArray *provcap_find_other_ends(struct provcap_graph_node *socket,
				   const struct provcap_trace_query *query);

#endif
