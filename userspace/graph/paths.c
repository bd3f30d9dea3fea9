// SPDX-License-Identifier: GPL-2.0
/* Gives paths to nodes, and follows the renaming of folders. */
#include "paths.h"
#include "store.h"

static const char *id_of(const struct provcap_container *container)
{
	return container ? container->details[PROVCAP_CONTAINER_ID] : "";
}

static GPtrArray *find_holders(struct provcap_graph *graph,
			       enum provcap_node_lookup lookup,
			       const struct provcap_container *container,
			       const char *path)
{
	struct provcap_node_query query = { .lookup = lookup,
					    .container = id_of(container),
					    .text = path };

	return provcap_find_nodes(graph, query);
}

/* Returns the last node to have had @path, even if it has it no more, or NULL. */
struct provcap_graph_node *
provcap_path_holder(struct provcap_graph *graph,
		    const struct provcap_container *container, const char *path)
{
	g_autoptr(GPtrArray) holders =
		find_holders(graph, PROVCAP_HOLDS_PATH, container, path);

	return holders->len ? holders->pdata[0] : NULL;
}

/*
 * @path is from provcap_graph_intern(). Most records only repeat a path that their
 * file already has, so for the host's files the cache spares the store that write.
 */
void provcap_path_assign(const struct provcap_container *container,
			 const char *path, struct provcap_graph_node *node)
{
	struct provcap_graph *graph = node->graph;

	if (!container && g_hash_table_lookup(graph->host_paths, path) == node)
		return;
	if (!container)
		g_hash_table_insert(graph->host_paths, (void *)path, node);
	provcap_store_call(graph, put_path, id_of(container), path, node);
}

/* A folder was renamed, which changes the path of each file that is known to be in it. */
void provcap_path_move_children(struct provcap_graph *graph,
				const struct provcap_container *container,
				const char *from, const char *to)
{
	g_autoptr(GPtrArray) children =
		find_holders(graph, PROVCAP_HOLDS_PATH_BELOW, container, from);
	size_t length = strlen(from);

	for (guint i = 0; i < children->len; i++) {
		struct provcap_graph_node *child = children->pdata[i];
		g_autofree char *path = NULL;

		/* Pass over a file that was deleted, moved away or replaced. */
		if (child->traits & PROVCAP_UNLINKED ||
		    !g_str_has_prefix(child->name, from) ||
		    child->name[length] != '/' ||
		    provcap_path_holder(graph, container, child->name) != child)
			continue;
		path = g_strconcat(to, child->name + length, NULL);
		child->name = provcap_graph_intern(graph, path, strlen(path));
		provcap_path_assign(container, child->name, child);
	}
}
