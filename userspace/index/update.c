// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the journal from where the index ends, gives the records to the builder, and cuts what
 * that puts into stretches. A stretch ends with its segment, when it has filled its memory, and
 * at the end of the journal.
 */
#include "chain.h"
#include "graph/builder.h"
#include "journal/read_ahead.h"
#include "mentions.h"
#include "update.h"

#define STRETCH_SIZE (64 << 20)
#define CHECK_RECORDS 8192

struct warning {
	char *message;
	bool damage;
};

struct update {
	struct provcap_index *index;
	const struct provcap_indexing *indexing;
	struct provcap_journal *journal;
	struct provcap_read_ahead *reader;
	struct provcap_builder
		*builder; /* NULL until there is something to add */
	/*
	 * Those since the last record. They are stored with the next. If none comes, the next
	 * command will meet them again.
	 */
	GArray *warnings;
	bool is_intact; /* no stretch has been thrown away */
	bool is_open; /* @summary is of a stretch that is being built, and not of the last */
	struct provcap_stretch_summary summary;
	struct provcap_mentions mentions;
	u64 placed; /* the last segment whose first moment is known to be stored */
};

static struct provcap_builder *builder_of(struct update *update)
{
	if (!update->builder)
		update->builder = provcap_builder_new(update->index->graph);
	return update->builder;
}

static void note_warning(void *context, const char *message, bool damage)
{
	struct warning warning = { g_strdup(message), damage };

	g_array_append_val(((struct update *)context)->warnings, warning);
}

/* Later commands do not read this part of the journal again, so they are kept in a table. */
static void add_warnings(struct update *update)
{
	for (guint i = 0; i < update->warnings->len; i++) {
		const struct warning *warning =
			&g_array_index(update->warnings, struct warning, i);

		if (warning->damage)
			provcap_builder_add_damage(builder_of(update));
		provcap_store_append(
			update->index->graph, PROVCAP_TABLE_WARNINGS,
			provcap_bytes_at(warning->message,
					 strlen(warning->message)));
		g_free(warning->message);
	}
	g_array_set_size(update->warnings, 0);
}

static bool give_warning(void *context, struct provcap_bytes key,
			 struct provcap_bytes value)
{
	g_autofree char *message =
		g_strndup((const char *)value.data, value.size);

	((struct update *)context)->indexing->warn(message);
	return true;
}

static struct provcap_fingerprint fingerprint(const struct update *update,
					      u64 first, u64 last)
{
	const char *folder = update->index->folder;
	g_autoptr(GArray) numbers = provcap_segment_list(folder, NULL);

	return provcap_journal_fingerprint(folder, numbers, first, last);
}

static u64 random_id(void)
{
	return ((u64)g_random_int() << 32 | g_random_int()) ?: 1;
}

static size_t size_limit(const struct update *update)
{
	return update->indexing->stretch_size ?: STRETCH_SIZE;
}

/*
 * A journal that is followed gives many small stretches. Each new one takes in those before it
 * that are not much larger, so a segment has few, and each entry is copied only a few times.
 * Whoever keeps the index also merges what a segment has when that @is_finished.
 */
static guint merge_with_earlier(struct update *update, bool is_finished)
{
	struct provcap_stretch_summary *summary = &update->summary;
	struct provcap_stack *stack = &update->index->stack;
	guint count = 0;

	if (summary->starts_segment || update->index->home.lock < 0 ||
	    summary->size > size_limit(update) / 2)
		return 0;
	provcap_stack_wait(stack);
	for (; count < stack->stretches->len && !summary->starts_segment;
	     count++) {
		const struct provcap_stretch_summary *earlier =
			&provcap_stack_at(stack,
					  stack->stretches->len - 1 - count)
				 ->summary;

		if (earlier->size + summary->size > size_limit(update) ||
		    (earlier->size > 2 * summary->size &&
		     !(is_finished && update->indexing->home.keeps)))
			break;
		summary->previous = earlier->previous;
		summary->size += earlier->size;
		summary->first_moment = earlier->first_moment;
		summary->first_node = earlier->first_node;
		summary->starts_segment = earlier->starts_segment;
		summary->first_before = earlier->first_before;
		summary->before = earlier->before;
		provcap_times_widen(&summary->edges, earlier->edges);
		provcap_times_widen(&summary->records, earlier->records);
	}
	return count;
}

static bool is_sound(const struct provcap_index *index)
{
	return !index->graph->damaged && !index->stack.failure &&
	       !provcap_stack_is_damaged(&index->stack);
}

static bool end_stretch(struct update *update, bool ends_segment,
			GError **error)
{
	struct provcap_stretch_summary *summary = &update->summary;
	struct provcap_index *index = update->index;
	struct provcap_graph *graph = index->graph;
	struct provcap_new_file file;
	guint merged;

	provcap_builder_flush(update->builder);
	update->is_open = false;
	summary->size = provcap_buffer_size(index->stack.buffer);
	summary->last_moment = graph->moment;
	summary->last_time = graph->time;
	summary->node_count = graph->node_count;
	summary->puts = graph->puts;
	summary->edges = (struct provcap_times){ graph->earliest_edge,
						 graph->latest_edge };
	memcpy(summary->host, graph->host, sizeof(summary->host));
	summary->segment =
		fingerprint(update, summary->end.segment, summary->end.segment);
	merged = merge_with_earlier(update, ends_segment);
	provcap_stack_wait(&index->stack);
	if (!is_sound(index) ||
	    !provcap_home_new_file(&index->home, summary, &file, error))
		return false;
	provcap_stack_write(&index->stack, file, summary, merged);
	return true;
}

/* Two indexes that are built from the same first batch are alike, unless the journal changes. */
static u64 choose_generation(const struct update *update,
			     const struct provcap_journal_position *first)
{
	if (!update->is_intact)
		return random_id();
	return update->summary.generation ?:
		       provcap_bytes_hash(provcap_bytes_of(first->digest));
}

static void begin_stretch(struct update *update,
			  const struct provcap_entry *first)
{
	const struct provcap_journal_position *position =
		provcap_read_ahead_tell(update->reader);
	struct provcap_stretch_summary *summary = &update->summary;
	struct provcap_graph *graph = update->index->graph;

	*summary = (struct provcap_stretch_summary){
		.id = random_id(),
		.previous = summary->id,
		.generation = choose_generation(update, position),
		.first_moment = graph->moment + 1,
		.first_node = graph->node_count + 1,
		.starts_segment = position->segment != summary->end.segment,
		.records = { U64_MAX, 0 },
		.first_before = summary->end.segment,
	};
	update->is_open = update->is_intact = true;
	provcap_mentions_begin(&update->mentions, summary->id);
	graph->earliest_edge = U64_MAX;
	graph->latest_edge = 0;
	if (!summary->starts_segment)
		return;
	summary->before = fingerprint(update, summary->first_before,
				      position->segment - 1);
	/* Segments are numbered from 1, so the earlier ones have been removed. */
	if (!graph->moment && position->segment > 1)
		provcap_builder_add_expiry(builder_of(update));
	provcap_builder_begin_segment(builder_of(update), first);
}

static bool is_full(const struct update *update)
{
	return provcap_buffer_size(update->index->stack.buffer) +
		       provcap_graph_cached_bytes(update->index->graph) >
	       size_limit(update);
}

u64 provcap_index_segment_start(struct provcap_index *index, u64 segment)
{
	u64 moment = 0;

	provcap_store_copy(index->graph, PROVCAP_TABLE_SEGMENTS,
			   provcap_bytes_of(segment), &moment, sizeof(moment));
	return moment;
}

/* Whether a reader makes up a record of loss before a segment depends on where it began to read. */
static void place_segment(struct update *update,
			  const struct provcap_record *record, u64 segment)
{
	struct provcap_graph *graph = update->index->graph;

	if (segment == update->placed ||
	    record->flags & PROVCAP_RECORD_SYNTHETIC)
		return;
	update->placed = segment;
	if (!provcap_index_segment_start(update->index, segment))
		provcap_store_put(graph, PROVCAP_TABLE_SEGMENTS,
				  provcap_bytes_of(segment),
				  provcap_bytes_of(graph->moment));
}

static bool add_record(struct update *update, const struct provcap_entry *entry,
		       GError **error)
{
	const struct provcap_journal_position *position =
		provcap_read_ahead_tell(update->reader);
	const struct provcap_indexing *indexing = update->indexing;
	struct provcap_stretch_summary *summary = &update->summary;
	u64 time = entry->record->time;

	/* A stretch that is not kept never expires, and so may span segments. */
	bool ends_segment = position->segment != summary->end.segment &&
			    update->index->home.lock >= 0;

	if (update->is_open && (ends_segment || is_full(update)) &&
	    !end_stretch(update, ends_segment, error))
		return false;
	if (!update->is_open)
		begin_stretch(update, entry);
	if (update->warnings->len)
		add_warnings(update);
	provcap_builder_add(builder_of(update), entry,
			    !indexing->select ||
				    indexing->select(indexing->context, entry));
	if (update->index->home.lock >= 0)
		provcap_mentions_add(&update->mentions, update->index->graph,
				     entry->record);
	place_segment(update, entry->record, position->segment);
	summary->end = *position;
	provcap_times_widen(&summary->records,
			    (struct provcap_times){ time, time });
	return true;
}

static void add_records(struct update *update, GError **error)
{
	const struct provcap_entry *entry;

	for (u64 count = 1;
	     (entry = provcap_read_ahead_next(update->reader, error)) &&
	     add_record(update, entry, error);
	     count++) {
		if (count % CHECK_RECORDS)
			continue;
		if (!is_sound(update->index))
			return;
		if (!update->indexing->progress(
			    update->index->folder,
			    provcap_read_ahead_progress(update->reader))) {
			(void)provcap_fail(
				error,
				"interrupted; the next command goes on indexing from here");
			return;
		}
	}
}

/* Go to the record after the last one that is indexed. */
static void resume(struct update *update)
{
	struct provcap_index *index = update->index;
	const struct provcap_stretch_summary *last;

	update->is_intact =
		provcap_chain_load(index, update->indexing->verifies);
	while ((last = provcap_chain_last(index)) &&
	       !provcap_journal_resume(update->journal, &last->end)) {
		provcap_chain_drop_segment(index);
		update->is_intact = false;
	}
	if (last)
		update->summary = *last;
}

/* What is not kept stays in memory. */
static void finish(struct update *update, GError **error)
{
	if (update->is_open && update->index->home.lock >= 0)
		end_stretch(update, false, *error ? NULL : error);
	provcap_stack_wait(&update->index->stack);
	add_warnings(update);
	if (update->builder) {
		provcap_builder_flush(update->builder);
		provcap_builder_free(update->builder);
	}
}

void provcap_index_update(struct provcap_index *index,
			  const struct provcap_indexing *indexing,
			  GError **error)
{
	g_autoptr(GArray) warnings =
		g_array_new(FALSE, FALSE, sizeof(struct warning));
	struct update update = { .index = index,
				 .indexing = indexing,
				 .warnings = warnings };

	update.journal = provcap_journal_open(index->folder, note_warning,
					      &update, error);
	if (!update.journal)
		return;
	resume(&update);
	index->stack.renews = true;
	update.reader = provcap_read_ahead_start(update.journal);
	add_records(&update, error);
	provcap_read_ahead_stop(update.reader);
	finish(&update, error);
	index->stack.renews = false;
	index->end = update.summary.end;
	indexing->progress(index->folder, 1);
	if (!*error && indexing->warn)
		provcap_store_scan(
			index->graph,
			(struct provcap_scan){ .table = PROVCAP_TABLE_WARNINGS,
					       .visit = give_warning,
					       .context = &update });
	if (!*error && !indexing->home.keeps)
		provcap_journal_has_records(update.journal, error);
	provcap_journal_close(update.journal);
}
