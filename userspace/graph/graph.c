// SPDX-License-Identifier: GPL-2.0
#include "graph.h"

#define VERTEX_WEIGHT (sizeof(struct provcap_vertex) + 128)
#define STRING_WEIGHT 48
#define READING_WEIGHT_MAX (16 << 20)

/* The index is a cache that is thrown away after any crash, so it has no log. */
static const char schema[] =
	"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
	"PRAGMA cache_size = -49152; PRAGMA trusted_schema = OFF;"
	"CREATE TABLE IF NOT EXISTS vertex(number INTEGER PRIMARY KEY, id UNIQUE, kind, name,"
	" born, ended, received, time, container, traits, pid, command, program, first, second);"
	"CREATE INDEX IF NOT EXISTS by_pid ON vertex(pid) WHERE pid > 0;"
	"CREATE INDEX IF NOT EXISTS by_container ON vertex(container) WHERE container NOT NULL;"
	"CREATE INDEX IF NOT EXISTS by_first ON vertex(first, second) WHERE first NOT NULL;"
	"CREATE INDEX IF NOT EXISTS by_second ON vertex(second) WHERE second NOT NULL;"
	"CREATE TABLE IF NOT EXISTS arc(source, sink, began, ended, time, duration, type, data);"
	"CREATE INDEX IF NOT EXISTS by_sink ON arc(sink, began);"
	"CREATE INDEX IF NOT EXISTS by_source ON arc(source, ended);"
	"CREATE TABLE IF NOT EXISTS path(path, container, vertex, moment,"
	" PRIMARY KEY(path, container, vertex)) WITHOUT ROWID;"
	"CREATE TABLE IF NOT EXISTS holder(path, container, vertex,"
	" PRIMARY KEY(container, path)) WITHOUT ROWID;"
	"CREATE TABLE IF NOT EXISTS container(id PRIMARY KEY, name, image, pod, namespace);"
	"CREATE TABLE IF NOT EXISTS program(version PRIMARY KEY, sha256) WITHOUT ROWID;"
	"CREATE TABLE IF NOT EXISTS channel(id PRIMARY KEY, vertex, uses, awaits) WITHOUT ROWID;"
	"CREATE TABLE IF NOT EXISTS gap(cause, began, ended, lost);"
	"CREATE TABLE IF NOT EXISTS warning(message PRIMARY KEY);"
	"CREATE TABLE IF NOT EXISTS state(part PRIMARY KEY, value);";

#define SELECT_VERTEX                                                            \
	"SELECT number, id, kind, name, born, ended, received, time, container," \
	" traits, pid, command, program, first, second FROM vertex "

struct provcap_graph *provcap_graph_open(const char *path)
{
	struct provcap_graph *graph = g_new0(struct provcap_graph, 1);

	graph->db = provcap_db_open(path, schema);
	graph->by_index = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	graph->by_id = g_hash_table_new(g_str_hash, g_str_equal);
	graph->containers = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
						  provcap_container_unref);
	graph->paths = g_hash_table_new(NULL, NULL);
	graph->strings = g_string_chunk_new(1 << 16);
	provcap_db_for_each(row, graph->db, "SELECT max(number) FROM vertex",
			    "")
		graph->vertex_count = provcap_db_number(row, 0);
	return graph;
}

void provcap_graph_close(struct provcap_graph *graph)
{
	if (!graph)
		return;
	provcap_db_close(graph->db);
	g_hash_table_unref(graph->by_id);
	g_hash_table_unref(graph->by_index);
	g_hash_table_unref(graph->containers);
	g_hash_table_unref(graph->paths);
	g_string_chunk_free(graph->strings);
	g_free(graph);
}

void provcap_graph_forget(struct provcap_graph *graph)
{
	g_hash_table_remove_all(graph->by_id);
	g_hash_table_remove_all(graph->by_index);
	g_hash_table_remove_all(graph->containers);
	g_hash_table_remove_all(graph->paths);
	g_string_chunk_clear(graph->strings);
	graph->weight = 0;
}

/* For one who reads through the whole graph, and holds on to none of it. */
void provcap_graph_trim(struct provcap_graph *graph)
{
	if (graph->weight > READING_WEIGHT_MAX)
		provcap_graph_forget(graph);
}

static int compare_vertices(const void *first, const void *second)
{
	const struct provcap_vertex *a = first, *b = second;

	return COMPARE(a->index, b->index);
}

void provcap_graph_store(struct provcap_graph *graph)
{
	g_autoptr(GList) vertices = g_list_sort(
		g_hash_table_get_values(graph->by_index), compare_vertices);

	for (const GList *at = vertices; at; at = at->next) {
		const struct provcap_vertex *vertex = at->data;

		provcap_db_run(
			graph->db,
			"REPLACE INTO vertex VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
			"ltitlllltiltttt", (u64)vertex->index, vertex->id,
			vertex->kind, vertex->name, vertex->born, vertex->ended,
			vertex->received, vertex->time,
			vertex->container ?
				vertex->container->details[PROVCAP_CONTAINER_ID] :
				NULL,
			vertex->traits, (u64)vertex->pid, vertex->command,
			vertex->program, vertex->addresses[0],
			vertex->addresses[1]);
	}
}

/* Equal strings are one pointer. */
const char *provcap_graph_keep(struct provcap_graph *graph, const char *bytes,
			       size_t size)
{
	g_autofree char *string = g_strndup(bytes, size);

	graph->weight += size + STRING_WEIGHT;
	return g_string_chunk_insert_const(graph->strings, string);
}

static const char *keep_column(struct provcap_graph *graph, sqlite3_stmt *row,
			       int column)
{
	const char *text = provcap_db_text(row, column);

	return text ? provcap_graph_keep(graph, text, strlen(text)) : NULL;
}

/* A container is announced again in each segment, and is still the same one. */
const struct provcap_container *
provcap_graph_container(struct provcap_graph *graph, const char *id,
			const struct provcap_container *if_new)
{
	struct provcap_container *container =
		id ? g_hash_table_lookup(graph->containers, id) : NULL;
	char *const *details = if_new ? if_new->details : NULL;

	if (container || !id)
		return container;
	if (details)
		provcap_db_run(
			graph->db,
			"INSERT OR IGNORE INTO container VALUES(?, ?, ?, ?, ?)",
			"ttttt", id, details[PROVCAP_CONTAINER_NAME],
			details[PROVCAP_CONTAINER_IMAGE],
			details[PROVCAP_CONTAINER_POD],
			details[PROVCAP_CONTAINER_NAMESPACE]);
	container = provcap_container_new();
	container->details[PROVCAP_CONTAINER_ID] = g_strdup(id);
	provcap_db_for_each(row, graph->db,
			    "SELECT * FROM container WHERE id = ?", "t", id) {
		for (int i = PROVCAP_CONTAINER_NAME;
		     i < PROVCAP_CONTAINER_DETAILS; i++)
			container->details[i] =
				g_strdup(provcap_db_text(row, i));
	}
	g_hash_table_insert(graph->containers,
			    container->details[PROVCAP_CONTAINER_ID],
			    container);
	return container;
}

static struct provcap_vertex *remember(struct provcap_graph *graph, guint index,
				       const char *id)
{
	size_t size = strlen(id) + 1;
	struct provcap_vertex *vertex = g_malloc0(sizeof(*vertex) + size);

	vertex->graph = graph;
	vertex->index = index;
	vertex->id = memcpy(vertex + 1, id, size);
	vertex->name = "";
	graph->weight += VERTEX_WEIGHT;
	g_hash_table_insert(graph->by_index, GUINT_TO_POINTER(index), vertex);
	g_hash_table_replace(graph->by_id, (void *)vertex->id, vertex);
	return vertex;
}

static struct provcap_vertex *load(struct provcap_graph *graph,
				   sqlite3_stmt *row)
{
	struct provcap_vertex *vertex;

	if (!provcap_db_row(graph->db, row))
		return NULL;
	vertex = g_hash_table_lookup(
		graph->by_index, GUINT_TO_POINTER(provcap_db_number(row, 0)));
	if (vertex)
		return vertex;
	vertex = remember(graph, provcap_db_number(row, 0),
			  provcap_db_text(row, 1) ?: "");
	vertex->kind = provcap_db_number(row, 2);
	vertex->name = keep_column(graph, row, 3) ?: "";
	vertex->born = provcap_db_number(row, 4);
	vertex->ended = provcap_db_number(row, 5);
	vertex->received = provcap_db_number(row, 6);
	vertex->time = provcap_db_number(row, 7);
	vertex->container =
		provcap_graph_container(graph, provcap_db_text(row, 8), NULL);
	vertex->traits = provcap_db_number(row, 9);
	vertex->pid = provcap_db_number(row, 10);
	vertex->command = keep_column(graph, row, 11);
	vertex->program = keep_column(graph, row, 12);
	vertex->addresses[0] = keep_column(graph, row, 13);
	vertex->addresses[1] = keep_column(graph, row, 14);
	if (!vertex->addresses[1])
		vertex->addresses[1] = vertex->addresses[0];
	return vertex;
}

/* Never NULL: if there is no such vertex the database has failed, and one stands in. */
struct provcap_vertex *provcap_graph_vertex(struct provcap_graph *graph,
					    u64 index)
{
	struct provcap_vertex *vertex =
		g_hash_table_lookup(graph->by_index, GUINT_TO_POINTER(index));

	if (vertex)
		return vertex;
	vertex = load(graph, provcap_db_query(graph->db,
					      SELECT_VERTEX "WHERE number = ?",
					      "l", index));
	if (!vertex)
		provcap_db_reject(graph->db);
	return vertex ?: remember(graph, index, "");
}

struct provcap_vertex *provcap_graph_find(struct provcap_graph *graph,
					  const char *id)
{
	struct provcap_vertex *vertex = g_hash_table_lookup(graph->by_id, id);

	if (vertex)
		return vertex;
	return load(graph,
		    provcap_db_query(graph->db, SELECT_VERTEX "WHERE id = ?",
				     "t", id));
}

struct provcap_vertex *provcap_graph_add_vertex(struct provcap_graph *graph,
						const char *id,
						enum provcap_node_kind kind)
{
	struct provcap_vertex *vertex =
		remember(graph, ++graph->vertex_count, id);

	vertex->kind = kind;
	vertex->ended = PROVCAP_NEVER;
	vertex->time = graph->time;
	return vertex;
}

/* Look up what is known only once the graph is whole. */
void provcap_graph_describe(struct provcap_vertex *vertex)
{
	struct provcap_graph *graph = vertex->graph;

	provcap_db_for_each(
		row, graph->db,
		"SELECT (SELECT sha256 FROM program WHERE version = ?),"
		" EXISTS(SELECT 1 FROM arc WHERE sink = ?)",
		"tl", vertex->program, (u64)vertex->index) {
		vertex->sha256 = keep_column(graph, row, 0);
		vertex->changed = provcap_db_number(row, 1);
	}
}

/* Hosts that were made from one image have files with the same identity. */
char *provcap_vertex_id(const struct provcap_vertex *vertex)
{
	return vertex->graph->position ?
		       g_strdup_printf("%s@%d", vertex->id,
				       vertex->graph->position) :
		       g_strdup(vertex->id);
}
