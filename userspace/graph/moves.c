// SPDX-License-Identifier: GPL-2.0
/* Translates paths through the moves in the table MOVES, forward and backward in time. */
#include "cache.h"
#include "moves.h"
#include "store.h"

static void clear_move(void *data)
{
	struct provcap_move *move = data;

	g_free(move->scope);
	g_free(move->from);
	g_free(move->to);
	g_free(move->on_host);
}

static bool unpack_move(void *moves, struct provcap_bytes key,
			struct provcap_bytes value)
{
	struct provcap_unpacker in = provcap_unpacker(value);
	struct provcap_move move = { .moment = provcap_unpack(&in) };

	move.swaps = provcap_unpack(&in);
	move.scope = g_strdup(provcap_unpack_text(&in) ?: "");
	move.from = g_strdup(provcap_unpack_text(&in) ?: "");
	move.to = g_strdup(provcap_unpack_text(&in) ?: "");
	move.on_host = g_strdup(provcap_unpack_text(&in));
	g_array_append_val(moves, move);
	return true;
}

const GArray *provcap_moves(struct provcap_graph *graph)
{
	if (graph->moves)
		return graph->moves;
	graph->moves = g_array_new(FALSE, FALSE, sizeof(struct provcap_move));
	g_array_set_clear_func(graph->moves, clear_move);
	provcap_store_scan(graph,
			   (struct provcap_scan){ .table = PROVCAP_TABLE_MOVES,
						  .visit = unpack_move,
						  .context = graph->moves });
	return graph->moves;
}

static const struct provcap_move *move_at(const GArray *moves, guint index)
{
	return &g_array_index(moves, struct provcap_move, index);
}

/* The moment of the last move, or zero. */
u64 provcap_last_move(struct provcap_graph *graph)
{
	const GArray *moves = provcap_moves(graph);

	return moves->len ? move_at(moves, moves->len - 1)->moment : 0;
}

/*
 * Note @move at the current moment. Its strings are copied. A record can make a move in each
 * scope, and no node may be looked up between them.
 */
void provcap_move_add(struct provcap_graph *graph, struct provcap_move move)
{
	const char *texts[] = { move.scope, move.from, move.to, move.on_host };
	GArray *moves = (GArray *)provcap_moves(graph);
	size_t room = 2 * PROVCAP_PACKED_MAX;
	u8 *start, *at;

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		room += provcap_packed_text_room(texts[i]);
	start = provcap_graph_scratch(graph, room);
	at = provcap_pack(provcap_pack(start, graph->moment), move.swaps);
	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		at = provcap_pack_text(at, texts[i]);
	unpack_move(moves, PROVCAP_NO_BYTES, provcap_bytes_between(start, at));
	provcap_store_append(graph, PROVCAP_TABLE_MOVES,
			     provcap_bytes_between(start, at));
	g_hash_table_remove_all(graph->holders);
}

static bool replace_folder(GString *path, const char *old, const char *new)
{
	if (!provcap_is_below(path->str, old))
		return false;
	g_string_prepend(g_string_erase(path, 0, (gssize)strlen(old)), new);
	return true;
}

/* Change @path, which is in the scope of @move, as that does. Returns whether it has changed. */
bool provcap_move_path(const struct provcap_move *move, GString *path)
{
	return replace_folder(path, move->from, move->to) ||
	       (move->swaps && replace_folder(path, move->to, move->from));
}

/* What was below @from has gone to @to. Add where it was, if it has come to @path. */
static void add_origin(GPtrArray *origins, GHashTable *known, const char *path,
		       bool below, const char *from, const char *to)
{
	char *origin;

	if (provcap_is_below(path, to))
		origin = g_strconcat(from, path + strlen(to), NULL);
	else if (below && (provcap_is_below(to, path) || !strcmp(to, path)))
		origin = g_strdup(from);
	else
		return;
	if (g_hash_table_contains(known, origin)) {
		g_free(origin);
		return;
	}
	g_hash_table_add(known, origin);
	g_ptr_array_add(origins, origin);
}

/*
 * Returns a new array of the paths under which a file may have been stored, if it has ever had
 * @path, which comes first. With @below, they are all folders. A NULL @scope means any.
 */
GPtrArray *provcap_path_origins(struct provcap_graph *graph, const char *scope,
				const char *path, bool below)
{
	g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
	GPtrArray *origins = g_ptr_array_new_with_free_func(g_free);
	const GArray *moves = provcap_moves(graph);

	g_ptr_array_add(origins, g_strdup(path));
	g_hash_table_add(known, origins->pdata[0]);
	for (guint i = moves->len; i--;) {
		const struct provcap_move *move = move_at(moves, i);

		if (scope && strcmp(scope, move->scope) != 0)
			continue;
		for (guint j = origins->len; j--;) {
			add_origin(origins, known, origins->pdata[j], below,
				   move->from, move->to);
			if (move->swaps)
				add_origin(origins, known, origins->pdata[j],
					   below, move->to, move->from);
		}
	}
	return origins;
}

/* Whether the name of @file is in the scope of @move. */
static bool is_named_in(const struct provcap_graph_node *file,
			const struct provcap_move *move, const char *host_path)
{
	if (file->container)
		return !strcmp(move->scope,
			       file->container->details[PROVCAP_CONTAINER_ID]);
	if (!(file->traits & PROVCAP_OTHER_ROOT))
		return !*move->scope;
	return *move->scope == '/' && g_ascii_isdigit(move->scope[1]) &&
	       (!move->on_host || !*host_path ||
		g_str_has_prefix(host_path, move->on_host));
}

static void follow_since(struct provcap_graph_node *file, const GArray *moves)
{
	g_autoptr(GString) name = g_string_new(file->name);
	g_autoptr(GString) host_path = g_string_new(file->host_path);
	guint first = moves->len;

	while (first && move_at(moves, first - 1)->moment > file->moved)
		first--;
	for (guint i = first; i < moves->len; i++) {
		const struct provcap_move *move = move_at(moves, i);

		if (is_named_in(file, move, host_path->str))
			provcap_move_path(move, name);
		if (!*move->scope)
			provcap_move_path(move, host_path);
	}
	file->name = provcap_graph_intern_text(file->graph, name->str);
	if (file->host_path)
		file->host_path =
			provcap_graph_intern_text(file->graph, host_path->str);
}

/* Bring the names of @node up to date, and return it. */
struct provcap_graph_node *provcap_follow_moves(struct provcap_graph_node *node)
{
	u64 last = provcap_last_move(node->graph);

	if (node->moved >= last)
		return node;
	if (node->kind != PROVCAP_NODE_PROCESS && *node->name == '/' &&
	    !(node->traits & (PROVCAP_UNLINKED | PROVCAP_DELETED)))
		follow_since(node, node->graph->moves);
	node->moved = last;
	return node;
}
