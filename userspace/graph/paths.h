/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tracks which node has each path. Paths are kept apart by container, since each
 * container has an /etc/passwd of its own. A NULL container is the host.
 */
#ifndef PROVCAP_PATHS_H
#define PROVCAP_PATHS_H

#include "graph.h"

struct provcap_graph_node *
provcap_path_holder(struct provcap_graph *graph,
		    const struct provcap_container *container,
		    const char *path);
void provcap_path_assign(const struct provcap_container *container,
			 const char *path, struct provcap_graph_node *node);
void provcap_path_move_children(struct provcap_graph *graph,
				const struct provcap_container *container,
				const char *from, const char *to);

#endif
