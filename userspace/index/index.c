// SPDX-License-Identifier: GPL-2.0
#include "graph/builder.h"
#include "index.h"
#include "journal/fingerprint.h"
#include "journal/journal.h"

/* Raise the number with any change to the tables, or to what goes into them. */
#define MAKER "1 " PROVCAP_VERSION
#define STATE "(sssttayay)"
#define STATE_FORMAT "(&s&s&stt^&ay@ay)"

/* The graph is stored, and leaves memory, at this weight. */
#define WEIGHT_MAX (64 << 20)
#define PROGRESS_RECORDS 8192

struct update {
	const char *folder;
	const struct provcap_indexing *indexing;
	struct provcap_index *index;
	struct provcap_journal *journal;
	struct provcap_builder *builder; /* NULL until a record is added */
};

static struct provcap_builder *builder_of(struct update *update)
{
	struct provcap_graph *graph = update->index->graph;

	if (!update->builder) {
		provcap_db_run(graph->db, "BEGIN", "");
		update->builder = provcap_builder_resume(graph);
	}
	return update->builder;
}

/* Whoever next uses the index is told too. */
static void keep_warning(void *context, const char *message, bool damage)
{
	struct update *update = context;

	if (damage)
		provcap_builder_add_damage(builder_of(update));
	provcap_db_run(update->index->graph->db,
		       "INSERT OR IGNORE INTO warning VALUES(?)", "t", message);
}

static void save(struct update *update)
{
	const struct provcap_journal_position *place =
		provcap_journal_tell(update->journal);
	struct provcap_graph *graph = update->index->graph;
	struct provcap_fingerprint earlier =
		provcap_journal_fingerprint(update->folder, place->segment - 1);
	struct provcap_fingerprint whole =
		provcap_journal_fingerprint(update->folder, place->segment);

	if (!update->builder)
		return;
	provcap_builder_suspend(g_steal_pointer(&update->builder));
	provcap_db_run(
		graph->db, "REPLACE INTO state VALUES('index', ?)", "v",
		g_variant_new(STATE_FORMAT, MAKER, earlier.text, whole.text,
			      whole.last_size, graph->time, graph->host,
			      g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE,
							place, sizeof(*place),
							1)));
	provcap_db_run(graph->db, "COMMIT", "");
}

/* The segment in which the index ends may have grown. Nothing else may differ. */
static bool resume_at(struct update *update, GVariant *state)
{
	struct provcap_fingerprint earlier_now, whole_now;
	struct provcap_graph *graph = update->index->graph;
	const char *maker, *earlier, *whole, *host;
	g_autoptr(GVariant) bytes = NULL;
	struct provcap_journal_position place;
	u64 size;

	g_variant_get(state, STATE_FORMAT, &maker, &earlier, &whole, &size,
		      &graph->time, &host, &bytes);
	if (strcmp(maker, MAKER) != 0 ||
	    g_variant_get_size(bytes) != sizeof(place))
		return false;
	g_variant_store(bytes, &place);
	g_strlcpy(graph->host, host, sizeof(graph->host));
	earlier_now =
		provcap_journal_fingerprint(update->folder, place.segment - 1);
	whole_now = provcap_journal_fingerprint(update->folder, place.segment);
	return !strcmp(earlier, earlier_now.text) &&
	       (whole_now.last_size > size || !strcmp(whole, whole_now.text)) &&
	       provcap_journal_resume(update->journal, &place);
}

static void open_graph(struct update *update)
{
	struct provcap_index *index = update->index;
	bool resumed = false;

	index->graph = provcap_graph_open(index->file.path);
	provcap_db_for_each(row, index->graph->db,
			    "SELECT value FROM state WHERE part = 'index'",
			    "") {
		g_autoptr(GVariant) state = provcap_db_variant(row, 0, STATE);

		resumed = resume_at(update, state);
	}
	if (resumed || index->file.fd < 0)
		return;
	provcap_graph_close(index->graph);
	provcap_index_file_empty(&index->file);
	index->graph = provcap_graph_open(index->file.path);
}

static void add_records(struct update *update, GError **error)
{
	const struct provcap_indexing *indexing = update->indexing;
	struct provcap_graph *graph = update->index->graph;
	const struct provcap_entry *entry;
	size_t resumed_weight = 0;

	for (u64 count = 1;
	     (entry = provcap_journal_next(update->journal, error)); count++) {
		if (!update->builder) {
			builder_of(update);
			resumed_weight = graph->weight;
		}
		provcap_builder_add(update->builder, entry,
				    !indexing->select ||
					    indexing->select(indexing->context,
							     entry));
		memcpy(graph->host, entry->origin->host, sizeof(graph->host));
		if (graph->weight > resumed_weight + WEIGHT_MAX)
			save(update);
		if (count % PROGRESS_RECORDS)
			continue;
		if (!provcap_db_check(graph->db, NULL))
			return;
		if (!indexing->progress(
			    update->folder,
			    provcap_journal_progress(update->journal))) {
			(void)provcap_fail(
				error,
				"interrupted; the next command goes on indexing from here");
			return;
		}
	}
}

static bool bring_up_to_date(struct update *update, GError **error)
{
	const struct provcap_indexing *indexing = update->indexing;
	struct provcap_index *index = update->index;
	g_autoptr(GError) failure = NULL;

	update->journal = provcap_journal_open(update->folder, keep_warning,
					       update, error);
	if (!update->journal ||
	    !provcap_index_file_open(&index->file, update->folder,
				     indexing->cache, !indexing->select, error))
		return false;
	open_graph(update);
	add_records(update, &failure);
	save(update);
	indexing->progress(update->folder, 1);
	if (!provcap_index_check(index, error))
		return false;
	provcap_index_file_approve(&index->file);
	if (failure) {
		g_propagate_error(error, g_steal_pointer(&failure));
		return false;
	}
	provcap_db_for_each(row, index->graph->db,
			    "SELECT * FROM warning ORDER BY rowid", "")
		indexing->warn(provcap_db_text(row, 0) ?: "");
	return provcap_journal_has_records(update->journal, error);
}

struct provcap_index *
provcap_index_open(const char *folder, const struct provcap_indexing *indexing,
		   GError **error)
{
	struct update update = { .folder = folder,
				 .indexing = indexing,
				 .index = g_new0(struct provcap_index, 1) };

	update.index->file.fd = -1;
	if (!bring_up_to_date(&update, error))
		g_clear_pointer(&update.index, provcap_index_close);
	provcap_journal_close(update.journal);
	return update.index;
}

/* Whether all that was asked of the graph was answered. If not, the index goes. */
bool provcap_index_check(struct provcap_index *index, GError **error)
{
	if (provcap_db_check(index->graph->db, error))
		return true;
	provcap_index_file_empty(&index->file);
	return false;
}

void provcap_index_close(struct provcap_index *index)
{
	if (!index)
		return;
	provcap_graph_close(index->graph);
	provcap_index_file_close(&index->file);
	g_free(index);
}
