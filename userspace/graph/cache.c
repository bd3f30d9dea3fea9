// SPDX-License-Identifier: GPL-2.0
/* Makes a graph, and keeps the strings and nodes that are in use. */
#include "cache.h"
#include "open_lists.h"
#include "util/bytes.h"

#define READING_CACHE_MAX (16 << 20)
/* What the hash tables add to each node and string. */
#define SLOT_OVERHEAD 64

/* @store must outlive the graph. */
struct provcap_graph *provcap_graph_new(struct provcap_store *store)
{
	struct provcap_graph *graph = g_new0(struct provcap_graph, 1);

	graph->store = store;
	graph->first_moment = graph->first_node = 1;
	graph->earliest_edge = U64_MAX;
	graph->nodes = g_ptr_array_new();
	graph->strings = g_ptr_array_new();
	graph->containers = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
						  provcap_container_unref);
	graph->holders = g_hash_table_new(NULL, NULL);
	graph->masked =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	graph->scratch = g_byte_array_new();
	return graph;
}

/* Pointers to nodes, containers and strings become invalid. */
void provcap_cache_empty(struct provcap_graph *graph)
{
	for (guint i = 0; i < graph->nodes->len; i++) {
		struct provcap_graph_node *node = graph->nodes->pdata[i];

		provcap_open_list_free(node->open);
	}
	g_ptr_array_set_size(graph->nodes, 0);
	g_ptr_array_set_size(graph->strings, 0);
	provcap_hash_index_clear(&graph->by_number);
	provcap_hash_index_clear(&graph->by_key);
	provcap_hash_index_clear(&graph->by_text);
	provcap_arena_clear(&graph->arena);
	g_hash_table_remove_all(graph->containers);
	g_hash_table_remove_all(graph->holders);
	g_hash_table_remove_all(graph->masked);
	graph->listed_bytes = 0;
}

void provcap_graph_free(struct provcap_graph *graph)
{
	provcap_cache_empty(graph);
	g_ptr_array_unref(graph->nodes);
	g_ptr_array_unref(graph->strings);
	g_hash_table_unref(graph->containers);
	g_hash_table_unref(graph->holders);
	g_hash_table_unref(graph->masked);
	g_clear_pointer(&graph->moves, g_array_unref);
	g_byte_array_unref(graph->scratch);
	g_free(graph);
}

size_t provcap_graph_cached_bytes(const struct provcap_graph *graph)
{
	return graph->arena.size + graph->listed_bytes +
	       (size_t)(graph->nodes->len + graph->strings->len) *
		       SLOT_OVERHEAD;
}

/* Bound the memory of a reader that goes through the whole graph and keeps none of it. */
bool provcap_graph_trim(struct provcap_graph *graph)
{
	if (provcap_graph_cached_bytes(graph) <= READING_CACHE_MAX)
		return false;
	provcap_cache_empty(graph);
	return true;
}

/* Returns room for packing @size bytes, which the next call takes back. */
u8 *provcap_graph_scratch(struct provcap_graph *graph, size_t size)
{
	if (size > graph->scratch->len)
		g_byte_array_set_size(graph->scratch, size);
	return graph->scratch->data;
}

/* Returns the graph's copy of a string, up to any NUL. Equal strings have the same address. */
const char *provcap_graph_intern(struct provcap_graph *graph, const char *bytes,
				 size_t size)
{
	char *string;
	u32 hash;

	size = strnlen(bytes, size);
	hash = provcap_bytes_hash(provcap_bytes_at(bytes, size));
	provcap_for_each_slot(slot, &graph->by_text, hash) {
		string = graph->strings->pdata[slot->position - 1];
		if (!strncmp(string, bytes, size) && !string[size])
			return string;
	}
	string = provcap_arena_take(&graph->arena, size + 1);
	*(char *)mempcpy(string, bytes, size) = '\0';
	g_ptr_array_add(graph->strings, string);
	provcap_hash_index_add(&graph->by_text, hash, graph->strings->len);
	return string;
}

/* The same for a @text that may be NULL. */
const char *provcap_graph_intern_text(struct provcap_graph *graph,
				      const char *text)
{
	return text ? provcap_graph_intern(graph, text, strlen(text)) : NULL;
}

/* Add a copy of @model, whose strings are already the graph's. */
struct provcap_graph_node *
provcap_cache_add(struct provcap_graph *graph,
		  const struct provcap_graph_node *model)
{
	struct provcap_graph_node *node =
		provcap_arena_take(&graph->arena, sizeof(*node));

	*node = *model;
	node->graph = graph;
	node->kind = node->key.identity.kind;
	node->name = node->name ?: "";
	if (node->kind == PROVCAP_NODE_PROCESS)
		node->pid = node->key.identity.number;
	g_ptr_array_add(graph->nodes, node);
	provcap_hash_index_add(&graph->by_number,
			       provcap_number_hash(node->number),
			       graph->nodes->len);
	provcap_hash_index_add(&graph->by_key,
			       provcap_node_key_hash(&node->key),
			       graph->nodes->len);
	return node;
}

struct provcap_graph_node *
provcap_cache_find_key(const struct provcap_graph *graph,
		       const struct provcap_node_key *key)
{
	u32 hash = provcap_node_key_hash(key);

	provcap_for_each_slot(slot, &graph->by_key, hash) {
		struct provcap_graph_node *node =
			graph->nodes->pdata[slot->position - 1];

		if (!memcmp(&node->key, key, sizeof(*key)))
			return node;
	}
	return NULL;
}
