// SPDX-License-Identifier: GPL-2.0
/*
 * Implements graph/store.h with arrays and linear searches. Its edges refer to nodes by
 * key. It has what the builder and the search need, and of the lookups of nodes only
 * those that the builder makes.
 */
#include <check.h>

#include "memory_store.h"

struct stored_edge {
	struct provcap_node_key from;
	struct provcap_node_key to;
	struct provcap_graph_edge edge; /* its pointers are not valid */
};

struct memory_store {
	struct provcap_store store;
	GArray *nodes; /* by number, from 1 */
	GArray *edges;
	GArray *sensor_log;
	/* The number of a node, by its scope, a newline and its path. */
	GHashTable *holders;
	GHashTable *values;
	GStringChunk *strings;
};

static struct memory_store *memory_of(struct provcap_store *store)
{
	return (struct memory_store *)store;
}

static struct provcap_graph_node *load_node(struct provcap_store *store,
					    u64 number,
					    const struct provcap_node_key *key)
{
	const GArray *nodes = memory_of(store)->nodes;

	for (guint i = 1; i < nodes->len; i++) {
		const struct provcap_graph_node *node =
			&g_array_index(nodes, struct provcap_graph_node, i);

		if (key ? provcap_node_key_equal(key, &node->key) : i == number)
			return provcap_graph_cache_node(store->graph, node);
	}
	return NULL;
}

static void put_node(struct provcap_store *store,
		     const struct provcap_graph_node *node)
{
	struct memory_store *memory = memory_of(store);
	struct provcap_graph_node copy = *node;
	const char **strings[] = { &copy.name,	       &copy.host_path,
				   &copy.command,      &copy.user,
				   &copy.login,	       &copy.domain,
				   &copy.addresses[0], &copy.addresses[1] };

	for (size_t i = 0; i < G_N_ELEMENTS(strings); i++) {
		if (*strings[i])
			*strings[i] = g_string_chunk_insert_const(
				memory->strings, *strings[i]);
	}
	g_array_set_size(memory->nodes, store->graph->node_count + 1);
	g_array_index(memory->nodes, struct provcap_graph_node, node->number) =
		copy;
}

static void put_path(struct provcap_store *store, const char *scope,
		     const char *path, const struct provcap_graph_node *node)
{
	g_hash_table_replace(memory_of(store)->holders,
			     g_strconcat(scope, "\n", path, NULL),
			     GUINT_TO_POINTER(node->number));
}

static void remove_path(struct provcap_store *store, const char *scope,
			const char *path)
{
	g_autofree char *key = g_strconcat(scope, "\n", path, NULL);

	g_hash_table_remove(memory_of(store)->holders, key);
}

static void find_nodes(struct provcap_store *store,
		       const struct provcap_node_query *query, GPtrArray *nodes)
{
	g_autofree char *key =
		g_strconcat(query->container, "\n", query->text, NULL);
	guint number = GPOINTER_TO_UINT(
		g_hash_table_lookup(memory_of(store)->holders, key));

	ck_assert(query->lookup == PROVCAP_HOLDS_PATH);
	if (number)
		g_ptr_array_add(nodes,
				provcap_graph_node(store->graph, number));
}

static void find_paths(struct provcap_store *store, const char *scope,
		       const char *folder,
		       const struct provcap_graph_node *node, GArray *paths)
{
	GHashTable *holders = memory_of(store)->holders;
	g_autofree char *start = g_strconcat(scope, "\n", folder, "/", NULL);
	g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(holders),
					    (GCompareFunc)strcmp);

	for (const GList *at = keys; at; at = at->next) {
		guint number = GPOINTER_TO_UINT(
			g_hash_table_lookup(holders, at->data));
		const char *path = strchr(at->data, '\n') + 1;
		struct provcap_held_path held = {
			provcap_graph_intern(store->graph, path, strlen(path)),
			provcap_graph_node(store->graph, number),
		};

		if (g_str_has_prefix(at->data, start) &&
		    (!node || node == held.node))
			g_array_append_val(paths, held);
	}
}

static void remove_open_edge(struct provcap_store *store,
			     const struct provcap_graph_edge *edge)
{
	GArray *edges = memory_of(store)->edges;

	for (guint i = edges->len; i--;) {
		const struct stored_edge *stored =
			&g_array_index(edges, struct stored_edge, i);

		if (stored->edge.open &&
		    stored->edge.lasting == edge->lasting &&
		    provcap_node_key_equal(&stored->from, &edge->from->key) &&
		    provcap_node_key_equal(&stored->to, &edge->to->key))
			g_array_remove_index(edges, i);
	}
}

static void put_edge(struct provcap_store *store,
		     const struct provcap_graph_edge *edge)
{
	struct stored_edge stored = { edge->from->key, edge->to->key, *edge };

	if (edge->open)
		remove_open_edge(store, edge);
	g_array_append_val(memory_of(store)->edges, stored);
}

/* One call of a scan's visitor. */
struct call {
	u64 moment;
	bool ending;
	struct provcap_graph_edge edge;
};

/* The sort is stable, so closed edges that tie stay in the order in which they ended. */
static int compare_calls(const void *first, const void *second)
{
	const struct call *a = first, *b = second;
	const struct provcap_graph_edge *x = &a->edge, *y = &b->edge;

	if (a->moment != b->moment || a->ending != b->ending)
		return COMPARE(a->moment, b->moment) ?:
			       COMPARE(a->ending, b->ending);
	if (a->ending && x->begin != y->begin)
		return COMPARE(x->begin, y->begin);
	if (!x->open || !y->open)
		return COMPARE(x->open, y->open);
	if (x->to != y->to)
		return COMPARE(x->to->number, y->to->number);
	return COMPARE(x->from->number, y->from->number) ?:
		       COMPARE(x->lasting, y->lasting);
}

static void plan_calls(GArray *calls, const struct provcap_edge_query *query,
		       struct provcap_graph_edge edge)
{
	struct call begins = { edge.begin, false, edge };
	struct call ends = { edge.end, query->scan == PROVCAP_EDGES_HISTORY,
			     edge };

	if (query->scan == PROVCAP_EDGES_OUT_OF) {
		if (edge.from == query->node && edge.end >= query->moment)
			g_array_append_val(calls, ends);
	} else if (query->scan != PROVCAP_EDGES_INTO ||
		   (edge.to == query->node && edge.begin <= query->moment)) {
		g_array_append_val(calls, begins);
	}
	if (ends.ending && edge.end > edge.begin)
		g_array_append_val(calls, ends);
}

static void scan_edges(struct provcap_store *store,
		       const struct provcap_edge_query *query)
{
	g_autoptr(GArray) calls =
		g_array_new(FALSE, FALSE, sizeof(struct call));
	const GArray *edges = memory_of(store)->edges;
	struct provcap_graph *graph = store->graph;

	for (guint i = 0; i < edges->len; i++) {
		struct stored_edge stored =
			g_array_index(edges, struct stored_edge, i);

		stored.edge.from = provcap_graph_find(graph, &stored.from);
		stored.edge.to = provcap_graph_find(graph, &stored.to);
		if (stored.edge.open) {
			stored.edge.end = graph->moment;
			stored.edge.end_time = graph->time;
		}
		if (query->with_repeats ||
		    stored.edge.inferred != PROVCAP_REPEATED_READ)
			plan_calls(calls, query, stored.edge);
	}
	g_array_sort(calls, compare_calls);
	for (guint i = 0; i < calls->len; i++) {
		const struct call *call = &g_array_index(
			calls, struct call,
			query->scan == PROVCAP_EDGES_INTO ? calls->len - 1 - i :
							    i);

		if (!query->visit(query->context, &call->edge, call->ending))
			return;
	}
}

static void put_sensor_entry(struct provcap_store *store,
			     const struct provcap_sensor_entry *entry)
{
	g_array_append_vals(memory_of(store)->sensor_log, entry, 1);
}

static void read_sensor_log(
	struct provcap_store *store,
	void (*visit)(void *context, const struct provcap_sensor_entry *entry),
	void *context)
{
	const GArray *log = memory_of(store)->sensor_log;

	for (guint i = 0; i < log->len; i++)
		visit(context,
		      &g_array_index(log, struct provcap_sensor_entry, i));
}

static GBytes *value_key(enum provcap_table table, const void *key, size_t size)
{
	GByteArray *bytes = g_byte_array_append(g_byte_array_new(), key, size);

	return g_byte_array_free_to_bytes(
		g_byte_array_append(bytes, &(u8){ table }, 1));
}

static void put_value(struct provcap_store *store, enum provcap_table table,
		      const void *key, size_t key_size, const void *value,
		      size_t size)
{
	g_hash_table_replace(memory_of(store)->values,
			     value_key(table, key, key_size),
			     g_bytes_new(value, size));
}

static void get_value(struct provcap_store *store, enum provcap_table table,
		      const void *key, size_t key_size, void *value,
		      size_t size)
{
	g_autoptr(GBytes) bytes = value_key(table, key, key_size);
	GBytes *found = g_hash_table_lookup(memory_of(store)->values, bytes);

	if (found)
		memcpy(value, g_bytes_get_data(found, NULL),
		       MIN(size, g_bytes_get_size(found)));
}

struct provcap_store *memory_store_new(void)
{
	static const struct provcap_store_ops ops = {
		.load_node = load_node,
		.find_nodes = find_nodes,
		.find_paths = find_paths,
		.scan_edges = scan_edges,
		.read_sensor_log = read_sensor_log,
		.get_value = get_value,
		.put_node = put_node,
		.put_path = put_path,
		.remove_path = remove_path,
		.put_edge = put_edge,
		.remove_open_edge = remove_open_edge,
		.put_sensor_entry = put_sensor_entry,
		.put_value = put_value,
	};
	struct memory_store *memory = g_new(struct memory_store, 1);

	*memory = (struct memory_store){
		.store.ops = &ops,
		.nodes = g_array_new(FALSE, TRUE,
				     sizeof(struct provcap_graph_node)),
		.edges = g_array_new(FALSE, FALSE, sizeof(struct stored_edge)),
		.sensor_log = g_array_new(FALSE, FALSE,
					  sizeof(struct provcap_sensor_entry)),
		.holders = g_hash_table_new_full(g_str_hash, g_str_equal,
						 g_free, NULL),
		.values = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
						(GDestroyNotify)g_bytes_unref,
						(GDestroyNotify)g_bytes_unref),
		.strings = g_string_chunk_new(1 << 12),
	};
	return &memory->store;
}

void memory_store_free(struct provcap_store *store)
{
	struct memory_store *memory = memory_of(store);

	g_array_unref(memory->nodes);
	g_array_unref(memory->edges);
	g_array_unref(memory->sensor_log);
	g_hash_table_unref(memory->holders);
	g_hash_table_unref(memory->values);
	g_string_chunk_free(memory->strings);
	g_free(memory);
}
