// SPDX-License-Identifier: GPL-2.0
#include "graph.h"

static void free_vertex(void *data)
{
	struct provcap_vertex *vertex = data;

	while (vertex->out) {
		struct provcap_arc *arc = vertex->out;

		vertex->out = arc->next_out;
		g_free(arc);
	}
	g_free(vertex->id);
	g_free(vertex);
}

struct provcap_graph *provcap_graph_new(void)
{
	struct provcap_graph *graph = g_new0(struct provcap_graph, 1);

	graph->vertices = g_ptr_array_new_with_free_func(free_vertex);
	graph->by_id = g_hash_table_new(g_str_hash, g_str_equal);
	graph->paths = g_hash_table_new_full(NULL, NULL, NULL,
					     (GDestroyNotify)g_tree_unref);
	graph->containers =
		g_ptr_array_new_with_free_func(provcap_container_unref);
	graph->versions =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	graph->gaps = g_array_new(FALSE, FALSE, sizeof(struct provcap_gap));
	graph->strings = g_string_chunk_new(1 << 16);
	return graph;
}

void provcap_graph_free(struct provcap_graph *graph)
{
	if (!graph)
		return;
	g_hash_table_unref(graph->by_id);
	g_hash_table_unref(graph->paths);
	g_ptr_array_unref(graph->containers);
	g_hash_table_unref(graph->versions);
	g_ptr_array_unref(graph->vertices);
	g_array_unref(graph->gaps);
	g_string_chunk_free(graph->strings);
	g_free(graph);
}

struct provcap_vertex *provcap_graph_add_vertex(struct provcap_graph *graph,
						const char *id,
						enum provcap_node_kind kind)
{
	struct provcap_vertex *vertex = g_new0(struct provcap_vertex, 1);

	vertex->id = g_strdup(id);
	vertex->kind = kind;
	vertex->index = graph->vertices->len;
	vertex->name = "";
	vertex->ended = PROVCAP_NEVER;
	g_ptr_array_add(graph->vertices, vertex);
	g_hash_table_insert(graph->by_id, vertex->id, vertex);
	return vertex;
}

/* An arc along which data moved at the current moment. */
struct provcap_arc *provcap_graph_add_arc(struct provcap_graph *graph,
					  struct provcap_vertex *from,
					  struct provcap_vertex *to, u16 type,
					  u64 time)
{
	struct provcap_arc *arc = g_new(struct provcap_arc, 1);

	*arc = (struct provcap_arc){
		.from = from,
		.to = to,
		.next_in = to->in,
		.next_out = from->out,
		.begin = graph->moment,
		.end = graph->moment,
		.time = time,
		.type = type,
		.carries_data = true,
	};
	to->in = arc;
	from->out = arc;
	return arc;
}

/* A string that lasts as long as the graph. Equal ones are one pointer. */
const char *provcap_graph_keep(struct provcap_graph *graph, const char *bytes,
			       size_t size)
{
	g_autofree char *string = g_strndup(bytes, size);

	return g_string_chunk_insert_const(graph->strings, string);
}
