// SPDX-License-Identifier: GPL-2.0
/* Records, end to end: into a journal and its graph, and out as traces. */
#include "fuzz.h"
#include "export/prov.h"
#include "index/index.h"
#include "journal/writer.h"
#include "render/cards.h"
#include "render/render.h"

#define TARGETS 6

static void write_journal(const char *folder, const uint8_t *bytes, size_t size)
{
	struct provcap_writer *writer = provcap_writer_open(
		folder, &(struct provcap_origin){ .load_id = 1 }, SIZE_MAX,
		NULL);
	struct provcap_record *record;

	for (size_t offset = 0; (record = next_record(bytes, size, &offset));
	     g_free(record))
		provcap_writer_keep(writer, record);
	g_assert_true(provcap_writer_end_segment(writer, NULL));
	provcap_writer_close(writer);
}

static void print_view(struct provcap_view *view)
{
	provcap_view_print_tree(nowhere(), view);
	provcap_view_print_dot(nowhere(), view);
	provcap_view_print_cards(nowhere(), view);
	provcap_view_free(view);
}

/*
 * A story is held to a closure that is known. Without one it must keep within it by itself, so
 * that is what this checks.
 */
static void check_unguided_story(const struct provcap_trace *closure)
{
	struct provcap_trace_query query = closure->query;
	struct provcap_story *story;
	struct provcap_trace *start;

	query.most_steps = 1;
	start = provcap_trace_run(&query);
	story = provcap_story_tell(start, false);
	for (guint i = 0; i < story->trace->steps->len; i++) {
		const struct provcap_step *step = story->trace->steps->pdata[i];

		g_assert_true(
			g_hash_table_contains(closure->step_of, step->node));
	}
	provcap_story_free(story);
	provcap_trace_free(start);
}

static void trace_from(struct provcap_graph_node *node, bool backward)
{
	struct provcap_trace_query query = {
		.graphs = &(GPtrArray){ (void **)&node->graph, 1 },
		.targets = &(GPtrArray){ (void **)&node, 1 },
		.backward = backward,
		.until = U64_MAX,
		.most_steps = 1000,
	};
	struct provcap_trace *trace = provcap_trace_run(&query);
	struct provcap_story *story =
		provcap_story_tell(trace, node->number % 2);

	if (!trace->too_large)
		check_unguided_story(trace);
	provcap_trace_print_json(nowhere(), trace, story);
	print_view(provcap_view_new(trace, false));
	print_view(provcap_view_of_story(story));
	provcap_story_free(story);
	provcap_trace_free(trace);
}

static void ignore(const char *message)
{
}

static bool go_on(const char *folder, double share)
{
	return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	const struct provcap_indexing indexing = { .warn = ignore,
						   .progress = go_on };
	const char *folder = empty_folder();
	g_autoptr(GError) error = NULL;
	struct provcap_index *index;

	write_journal(folder, bytes, size);
	index = provcap_index_open(folder, &indexing, &error);
	if (!index)
		return 0;
	for (guint i = 1; i <= MIN(index->graph->node_count, TARGETS); i++)
		trace_from(provcap_graph_node(index->graph, i),
			   (i + size / 8) % 2);
	provcap_graph_print_prov(nowhere(), index->graph, &error);
	provcap_index_close(index);
	return 0;
}
