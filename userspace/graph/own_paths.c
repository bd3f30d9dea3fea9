// SPDX-License-Identifier: GPL-2.0
/*
 * The table NAMES has a list for each node, the earliest first. An item is a scope, a path, and
 * the last move (see moves.h) before the node took that path.
 */
#include "cache.h"
#include "moves.h"
#include "own_paths.h"
#include "store.h"

/* Each change copies the list, so a file with more links than this keeps only its first ones. */
#define ITEMS_MAX 256

struct item {
	const char *scope;
	const char *path;
	u64 moved;
};

static struct provcap_unpacker list_of(const struct provcap_graph_node *node)
{
	struct provcap_bytes list = PROVCAP_NO_BYTES;

	provcap_store_get(node->graph, PROVCAP_TABLE_NAMES,
			  provcap_number_key(node->number), &list);
	return provcap_unpacker(list);
}

static struct item unpack_item(struct provcap_unpacker *in)
{
	struct item item = { .scope = provcap_unpack_string(in) };

	item.path = provcap_unpack_string(in);
	item.moved = provcap_unpack(in);
	return item;
}

void provcap_own_paths_change(const struct provcap_graph_node *node,
			      const char *scope, const char *path, bool holds)
{
	u64 moved = provcap_last_move(node->graph);
	struct provcap_unpacker in = list_of(node);
	u8 *start = provcap_graph_scratch(
		node->graph, (in.end - in.at) + strlen(scope) + strlen(path) +
				     2 + PROVCAP_PACKED_MAX);
	u8 *end = start;
	int count = 0;

	while (in.at < in.end) {
		const u8 *from = in.at;
		struct item item = unpack_item(&in);

		if (strcmp(item.path, path) != 0 ||
		    strcmp(item.scope, scope) != 0) {
			end = mempcpy(end, from, in.at - from);
			count++;
		} else if (holds && item.moved == moved) {
			return;
		}
	}
	if (holds && count >= ITEMS_MAX)
		return;
	if (holds)
		end = provcap_pack(
			(u8 *)stpcpy(stpcpy((char *)end, scope) + 1, path) + 1,
			moved);
	provcap_store_put(node->graph, PROVCAP_TABLE_NAMES,
			  provcap_number_key(node->number),
			  provcap_bytes_between(start, end));
}

static const char *path_now(struct provcap_graph *graph, struct item item)
{
	g_autoptr(GString) path = g_string_new(item.path);
	const GArray *moves = provcap_moves(graph);

	for (guint i = 0; i < moves->len; i++) {
		const struct provcap_move *move =
			&g_array_index(moves, struct provcap_move, i);

		if (move->moment > item.moved &&
		    !strcmp(move->scope, item.scope))
			provcap_move_path(move, path);
	}
	return provcap_graph_intern_text(graph, path->str);
}

GPtrArray *provcap_own_paths(const struct provcap_graph_node *node,
			     const char *scope)
{
	GPtrArray *paths = g_ptr_array_new();
	struct provcap_unpacker in;

	/* Reading the moves for the first time would end the life of the list. */
	provcap_moves(node->graph);
	for (in = list_of(node); in.at < in.end;) {
		struct item item = unpack_item(&in);

		if (!strcmp(item.scope, scope))
			g_ptr_array_add(paths,
					(void *)path_now(node->graph, item));
	}
	return paths;
}
