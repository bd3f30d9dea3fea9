/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Remembers which paths each node has been given, so that a file with hard links can be called
 * by another when it loses one. Another node may have taken a path since.
 */
#ifndef PROVCAP_OWN_PATHS_H
#define PROVCAP_OWN_PATHS_H

#include "graph.h"

void provcap_own_paths_change(const struct provcap_graph_node *node,
			      const char *scope, const char *path, bool holds);
/* Returns a new array of the graph's strings. */
GPtrArray *provcap_own_paths(const struct provcap_graph_node *node,
			     const char *scope);

#endif
