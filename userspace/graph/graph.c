// SPDX-License-Identifier: GPL-2.0
/* Caches the nodes, containers and strings of a graph in front of its store. */
#include "commands.h"
#include "store.h"

/* What the allocator and the hash tables add to a node and to a string. */
#define NODE_OVERHEAD 80
#define STRING_OVERHEAD 48
#define READING_CACHE_MAX (16 << 20)
#define SHA256_DIGITS 64

/* @store must outlive the graph. */
struct provcap_graph *provcap_graph_new(struct provcap_store *store)
{
	struct provcap_graph *graph = g_new0(struct provcap_graph, 1);

	graph->store = store;
	store->graph = graph;
	graph->by_number = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	graph->by_key =
		g_hash_table_new(provcap_node_key_hash, provcap_node_key_equal);
	graph->containers = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
						  provcap_container_unref);
	graph->holders = g_hash_table_new(NULL, NULL);
	graph->masked =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	graph->strings = g_string_chunk_new(1 << 16);
	return graph;
}

void provcap_graph_free(struct provcap_graph *graph)
{
	g_hash_table_unref(graph->by_key);
	g_hash_table_unref(graph->by_number);
	g_hash_table_unref(graph->containers);
	g_hash_table_unref(graph->holders);
	g_hash_table_unref(graph->masked);
	g_string_chunk_free(graph->strings);
	g_free(graph);
}

static void empty_cache(struct provcap_graph *graph)
{
	g_hash_table_remove_all(graph->by_key);
	g_hash_table_remove_all(graph->by_number);
	g_hash_table_remove_all(graph->containers);
	g_hash_table_remove_all(graph->holders);
	g_hash_table_remove_all(graph->masked);
	g_string_chunk_clear(graph->strings);
	graph->cached_bytes = 0;
}

/* Bound the memory of a reader that goes through the whole graph and keeps none of it. */
void provcap_graph_trim(struct provcap_graph *graph)
{
	if (graph->cached_bytes > READING_CACHE_MAX)
		empty_cache(graph);
}

static int compare_nodes(const void *first, const void *second)
{
	const struct provcap_graph_node *a = first, *b = second;

	return COMPARE(a->number, b->number);
}

/* The builder changes nodes in the cache. Hand them all to the store, in order. */
void provcap_graph_write_back(struct provcap_graph *graph)
{
	g_autoptr(GList) nodes = g_list_sort(
		g_hash_table_get_values(graph->by_number), compare_nodes);

	for (const GList *at = nodes; at; at = at->next)
		provcap_store_call(graph, put_node, at->data);
	empty_cache(graph);
}

/* Returns the graph's copy of a string. Equal strings have the same address. */
const char *provcap_graph_intern(struct provcap_graph *graph, const char *bytes,
				 size_t size)
{
	g_autofree char *string = g_strndup(bytes, size);

	graph->cached_bytes += size + STRING_OVERHEAD;
	return g_string_chunk_insert_const(graph->strings, string);
}

static const char *intern_string(struct provcap_graph *graph, const char *text)
{
	return text ? provcap_graph_intern(graph, text, strlen(text)) : NULL;
}

/* Returns NULL if @id is NULL, or if the graph has no such container. */
const struct provcap_container *
provcap_graph_container(struct provcap_graph *graph, const char *id)
{
	struct provcap_container *container =
		id ? g_hash_table_lookup(graph->containers, id) : NULL;
	g_autoptr(GPtrArray) found = NULL;

	if (container || !id)
		return container;
	found = g_ptr_array_new_with_free_func(provcap_container_unref);
	provcap_store_call(graph, find_containers, id, found);
	if (!found->len)
		return NULL;
	container = g_ptr_array_steal_index(found, 0);
	g_hash_table_replace(graph->containers,
			     container->details[PROVCAP_CONTAINER_ID],
			     container);
	return container;
}

/* Returns the cached copy of a node that a store has read. It is made if need be. */
struct provcap_graph_node *
provcap_graph_cache_node(struct provcap_graph *graph,
			 const struct provcap_graph_node *stored)
{
	void *number = GUINT_TO_POINTER(stored->number);
	struct provcap_graph_node *node =
		g_hash_table_lookup(graph->by_number, number);

	if (node)
		return node;
	node = g_memdup2(stored, sizeof(*stored));
	node->graph = graph;
	node->kind = node->key.identity.kind;
	node->pid = node->kind == PROVCAP_NODE_PROCESS ?
			    node->key.identity.number :
			    0;
	node->name = intern_string(graph, stored->name) ?: "";
	node->host_path = intern_string(graph, stored->host_path);
	node->command = intern_string(graph, stored->command);
	if (node->command && graph->redactor)
		node->command = provcap_command_mask(graph, node->command);
	node->user = intern_string(graph, stored->user);
	node->login = intern_string(graph, stored->login);
	node->domain = intern_string(graph, stored->domain);
	node->addresses[0] = intern_string(graph, stored->addresses[0]);
	node->addresses[1] = intern_string(graph, stored->addresses[1]) ?:
				     node->addresses[0];
	graph->cached_bytes += sizeof(*node) + NODE_OVERHEAD;
	g_hash_table_insert(graph->by_number, number, node);
	g_hash_table_replace(graph->by_key, &node->key, node);
	return node;
}

/*
 * This never returns NULL. A number comes from the store itself, so if the node is
 * missing the graph is marked as damaged, and an empty node stands in for it.
 */
struct provcap_graph_node *provcap_graph_node(struct provcap_graph *graph,
					      u64 number)
{
	struct provcap_graph_node *node =
		g_hash_table_lookup(graph->by_number, GUINT_TO_POINTER(number));

	node = node ?: provcap_store_call(graph, load_node, number, NULL);
	if (node)
		return node;
	graph->damaged = true;
	return provcap_graph_cache_node(
		graph, &(struct provcap_graph_node){ .number = number });
}

/* Returns NULL if no node has @key. */
struct provcap_graph_node *
provcap_graph_find(struct provcap_graph *graph,
		   const struct provcap_node_key *key)
{
	return g_hash_table_lookup(graph->by_key, key) ?:
		       provcap_store_call(graph, load_node, 0, key);
}

/* The store learns of the new node from provcap_graph_write_back(). */
struct provcap_graph_node *
provcap_graph_add_node(struct provcap_graph *graph,
		       const struct provcap_node_key *key)
{
	struct provcap_graph_node node = { .key = *key,
					   .number = ++graph->node_count,
					   .ended = PROVCAP_NEVER,
					   .time = graph->time };

	return provcap_graph_cache_node(graph, &node);
}

static bool mark_changed(void *context, const struct provcap_graph_edge *edge,
			 bool ending)
{
	if (edge->inferred && !(edge->from->received && edge->begin))
		return true;
	edge->to->changed = true;
	return false;
}

/* Look up what only the whole graph can tell of @node, and not one record. */
void provcap_graph_describe(struct provcap_graph_node *node)
{
	char hash[SHA256_DIGITS + 1] = "";

	if (node->program.file)
		provcap_store_call(node->graph, get_value, PROVCAP_TABLE_HASHES,
				   &node->program, sizeof(node->program), hash,
				   SHA256_DIGITS);
	node->sha256 = *hash ? intern_string(node->graph, hash) : NULL;
	provcap_scan_edges(node->graph, (struct provcap_edge_query){
						.scan = PROVCAP_EDGES_INTO,
						.node = node,
						.moment = PROVCAP_NEVER,
						.visit = mark_changed });
}

/*
 * The id that a trace shows. Hosts that were made from one image have files with the
 * same key, so among several journals an id ends with "@" and its journal's position.
 */
char *provcap_graph_node_id(const struct provcap_graph_node *node)
{
	g_autofree char *id = provcap_node_key_text(&node->key);

	return node->graph->position ?
		       g_strdup_printf("%s@%d", id, node->graph->position) :
		       g_steal_pointer(&id);
}

const char *provcap_edge_type_name(const struct provcap_graph_edge *edge)
{
	if (edge->inferred)
		return edge->inferred == PROVCAP_SAME_FILE ? "file.same" :
							     "file.copy";
	return edge->type == PROVCAP_NETWORK_EDGE ?
		       "network" :
		       provcap_event_info(edge->type)->name;
}

/* Whether @socket is a connection with another host. */
bool provcap_leaves_host(const struct provcap_graph_node *socket)
{
	const guint both = PROVCAP_FIRST_IS_OURS | PROVCAP_SECOND_IS_OURS;
	const char *address = socket->addresses[0];

	return socket->traits & PROVCAP_OVER_IP &&
	       (socket->traits & both) != both && address &&
	       !g_str_has_prefix(address, "127.") &&
	       !g_str_has_prefix(address, "[::1]");
}
