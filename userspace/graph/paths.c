// SPDX-License-Identifier: GPL-2.0
/* Finding files by name. Each container has its own /etc/passwd. */
#include "graph.h"

struct provcap_vertex *
provcap_graph_at_path(const struct provcap_graph *graph,
		      const struct provcap_container *container,
		      const char *path)
{
	GTree *paths = g_hash_table_lookup(graph->paths, container);

	return paths ? g_tree_lookup(paths, path) : NULL;
}

/* Former paths still lead to the vertex, until another takes them. */
void provcap_graph_add_path(struct provcap_graph *graph,
			    const struct provcap_container *container,
			    const char *path, struct provcap_vertex *vertex)
{
	GTree *paths = g_hash_table_lookup(graph->paths, container);

	if (!paths) {
		paths = g_tree_new((GCompareFunc)strcmp);
		g_hash_table_insert(graph->paths, (void *)container, paths);
	}
	g_tree_insert(paths, (void *)path, vertex);
}

/* A directory was renamed, and so was everything that is known to be in it. */
void provcap_graph_move_children(struct provcap_graph *graph,
				 const struct provcap_container *container,
				 const char *from, const char *to)
{
	GTree *paths = g_hash_table_lookup(graph->paths, container);
	g_autofree char *prefix = g_strconcat(from, "/", NULL);
	g_autoptr(GPtrArray) children = g_ptr_array_new();

	for (GTreeNode *node = paths ? g_tree_lower_bound(paths, prefix) : NULL;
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

		child->name = provcap_graph_keep(graph, path, strlen(path));
		g_tree_insert(paths, (void *)child->name, child);
	}
}
