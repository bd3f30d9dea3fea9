// SPDX-License-Identifier: GPL-2.0
/*
 * Finding files by name. Each container has its own /etc/passwd. One table has the
 * last vertex to have had each path, and another all that ever had it.
 */
#include "graph.h"

static const char *id_of(const struct provcap_container *container)
{
	return container ? container->details[PROVCAP_CONTAINER_ID] : "";
}

struct provcap_vertex *
provcap_graph_at_path(struct provcap_graph *graph,
		      const struct provcap_container *container,
		      const char *path)
{
	struct provcap_vertex *vertex = NULL;

	provcap_db_for_each(
		row, graph->db,
		"SELECT vertex FROM holder WHERE container = ? AND path = ?",
		"tt", id_of(container), path)
		vertex = provcap_graph_vertex(graph, provcap_db_number(row, 0));
	return vertex;
}

/* Most records only repeat a path, so the last of the host's is remembered. */
void provcap_graph_add_path(const struct provcap_container *container,
			    const char *path, struct provcap_vertex *vertex)
{
	struct provcap_graph *graph = vertex->graph;

	if (!container && g_hash_table_lookup(graph->paths, path) == vertex)
		return;
	if (!container)
		g_hash_table_insert(graph->paths, (void *)path, vertex);
	provcap_db_run(graph->db, "REPLACE INTO holder VALUES(?, ?, ?)", "ttl",
		       path, id_of(container), (u64)vertex->index);
	provcap_db_run(graph->db, "REPLACE INTO path VALUES(?, ?, ?, ?)",
		       "ttll", path, id_of(container), (u64)vertex->index,
		       graph->moment);
}

/* A directory was renamed, and so was everything that is known to be in it. */
void provcap_graph_move_children(struct provcap_graph *graph,
				 const struct provcap_container *container,
				 const char *from, const char *to)
{
	g_autoptr(GPtrArray) children = g_ptr_array_new();

	/* The character after a slash is a zero. */
	provcap_db_for_each(
		row, graph->db,
		"SELECT vertex, path FROM holder WHERE container = ?1"
		" AND path > ?2 || '/' AND path < ?2 || '0'",
		"tt", id_of(container), from) {
		struct provcap_vertex *child =
			provcap_graph_vertex(graph, provcap_db_number(row, 0));

		if (!g_strcmp0(child->name, provcap_db_text(row, 1)) &&
		    !(child->traits & PROVCAP_UNLINKED))
			g_ptr_array_add(children, child);
	}
	for (guint i = 0; i < children->len; i++) {
		struct provcap_vertex *child = children->pdata[i];
		g_autofree char *path =
			g_strconcat(to, child->name + strlen(from), NULL);

		child->name = provcap_graph_keep(graph, path, strlen(path));
		provcap_graph_add_path(container, child->name, child);
	}
}
