// SPDX-License-Identifier: GPL-2.0
/* Gives paths to nodes and takes them away, with a cache in front of the store. */
#include "paths.h"
#include "store.h"

/* The scope of the field @path in a @record of @process. */
const char *provcap_path_scope(const struct provcap_graph_node *process,
			       const struct provcap_record *record,
			       const struct provcap_field *path)
{
	char scope[sizeof("/4294967295")];

	if (process->container)
		return process->container->details[PROVCAP_CONTAINER_ID];
	if (!(path->flags & PROVCAP_VALUE_OTHER_ROOT))
		return PROVCAP_HOST_SCOPE;
	snprintf(scope, sizeof(scope), "/%u", record->process.mnt_ns);
	return provcap_graph_intern(process->graph, scope, strlen(scope));
}

/* Equal strings of a graph have one address, and the cache is keyed by that. */
static void *cache_key(struct provcap_graph *graph, const char *scope,
		       const char *path)
{
	g_autofree char *both = NULL;

	if (!*scope)
		return (void *)path;
	both = g_strconcat(scope, "\n", path, NULL);
	return (void *)provcap_graph_intern(graph, both, strlen(both));
}

/* Returns the node that has @path now, as far as the records tell, or NULL. */
struct provcap_graph_node *provcap_path_holder(struct provcap_graph *graph,
					       const char *scope,
					       const char *path)
{
	struct provcap_graph_node *holder = g_hash_table_lookup(
		graph->holders, cache_key(graph, scope, path));
	g_autoptr(GPtrArray) found = NULL;

	if (holder)
		return holder;
	found = provcap_find_nodes(graph, (struct provcap_node_query){
						  .lookup = PROVCAP_HOLDS_PATH,
						  .container = scope,
						  .text = path });
	return found->len ? found->pdata[0] : NULL;
}

/* Most records only repeat a path that their file has, and the cache spares that write. */
void provcap_path_assign(const char *scope, const char *path,
			 struct provcap_graph_node *node)
{
	struct provcap_graph *graph = node->graph;
	void *key = cache_key(graph, scope, path);

	if (g_hash_table_lookup(graph->holders, key) == node)
		return;
	g_hash_table_insert(graph->holders, key, node);
	provcap_store_call(graph, put_path, scope, path, node);
}

/* @node had @path until now. A user can still look it up by that. */
void provcap_path_release(const char *scope, const char *path,
			  struct provcap_graph_node *node)
{
	struct provcap_graph *graph = node->graph;

	provcap_path_assign(scope, path, node);
	g_hash_table_remove(graph->holders, cache_key(graph, scope, path));
	provcap_store_call(graph, remove_path, scope, path);
}

static GArray *find_paths(struct provcap_graph *graph, const char *scope,
			  const char *folder,
			  const struct provcap_graph_node *node)
{
	GArray *paths =
		g_array_new(FALSE, FALSE, sizeof(struct provcap_held_path));

	provcap_store_call(graph, find_paths, scope, folder, node, paths);
	return paths;
}

/* These return a new array of struct provcap_held_path. */
GArray *provcap_paths_of(const char *scope, struct provcap_graph_node *node)
{
	return find_paths(node->graph, scope, NULL, node);
}

GArray *provcap_paths_below(struct provcap_graph *graph, const char *scope,
			    const char *folder)
{
	return find_paths(graph, scope, folder, NULL);
}
