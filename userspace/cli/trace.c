// SPDX-License-Identifier: GPL-2.0
/* The trace command: opens the journals, finds the target, and prints the answer. */
#include <stdlib.h>

#include "cli.h"
#include "common/text.h"
#include "records/escape.h"
#include "render/render.h"
#include "render/words.h"
#include "trace/target.h"
#include "util/units.h"

#define FORMATS "text|json|dot|svg|html"
#define NODES_MAX 500000
/* A story only says how much else is possible, and it is not worth waiting long for that. */
#define NODES_BESIDE_STORY 20000
#define EDGES_BESIDE_STORY 500000

static char *format_name, *backward_target, *forward_target, *end_target,
	*since, *until;
static gboolean all, possible, explain;
static char **excluded;
static int depth = G_MAXINT;

struct inquiry {
	enum provcap_format format;
	struct provcap_trace_query query;
	struct provcap_redactor *redactor;
	struct provcap_indexing indexing;
	char **folders;
	GPtrArray *indexes;
	GPtrArray *graphs;
	struct provcap_target target;
	struct provcap_target end;
};

static bool open_journals(struct inquiry *inquiry, char **folders,
			  GError **error)
{
	g_autoptr(GHashTable) seen =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (int i = 0; folders[i]; i++) {
		struct provcap_index *index;

		if (!g_hash_table_add(seen, realpath(folders[i], NULL) ?:
						    g_strdup(folders[i])))
			return provcap_fail_usage(
				error, "the journal %s is given twice",
				folders[i]);
		index = open_index(folders[i], &inquiry->indexing, error);
		if (!index)
			return false;
		index->graph->position = folders[1] ? i + 1 : 0;
		index->graph->redactor = inquiry->redactor;
		g_ptr_array_add(inquiry->indexes, index);
		g_ptr_array_add(inquiry->graphs, index->graph);
	}
	return true;
}

/* A failed index finds nothing, so its error replaces any that finding nothing has caused. */
static bool check_indexes(struct inquiry *inquiry, GError **error)
{
	for (guint i = 0; i < inquiry->indexes->len; i++) {
		GError *failure = NULL;

		if (!provcap_index_check(inquiry->indexes->pdata[i],
					 &failure)) {
			g_clear_error(error);
			g_propagate_error(error, failure);
		}
	}
	return !*error;
}

static void print_candidate(const char *verb,
			    const struct provcap_graph_node *node)
{
	g_autofree char *label = provcap_node_label(node, 0);
	g_autofree char *id = provcap_graph_node_id(node);
	char time[PROVCAP_TIME_MAX];

	provcap_text_time(time, node->time);
	fprintf(stderr, "  %-6s id:%s  %s%s, first seen %.19sZ\n", verb, id,
		label, node->traits & PROVCAP_UNLINKED ? " (deleted)" : "",
		time);
}

static void list_candidates(const char *text,
			    const struct provcap_target *target)
{
	if (!text || !target->others->len)
		return;
	say("'%s' names several things; give the id: of another to trace that",
	    text);
	print_candidate("taken", target->taken->pdata[0]);
	for (guint i = 0; i < target->others->len; i++)
		print_candidate("other", target->others->pdata[i]);
	if (target->more)
		fputs("  and more, which 'provcap export' shows\n", stderr);
}

/* --to asks for every path between two things, likely or not. */
static bool shows_story(enum provcap_format format)
{
	return format != PROVCAP_FORMAT_JSON && !possible && !all &&
	       !end_target;
}

static void print(const struct provcap_trace *trace,
		  const struct provcap_story *story, enum provcap_format format,
		  GError **error)
{
	struct provcap_view *view;
	g_autofree char *svg = NULL;

	if (format == PROVCAP_FORMAT_JSON) {
		provcap_trace_print_json(stdout, trace, story);
		return;
	}
	view = shows_story(format) ? provcap_view_of_story(story) :
				     provcap_view_new(trace, all);
	if (format == PROVCAP_FORMAT_TEXT)
		provcap_view_print_tree(stdout, view);
	else if (format == PROVCAP_FORMAT_DOT)
		provcap_view_print_dot(stdout, view);
	else if (format == PROVCAP_FORMAT_HTML)
		provcap_view_print_html(stdout, view, error);
	else
		svg = provcap_view_draw(view, true, error);
	fputs(svg ?: "", stdout);
	provcap_view_free(view);
}

static void exclude(struct inquiry *inquiry, const char *text,
		    GHashTable *nodes, GError **error)
{
	struct provcap_target target;

	provcap_target_find(&target, inquiry->graphs, inquiry->folders, text,
			    error);
	for (guint i = 0; i < target.taken->len; i++)
		g_hash_table_add(nodes, target.taken->pdata[i]);
	provcap_target_clear(&target);
}

static void answer(struct inquiry *inquiry, GError **error)
{
	const char *text = backward_target ?: forward_target;
	struct provcap_trace_query *query = &inquiry->query;
	g_autoptr(GHashTable) barred = g_hash_table_new(NULL, NULL);
	struct provcap_story *story = NULL;
	struct provcap_trace *trace;

	if (provcap_target_find(&inquiry->target, inquiry->graphs,
				inquiry->folders, text, error) &&
	    end_target)
		provcap_target_find(&inquiry->end, inquiry->graphs,
				    inquiry->folders, end_target, error);
	for (char **each = excluded; each && *each && !*error; each++)
		exclude(inquiry, *each, barred, error);
	if (!check_indexes(inquiry, error))
		return;
	query->excluded = barred;
	list_candidates(text, &inquiry->target);
	list_candidates(end_target, &inquiry->end);
	query->graphs = inquiry->graphs;
	query->targets = inquiry->target.taken;
	query->ends = inquiry->end.taken;
	trace = provcap_trace_run(query);
	if (trace->too_large && !shows_story(inquiry->format))
		(void)provcap_fail(
			error,
			"the trace is too large to hold (over %u nodes): " PROVCAP_NARROWING_ADVICE,
			query->most_steps);
	else if (shows_story(inquiry->format) ||
		 inquiry->format == PROVCAP_FORMAT_JSON)
		story = provcap_story_tell(trace, explain);
	if (check_indexes(inquiry, error))
		print(trace, story, inquiry->format, error);
	provcap_story_free(story);
	provcap_trace_free(trace);
}

static void inquire(struct inquiry inquiry, char **folders, GError **error)
{
	inquiry.indexes = g_ptr_array_new_with_free_func(
		(GDestroyNotify)provcap_index_close);
	inquiry.graphs = g_ptr_array_new();
	inquiry.folders = folders;
	if (open_journals(&inquiry, folders, error))
		answer(&inquiry, error);
	provcap_target_clear(&inquiry.target);
	provcap_target_clear(&inquiry.end);
	g_ptr_array_unref(inquiry.graphs);
	g_ptr_array_unref(inquiry.indexes);
}

static int run(char **folders, GError **error)
{
	struct inquiry inquiry = {
		.query = { .backward = backward_target,
			   .depth = depth == G_MAXINT ? 0 : depth },
		.indexing.warn = say_line,
	};
	char *only[] = { NULL, NULL };

	if (!backward_target == !forward_target)
		return provcap_fail_usage(
			error,
			"give one of --backward TARGET and --forward TARGET");
	if (depth < 1)
		return provcap_fail_usage(error, "--depth must be at least 1");
	if (!provcap_parse_format(format_name, FORMATS, &inquiry.format,
				  error) ||
	    !provcap_parse_window(since, until, &inquiry.query.since,
				  &inquiry.query.until, error))
		return EXIT_USAGE;
	only[0] = (char *)journal_or_default(folders[0], error);
	if (!only[0] || !choose_redactor(inquiry.format != PROVCAP_FORMAT_JSON,
					 &inquiry.redactor, error))
		return EXIT_USAGE;
	if (!folders[0])
		folders = only;
	if (explain && (!shows_story(inquiry.format) ||
			inquiry.format != PROVCAP_FORMAT_TEXT))
		return provcap_fail_usage(
			error,
			"--explain explains the story as text, so it cannot go with --possible, --all, --to or another format");
	inquiry.query.most_steps = NODES_MAX;
	if (shows_story(inquiry.format)) {
		inquiry.query.most_steps = NODES_BESIDE_STORY;
		inquiry.query.most_edges = EDGES_BESIDE_STORY;
	}
	inquire(inquiry, folders, error);
	if (g_error_matches(*error, PROVCAP_ERROR, PROVCAP_ERROR_BAD_INDEX)) {
		g_clear_error(error);
		inquiry.indexing.verifies = true;
		inquire(inquiry, folders, error);
	}
	return EXIT_SUCCESS;
}

static const GOptionEntry options[] = {
	{ "backward", 0, 0, G_OPTION_ARG_FILENAME, &backward_target,
	  "Show where TARGET came from", "TARGET" },
	{ "forward", 0, 0, G_OPTION_ARG_FILENAME, &forward_target,
	  "Show where TARGET went", "TARGET" },
	{ "to", 0, 0, G_OPTION_ARG_FILENAME, &end_target,
	  "Show only the paths between it and this", "TARGET" },
	{ "since", 0, 0, G_OPTION_ARG_FILENAME, &since,
	  "Follow nothing before this, such as 2026-01-31T14:05Z or 15m",
	  "TIME" },
	{ "until", 0, 0, G_OPTION_ARG_FILENAME, &until,
	  "Follow nothing after this", "TIME" },
	{ "depth", 0, 0, G_OPTION_ARG_INT, &depth,
	  "Follow at most so many edges in a row", "N" },
	FORMAT_OPTION(format_name, FORMATS),
	{ "exclude", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &excluded,
	  "Do not go through this", "TARGET" },
	{ "explain", 0, 0, G_OPTION_ARG_NONE, &explain,
	  "Say why each edge is in the story, or out of it", NULL },
	{ "possible", 'p', 0, G_OPTION_ARG_NONE, &possible,
	  "Show all that is possible, and not only the story", NULL },
	{ "all", 'a', 0, G_OPTION_ARG_NONE, &all,
	  "Show all that is possible, and fold nothing", NULL },
	INDEX_OPTION,
	G_OPTION_ENTRY_NULL,
};

const struct command trace_command = {
	.name = "trace",
	.operands = "[DIR...] --backward|--forward TARGET",
	.summary = "Show where something came from, or where it went",
	.details =
		"TARGET is a path, pid:N, ip:ADDR[:PORT], ip:CIDR, dns:NAME, session:N, user:NAME,\n"
		"sha256:HASH, container:NAME[:PATH] or id:NODE. Text and pictures mask secrets.\n"
		"The journals of several hosts are joined at their connections.",
	.options = options,
	.masks = true,
	.most_operands = G_MAXINT,
	.run = run,
};
