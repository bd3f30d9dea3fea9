/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tracks which node has each path.
 *
 * A path means something only together with its root, since each container has an
 * /etc/passwd of its own. So paths are kept apart by scope. A scope is one of the two
 * below, the id of a container, or "/" and the number of a mount namespace for a process
 * that is in no container but does not have the host's root and mounts.
 */
#ifndef PROVCAP_GRAPH_PATHS_H
#define PROVCAP_GRAPH_PATHS_H

#include "graph.h"

#define PROVCAP_HOST_SCOPE ""
/* These are the values of PROVCAP_FIELD_LOCATION, and no user looks one up. */
#define PROVCAP_LOCATION_SCOPE "//"

const char *provcap_path_scope(const struct provcap_graph_node *process,
			       const struct provcap_record *record,
			       const struct provcap_field *path);

/* Each @path is from provcap_graph_intern(). */
struct provcap_graph_node *provcap_path_holder(struct provcap_graph *graph,
					       const char *scope,
					       const char *path);
void provcap_path_assign(const char *scope, const char *path,
			 struct provcap_graph_node *node);
void provcap_path_release(const char *scope, const char *path,
			  struct provcap_graph_node *node);

struct provcap_held_path {
	const char *path; /* from provcap_graph_intern() */
	struct provcap_graph_node *node;
};

/* These return a new array of struct provcap_held_path, sorted by path. */
GArray *provcap_paths_of(const char *scope, struct provcap_graph_node *node);
GArray *provcap_paths_below(struct provcap_graph *graph, const char *scope,
			    const char *folder, guint most);

#endif
