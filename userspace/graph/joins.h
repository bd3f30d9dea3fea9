/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares how the nodes of one connection are joined, where NAT has given its two ends
 * different addresses. Nodes are joined if they have a token in common. The token of a TCP
 * connection is its handshake, which is the same in the journals of both hosts.
 */
#ifndef PROVCAP_JOINS_H
#define PROVCAP_JOINS_H

#include "describe.h"

/* Call this for each record that has a socket. */
void provcap_joins_follow(const struct provcap_resolved *event);
bool provcap_joins_has_token(const struct provcap_graph_node *socket);
/* Add to @nodes those of @graph that are joined to @socket, and are not yet there. */
void provcap_joins_find(const struct provcap_graph_node *socket,
			struct provcap_graph *graph, GPtrArray *nodes);

#endif
