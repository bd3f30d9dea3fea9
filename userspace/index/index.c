// SPDX-License-Identifier: GPL-2.0
/* Opens the index of a journal, checks that it still fits, and adds the new records. */
#include "graph/builder.h"
#include "index.h"
#include "journal/fingerprint.h"
#include "journal/journal.h"
#include "util/variant.h"

/* Raise the number with any change to the tables, or to what goes into them. */
#define INDEX_VERSION "8 " PROVCAP_VERSION
#define STATE "(ssstttuayay)"
#define STATE_FORMAT "(&s&s&stttu^&ay@ay)"

/* The graph's cache is written to the database when it reaches this size. */
#define CACHE_MAX (64 << 20)
#define PROGRESS_RECORDS 8192

static const char schema[] =
	"CREATE TABLE IF NOT EXISTS warning(message PRIMARY KEY);"
	"CREATE TABLE IF NOT EXISTS state(part PRIMARY KEY, value);";

struct update {
	const char *folder;
	const struct provcap_indexing *indexing;
	struct provcap_index *index;
	struct provcap_journal *journal;
	struct provcap_builder
		*builder; /* NULL until there is something to add */
};

/* Call this before writing. If other commands are reading the file, go on in a copy. */
static void make_writable(struct provcap_index *index)
{
	GError *failure = NULL;

	if (!provcap_db_check(index->db, NULL) ||
	    !provcap_index_file_is_shared(&index->file))
		return;
	if (provcap_index_file_replace(&index->file, true, &failure))
		provcap_db_reopen(index->db, index->file.path);
	else
		provcap_db_fail(index->db, failure);
}

/* An index that is up to date is only read, so the builder is made on first use. */
static struct provcap_builder *builder_of(struct update *update)
{
	struct provcap_db *db = update->index->db;

	if (update->builder)
		return update->builder;
	make_writable(update->index);
	provcap_db_run(db, "BEGIN", "");
	update->builder = provcap_builder_new(update->index->graph);
	provcap_db_for_each(
		row, db, "SELECT value FROM state WHERE part = 'builder'", "") {
		g_autoptr(GVariant) state =
			provcap_db_variant(row, 0, PROVCAP_BUILDER_STATE);

		provcap_builder_restore(update->builder, state);
	}
	return update->builder;
}

/* Later commands do not read this part of the journal again, so warnings are stored. */
static void keep_warning(void *context, const char *message, bool damage)
{
	struct update *update = context;

	make_writable(update->index);
	if (damage)
		provcap_builder_add_damage(builder_of(update));
	provcap_db_run(update->index->db,
		       "INSERT OR IGNORE INTO warning VALUES(?)", "t", message);
}

/* Store all that is needed to go on from here, and to tell whether the journal changes. */
static void commit(struct update *update)
{
	const struct provcap_journal_position *position =
		provcap_journal_tell(update->journal);
	const struct provcap_graph *graph = update->index->graph;
	struct provcap_db *db = update->index->db;
	struct provcap_fingerprint earlier = provcap_journal_fingerprint(
		update->folder, position->segment - 1);
	struct provcap_fingerprint whole =
		provcap_journal_fingerprint(update->folder, position->segment);

	provcap_builder_flush(update->builder);
	provcap_db_run(db, "REPLACE INTO state VALUES('builder', ?)", "v",
		       provcap_builder_save(update->builder));
	provcap_db_run(db, "REPLACE INTO state VALUES('index', ?)", "v",
		       g_variant_new(STATE_FORMAT, INDEX_VERSION, earlier.text,
				     whole.text, whole.last_size, graph->moment,
				     graph->time, graph->node_count,
				     graph->host,
				     provcap_variant_of(*position)));
	provcap_db_run(db, "COMMIT", "");
	g_clear_pointer(&update->builder, provcap_builder_free);
}

/*
 * Go to the record after the last one that is indexed. Returns false if the journal has
 * changed in any other way than by growing.
 */
static bool resume_at(struct update *update, GVariant *state)
{
	struct provcap_fingerprint earlier_now, whole_now;
	struct provcap_graph *graph = update->index->graph;
	const char *version, *earlier, *whole, *host;
	struct provcap_journal_position position;
	g_autoptr(GVariant) bytes = NULL;
	u64 size;

	g_variant_get(state, STATE_FORMAT, &version, &earlier, &whole, &size,
		      &graph->moment, &graph->time, &graph->node_count, &host,
		      &bytes);
	if (strcmp(version, INDEX_VERSION) != 0 ||
	    !provcap_variant_copy(bytes, position))
		return false;
	g_strlcpy(graph->host, host, sizeof(graph->host));
	earlier_now = provcap_journal_fingerprint(update->folder,
						  position.segment - 1);
	whole_now =
		provcap_journal_fingerprint(update->folder, position.segment);
	return !strcmp(earlier, earlier_now.text) &&
	       (whole_now.last_size > size || !strcmp(whole, whole_now.text)) &&
	       provcap_journal_resume(update->journal, &position);
}

static void open_database(struct provcap_index *index)
{
	index->db = provcap_db_open(index->file.path);
	provcap_db_run_script(index->db, schema);
	provcap_sqlite_store_init(&index->store, index->db);
	index->graph = provcap_graph_new(&index->store.store);
}

static void close_database(struct provcap_index *index)
{
	g_clear_pointer(&index->graph, provcap_graph_free);
	g_clear_pointer(&index->db, provcap_db_close);
}

/* Use the graph that the file has if it still fits the journal, or else start anew. */
static bool open_graph(struct update *update, GError **error)
{
	struct provcap_index *index = update->index;
	g_autoptr(GVariant) state = NULL;

	open_database(index);
	provcap_db_for_each(row, index->db,
			    "SELECT value FROM state WHERE part = 'index'", "")
		state = state ?: provcap_db_variant(row, 0, STATE);
	if ((state && resume_at(update, state)) || index->file.fd < 0)
		return true;
	close_database(index);
	if (!provcap_index_file_start_anew(&index->file, error))
		return false;
	open_database(index);
	return true;
}

static void add_records(struct update *update, GError **error)
{
	const struct provcap_indexing *indexing = update->indexing;
	struct provcap_graph *graph = update->index->graph;
	const struct provcap_entry *entry;

	for (u64 count = 1;
	     (entry = provcap_journal_next(update->journal, error)); count++) {
		/* Segments are numbered from 1, so the earlier ones have been removed. */
		if (!graph->moment &&
		    provcap_journal_tell(update->journal)->segment > 1)
			provcap_builder_add_expiry(builder_of(update));
		provcap_builder_add(builder_of(update), entry,
				    !indexing->select ||
					    indexing->select(indexing->context,
							     entry));
		if (graph->cached_bytes > CACHE_MAX)
			provcap_graph_write_back(graph);
		if (count % PROGRESS_RECORDS)
			continue;
		if (!provcap_db_check(update->index->db, NULL))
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
				     indexing->cache, !indexing->select,
				     indexing->warn, error) ||
	    !open_graph(update, error))
		return false;
	add_records(update, &failure);
	if (update->builder)
		commit(update);
	indexing->progress(update->folder, 1);
	if (!provcap_index_check(index, error))
		return false;
	provcap_index_file_mark_clean(&index->file);
	if (failure) {
		g_propagate_error(error, g_steal_pointer(&failure));
		return false;
	}
	provcap_db_for_each(row, index->db,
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

/*
 * Whether every lookup in the graph so far has succeeded. If not, what they found cannot
 * be trusted, and the index is discarded so that the next command builds it again.
 */
bool provcap_index_check(struct provcap_index *index, GError **error)
{
	if (index->graph->damaged)
		provcap_db_mark_corrupt(index->db);
	if (provcap_db_check(index->db, error))
		return true;
	provcap_index_file_discard(&index->file);
	return false;
}

void provcap_index_close(struct provcap_index *index)
{
	if (!index)
		return;
	close_database(index);
	provcap_index_file_close(&index->file);
	g_free(index);
}
