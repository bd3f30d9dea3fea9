/* SPDX-License-Identifier: GPL-2.0 */
/* A connection between two hosts is a vertex in the graph of each: they are twins. */
#ifndef PROVCAP_PEER_MATCH_H
#define PROVCAP_PEER_MATCH_H

#include "graph/graph.h"

void provcap_twins_find(const struct provcap_vertex *socket,
			struct provcap_graph *other, GPtrArray *twins);

#endif
