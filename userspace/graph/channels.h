/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells apart the channels that have had one identity. A connection is identified by
 * its addresses and ports, and a unix socket or a terminal by its place in the kernel's
 * memory. Those are reused, and each use must be a node of its own.
 */
#ifndef PROVCAP_CHANNELS_H
#define PROVCAP_CHANNELS_H

#include "graph.h"

struct provcap_graph_node *
provcap_channel_node(struct provcap_graph *graph,
		     const struct provcap_node_key *key,
		     const struct provcap_record *record);
struct provcap_graph_node *
provcap_channel_find(struct provcap_graph *graph,
		     const struct provcap_node_key *key,
		     const struct provcap_record *record);

#endif
