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
	graph->by_path = g_tree_new((GCompareFunc)strcmp);
	graph->gaps = g_array_new(FALSE, FALSE, sizeof(struct provcap_gap));
	graph->strings = g_string_chunk_new(1 << 16);
	return graph;
}

void provcap_graph_free(struct provcap_graph *graph)
{
	if (!graph)
		return;
	g_hash_table_unref(graph->by_id);
	g_tree_unref(graph->by_path);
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
					  struct provcap_vertex *to,
					  const struct provcap_record *record)
{
	struct provcap_arc *arc = g_new(struct provcap_arc, 1);

	*arc = (struct provcap_arc){
		.from = from,
		.to = to,
		.next_in = to->in,
		.next_out = from->out,
		.begin = graph->moment,
		.end = graph->moment,
		.time = record->time,
		.type = record->type,
		.carries_data = true,
	};
	to->in = arc;
	from->out = arc;
	return arc;
}

void provcap_graph_add_gap(struct provcap_graph *graph, u64 lost)
{
	struct provcap_gap gap = { graph->moment, lost };

	g_array_append_val(graph->gaps, gap);
}

/* A string that lasts as long as the graph. Equal ones are one pointer. */
const char *provcap_graph_keep(struct provcap_graph *graph, const char *bytes,
			       size_t size)
{
	g_autofree char *string = g_strndup(bytes, size);

	return g_string_chunk_insert_const(graph->strings, string);
}

/* @path is from provcap_graph_keep(). Former paths still lead to the vertex. */
void provcap_graph_set_path(struct provcap_graph *graph,
			    struct provcap_vertex *vertex, const char *path)
{
	vertex->name = path;
	g_tree_insert(graph->by_path, (void *)path, vertex);
}

/* A directory was renamed, and so was everything that is known to be in it. */
void provcap_graph_move_children(struct provcap_graph *graph, const char *from,
				 const char *to)
{
	g_autofree char *prefix = g_strconcat(from, "/", NULL);
	g_autoptr(GPtrArray) children = g_ptr_array_new();

	for (GTreeNode *node = g_tree_lower_bound(graph->by_path, prefix);
	     node && g_str_has_prefix(g_tree_node_key(node), prefix);
	     node = g_tree_node_next(node)) {
		struct provcap_vertex *child = g_tree_node_value(node);

		if (child->name == g_tree_node_key(node) && !child->unlinked)
			g_ptr_array_add(children, child);
	}

	for (guint i = 0; i < children->len; i++) {
		struct provcap_vertex *child = children->pdata[i];
		g_autofree char *path =
			g_strconcat(to, child->name + strlen(from), NULL);

		provcap_graph_set_path(graph, child,
				       provcap_graph_keep(graph, path,
							  strlen(path)));
	}
}
