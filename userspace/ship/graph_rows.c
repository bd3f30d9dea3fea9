// SPDX-License-Identifier: GPL-2.0
/* Goes through each table of a stretch that a trace can ask for. */
#include "fleet/habits.h"
#include "fleet/rows.h"
#include "graph/commands.h"
#include "graph/hashes.h"
#include "graph/nodes.h"
#include "graph_rows.h"

#define POST_SIZE (8 << 20)

struct writing {
	const struct provcap_graph_posting *posting;
	struct provcap_graph *graph;
	u64 moment; /* the version of every row */
	GString *rows[PROVCAP_FLEET_TABLES];
	GHashTable *habits; /* the start of the row of each that it has */
};

/* This empties @rows. */
bool provcap_post_rows(struct provcap_collector *collector,
		       enum provcap_fleet_table table, GString *rows,
		       GError **error)
{
	if (!rows->len)
		return true;
	provcap_collector_set_query(collector,
				    provcap_fleet_statements[table].insert);
	if (provcap_collector_post(collector, rows->str, rows->len, error) !=
	    PROVCAP_DELIVERED)
		return false;
	g_string_truncate(rows, 0);
	return true;
}

static void add_node(struct writing *writing, guint number,
		     struct provcap_bytes value)
{
	GString *rows = writing->rows[PROVCAP_FLEET_NODES];
	struct provcap_graph_node node = { .number = number };
	g_autofree char *id = NULL;
	const char *container;

	writing->graph->damaged |=
		!provcap_node_unpack(&node, &container, value);
	if (node.command && writing->graph->redactor) {
		node.command =
			provcap_command_mask(writing->graph, node.command);
		value = provcap_node_pack(writing->graph, &node, container);
	}
	id = provcap_node_key_text(&node.key);
	provcap_row_number(rows, writing->posting->generation, sizeof(u64));
	provcap_row_number(rows, number, sizeof(u32));
	provcap_row_number(rows, writing->moment, sizeof(u64));
	provcap_row_bytes(rows, value);
	provcap_row_text(rows, id);
	provcap_row_text(rows, provcap_node_kind_name(node.key.identity.kind));
	provcap_row_text(rows, node.name);
	provcap_row_text(rows, node.command);
	provcap_row_text(rows, node.user);
	provcap_row_text(rows, container);
	provcap_row_number(rows, node.time, sizeof(u64));
}

static void add_habit(struct writing *writing,
		      const struct provcap_stored_edge *stored)
{
	GString *rows = writing->rows[PROVCAP_FLEET_HABITS];
	struct provcap_habit habit;
	size_t start = rows->len;

	if (!provcap_habit_of(writing->graph, stored, &habit))
		return;
	provcap_row_text(rows, habit.program);
	provcap_row_text(rows, habit.action);
	provcap_row_text(rows, habit.object);
	if (!g_hash_table_add(writing->habits,
			      g_bytes_new(rows->str + start,
					  rows->len - start))) {
		g_string_truncate(rows, start);
		return;
	}
	provcap_row_number(rows, writing->posting->generation, sizeof(u64));
	provcap_row_number(rows, stored->edge.time, sizeof(u64));
}

static void add_program(struct writing *writing, guint number,
			struct provcap_bytes hash)
{
	const struct provcap_graph_node *file =
		provcap_graph_node(writing->graph, number);
	g_autofree char *id = provcap_node_key_text(&file->key);
	GString *rows = writing->rows[PROVCAP_FLEET_PROGRAMS];

	provcap_row_bytes(rows, hash);
	provcap_row_number(rows, writing->posting->generation, sizeof(u64));
	provcap_row_text(rows, file->name);
	provcap_row_text(rows, id);
	provcap_row_number(rows, writing->moment, sizeof(u64));
}

static void add_of_node(struct writing *writing, enum provcap_table table,
			guint number, const struct provcap_table_cursor *entry)
{
	GString *rows = writing->rows[PROVCAP_FLEET_EDGES];
	struct provcap_stored_edge stored = { .put = U64_MAX };
	bool is_edge = table == PROVCAP_TABLE_EDGES_INTO ||
		       table == PROVCAP_TABLE_EDGES_OUT_OF;

	if (is_edge && !provcap_stored_edge_unpack(&stored, table, entry->key,
						   entry->value))
		writing->graph->damaged = true;
	if (writing->graph->damaged || stored.put < writing->posting->shipped)
		return;
	provcap_row_number(rows, writing->posting->generation, sizeof(u64));
	provcap_row_number(rows, number, sizeof(u32));
	provcap_row_number(rows, table, sizeof(u8));
	provcap_row_bytes(rows, entry->key);
	provcap_row_number(rows, writing->moment, sizeof(u64));
	provcap_row_bytes(rows, entry->value);
	/* Only the first of an edge's two rows says it plainly. */
	if (table != PROVCAP_TABLE_EDGES_INTO || stored.edge.restated ||
	    stored.edge.inferred == PROVCAP_REPEATED_READ)
		stored = (struct provcap_stored_edge){ 0 };
	provcap_row_number(rows, stored.from, sizeof(u32));
	provcap_row_number(rows, stored.to, sizeof(u32));
	provcap_row_text(
		rows, stored.to ? provcap_edge_type_name(&stored.edge) : NULL);
	provcap_row_number(rows, stored.edge.time, sizeof(u64));
	add_habit(writing, &stored);
	if (table == PROVCAP_TABLE_HASHES)
		add_program(writing, number, entry->value);
}

static void add_entry(struct writing *writing, enum provcap_table table,
		      const struct provcap_table_cursor *entry)
{
	struct provcap_unpacker in = provcap_unpacker(entry->key);
	GString *rows = writing->rows[PROVCAP_FLEET_ENTRIES];
	bool is_whole;

	if (table == PROVCAP_TABLE_NODES) {
		add_node(writing, provcap_unpack_number(&in), entry->value);
	} else if (provcap_tables[table].by_node) {
		add_of_node(writing, table, provcap_unpack_number(&in), entry);
	} else {
		provcap_row_number(rows, table, sizeof(u8));
		provcap_row_bytes(rows, provcap_fleet_head(table, entry->key,
							   &is_whole));
		provcap_row_number(rows, writing->posting->generation,
				   sizeof(u64));
		provcap_row_bytes(rows, entry->key);
		provcap_row_number(rows, writing->moment, sizeof(u64));
		provcap_row_bytes(rows, entry->value);
	}
}

/* Nothing is posted once the index has shown damage. */
static bool post_all(struct writing *writing, GError **error)
{
	if (!provcap_index_check(writing->posting->index, error))
		return false;
	for (int table = 0; table < PROVCAP_FLEET_TABLES; table++) {
		if (!provcap_post_rows(writing->posting->collector, table,
				       writing->rows[table], error))
			return false;
	}
	return true;
}

static bool is_full(const struct writing *writing)
{
	size_t size = 0;

	for (int table = 0; table < PROVCAP_FLEET_TABLES; table++)
		size += writing->rows[table]->len;
	return size >= POST_SIZE;
}

static bool add_table(struct writing *writing, struct provcap_stretch *stretch,
		      enum provcap_table table, GError **error)
{
	struct provcap_table_cursor *entry;
	bool posted = true;

	/* A key of ARGUMENTS is a hash of a command line with its secrets. */
	if (provcap_tables[table].is_local ||
	    (table == PROVCAP_TABLE_ARGUMENTS && writing->graph->redactor))
		return true;
	entry = provcap_stretch_seek(stretch, table, PROVCAP_NO_BYTES);
	if (!entry)
		return true;
	do {
		add_entry(writing, table, entry);
		provcap_graph_trim(writing->graph);
		posted = !is_full(writing) || post_all(writing, error);
	} while (posted && entry->advance(entry));
	entry->close(entry);
	return posted;
}

bool provcap_post_stretch(const struct provcap_graph_posting *posting,
			  struct provcap_stretch *stretch, GError **error)
{
	g_autoptr(GHashTable) habits =
		g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
				      (GDestroyNotify)g_bytes_unref, NULL);
	struct writing writing = { .posting = posting,
				   .graph = posting->index->graph,
				   .moment = stretch->summary.last_moment,
				   .habits = habits };
	bool posted = true;

	for (int table = 0; table < PROVCAP_FLEET_TABLES; table++)
		writing.rows[table] = g_string_new(NULL);
	for (int table = 0; table < PROVCAP_TABLES && posted; table++)
		posted = add_table(&writing, stretch, table, error);
	posted = posted && post_all(&writing, error);
	for (int table = 0; table < PROVCAP_FLEET_TABLES; table++)
		g_string_free(writing.rows[table], TRUE);
	return posted;
}
