/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps the renames of large folders.
 *
 * To rename a folder changes the path of all that is below it. For a small one the builder
 * gives each file its new path at once. For a large one that would cost as much as the folder
 * holds, each time, so the builder only notes a move. A path that was stored before the move is
 * then translated whenever it is read.
 */
#ifndef PROVCAP_GRAPH_MOVES_H
#define PROVCAP_GRAPH_MOVES_H

#include "graph.h"

struct provcap_move {
	u64 moment;
	char *scope; /* see paths.h */
	char *from;
	char *to;
	char *on_host; /* NULL, or where @from is on the host, if several roots share the scope */
	bool swaps; /* what is below @to moves too */
};

void provcap_move_add(struct provcap_graph *graph, struct provcap_move move);

/* Returns the graph's array of struct provcap_move, the earliest first. */
const GArray *provcap_moves(struct provcap_graph *graph);
u64 provcap_last_move(struct provcap_graph *graph);
bool provcap_move_path(const struct provcap_move *move, GString *path);
GPtrArray *provcap_path_origins(struct provcap_graph *graph, const char *scope,
				const char *path, bool below);

struct provcap_graph_node *
provcap_follow_moves(struct provcap_graph_node *node);

/* Whether @path is below @folder, which is "" for the root. */
static inline bool provcap_is_below(const char *path, const char *folder)
{
	size_t size = strlen(folder);

	return !strncmp(path, folder, size) && path[size] == '/';
}

#endif
