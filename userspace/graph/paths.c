// SPDX-License-Identifier: GPL-2.0
/* Gives paths to nodes and takes them away, with a cache in front of the store. */
#include "cache.h"
#include "moves.h"
#include "own_paths.h"
#include "path_history.h"
#include "paths.h"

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
	char *both, *end;

	if (!*scope)
		return (void *)path;
	both = (char *)provcap_graph_scratch(graph,
					     strlen(scope) + strlen(path) + 2);
	end = stpcpy(stpcpy(stpcpy(both, scope), "\n"), path);
	return (void *)provcap_graph_intern(graph, both, end - both);
}

/* Returns the node that has @path now, as far as the records tell, or NULL. */
struct provcap_graph_node *provcap_path_holder(struct provcap_graph *graph,
					       const char *scope,
					       const char *path)
{
	struct provcap_graph_node *holder = g_hash_table_lookup(
		graph->holders, cache_key(graph, scope, path));
	guint number;

	if (holder)
		return provcap_follow_moves(holder);
	number = provcap_path_latest_holder(graph, scope, path);
	return number ? provcap_graph_surviving_node(graph, number) : NULL;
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
	provcap_path_change_put(graph, scope, path, node->number, true);
	provcap_own_paths_change(node, scope, path, true);
}

/* @node had @path until now. A user can still look it up by that. */
void provcap_path_release(const char *scope, const char *path,
			  struct provcap_graph_node *node)
{
	struct provcap_graph *graph = node->graph;

	g_hash_table_remove(graph->holders, cache_key(graph, scope, path));
	provcap_path_change_put(graph, scope, path, node->number, false);
	provcap_own_paths_change(node, scope, path, false);
}

static int compare_paths(const void *first, const void *second)
{
	const struct provcap_held_path *a = first, *b = second;

	return strcmp(a->path, b->path);
}

GArray *provcap_paths_of(const char *scope, struct provcap_graph_node *node)
{
	g_autoptr(GPtrArray) given = provcap_own_paths(node, scope);
	GArray *paths =
		g_array_new(FALSE, FALSE, sizeof(struct provcap_held_path));

	for (guint i = 0; i < given->len; i++) {
		struct provcap_held_path held = { given->pdata[i], node };

		if (provcap_path_holder(node->graph, scope, held.path) == node)
			g_array_append_val(paths, held);
	}
	g_array_sort(paths, compare_paths);
	return paths;
}

/* Returns NULL if paths have been taken or lost below @folder more than @most times. */
GArray *provcap_paths_below(struct provcap_graph *graph, const char *scope,
			    const char *folder, guint most)
{
	g_autoptr(GArray) changes = provcap_paths_held_now(
		graph, (struct provcap_path_query){ PROVCAP_PATH_BELOW, folder,
						    scope, most });
	GArray *paths;

	if (!changes)
		return NULL;
	paths = g_array_new(FALSE, FALSE, sizeof(struct provcap_held_path));
	for (guint i = 0; i < changes->len; i++) {
		const struct provcap_path_change *change =
			&g_array_index(changes, struct provcap_path_change, i);
		struct provcap_held_path held = {
			change->path,
			provcap_graph_surviving_node(graph, change->number),
		};

		if (held.node)
			g_array_append_val(paths, held);
	}
	g_array_sort(paths, compare_paths);
	return paths;
}
