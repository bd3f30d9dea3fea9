// SPDX-License-Identifier: GPL-2.0
/* Keeps open lasting edges so that they can be found by their key or by either node. */
#include "graph/open_lists.h"
#include "open_edges.h"

/* The open edges of one node, in the order in which they were added. */
struct node_edges {
	GQueue into;
	GQueue out_of;
};

struct provcap_open_edges {
	size_t element_size;
	GHashTable *elements; /* owns them; each starts with its key */
	GHashTable *
		nodes; /* a struct node_edges by the number of each node that has any */
};

static guint hash_key(const void *data)
{
	const struct provcap_open_key *key = data;

	return (key->from * 65599 + key->to) * PROVCAP_LASTING_LIMIT +
	       key->lasting;
}

static gboolean keys_equal(const void *first, const void *second)
{
	return !memcmp(first, second, sizeof(struct provcap_open_key));
}

/* Each element has @element_size bytes, and starts with a struct provcap_open_edge. */
struct provcap_open_edges *provcap_open_edges_new(size_t element_size)
{
	struct provcap_open_edges *set = g_new(struct provcap_open_edges, 1);

	set->element_size = element_size;
	set->elements =
		g_hash_table_new_full(hash_key, keys_equal, g_free, NULL);
	set->nodes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return set;
}

void provcap_open_edges_free(struct provcap_open_edges *set)
{
	g_hash_table_unref(set->elements);
	g_hash_table_unref(set->nodes);
	g_free(set);
}

static struct node_edges *edges_of(const struct provcap_open_edges *set,
				   guint node)
{
	return g_hash_table_lookup(set->nodes, GUINT_TO_POINTER(node));
}

static struct node_edges *enter_node(struct provcap_open_edges *set, guint node)
{
	struct node_edges *edges = edges_of(set, node);

	if (!edges) {
		edges = g_new0(struct node_edges, 1);
		g_hash_table_insert(set->nodes, GUINT_TO_POINTER(node), edges);
	}
	return edges;
}

static void forget_node_if_unused(struct provcap_open_edges *set, guint node)
{
	const struct node_edges *edges = edges_of(set, node);

	if (edges && !edges->into.length && !edges->out_of.length)
		g_hash_table_remove(set->nodes, GUINT_TO_POINTER(node));
}

/* Returns the element with @key, or NULL. */
void *provcap_open_edges_find(const struct provcap_open_edges *set,
			      struct provcap_open_key key)
{
	return g_hash_table_lookup(set->elements, &key);
}

/* Returns a new element, of which the rest is zero, or the one that already has @key. */
void *provcap_open_edges_add(struct provcap_open_edges *set,
			     struct provcap_open_key key, u64 begin, u64 time)
{
	struct provcap_open_edge *edge = provcap_open_edges_find(set, key);

	if (edge)
		return edge;
	edge = g_malloc0(set->element_size);
	edge->key = key;
	edge->begin = begin;
	edge->time = time;
	edge->into.data = edge->out_of.data = edge;
	g_hash_table_add(set->elements, edge);
	g_queue_push_tail_link(&enter_node(set, key.to)->into, &edge->into);
	g_queue_push_tail_link(&enter_node(set, key.from)->out_of,
			       &edge->out_of);
	return edge;
}

/* This frees @element. */
void provcap_open_edges_remove(struct provcap_open_edges *set, void *element)
{
	struct provcap_open_edge *edge = element;

	g_queue_unlink(&edges_of(set, edge->key.to)->into, &edge->into);
	g_queue_unlink(&edges_of(set, edge->key.from)->out_of, &edge->out_of);
	forget_node_if_unused(set, edge->key.to);
	forget_node_if_unused(set, edge->key.from);
	g_hash_table_remove(set->elements, edge);
}

/*
 * Walk, nearest first, to each node from which data can reach @node along open edges.
 * @visit gets the edge by which each is first
 * found, and returns whether to go on. Returns false if @visit stopped the walk.
 */
bool provcap_open_edges_walk_upstream(
	const struct provcap_open_edges *set, guint node,
	bool (*visit)(void *context, void *element), void *context)
{
	const struct node_edges *edges = edges_of(set, node);
	g_autoptr(GHashTable) seen = NULL;
	g_autoptr(GPtrArray) queue = NULL;

	if (!edges || !edges->into.length)
		return true;
	seen = g_hash_table_new(NULL, NULL);
	queue = g_ptr_array_new();
	g_hash_table_add(seen, GUINT_TO_POINTER(node));
	g_ptr_array_add(queue, (void *)edges);
	for (guint i = 0; i < queue->len; i++) {
		edges = queue->pdata[i];
		for (const GList *at = edges->into.head; at; at = at->next) {
			struct provcap_open_edge *edge = at->data;

			if (!g_hash_table_add(seen,
					      GUINT_TO_POINTER(edge->key.from)))
				continue;
			if (!visit(context, edge))
				return false;
			g_ptr_array_add(queue, edges_of(set, edge->key.from));
		}
	}
	return true;
}

/* Returns @edge as an edge of @graph that is still open. */
struct provcap_graph_edge
provcap_open_edge_expand(struct provcap_graph *graph,
			 const struct provcap_open_edge *edge)
{
	return provcap_open_edge(
		provcap_graph_node(graph, edge->key.from),
		provcap_graph_node(graph, edge->key.to),
		&(struct provcap_open_end){ .lasting = edge->key.lasting,
					    .begin = edge->begin,
					    .time = edge->time });
}
