// SPDX-License-Identifier: GPL-2.0
/* Finds the target of a trace in its graphs, runs the search, and prints the answer. */
#include "common/text.h"
#include "inquiry.h"
#include "masking.h"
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
	*since, *until, *host;
static gboolean all, possible, explain;
static char **excluded;
static int depth = G_MAXINT;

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

/* What has been found for one answer. */
struct findings {
	GPtrArray *homes; /* the graphs in which targets are looked for */
	GPtrArray *folders; /* of those */
	struct provcap_target target;
	struct provcap_target end;
	GHashTable *barred;
};

/* A graph that has failed finds nothing, so its error replaces any that this has caused. */
static bool check(struct inquiry *inquiry, GError **error)
{
	GError *failure = NULL;

	if (!inquiry->check(inquiry, &failure)) {
		g_clear_error(error);
		g_propagate_error(error, failure);
	}
	return !*error;
}

static bool choose_homes(const struct inquiry *inquiry,
			 struct findings *findings, GError **error)
{
	const GPtrArray *graphs = inquiry->query.graphs;

	for (guint i = 0; i < graphs->len; i++) {
		struct provcap_graph *graph = graphs->pdata[i];

		if (host && strcmp(host, graph->host) != 0)
			continue;
		g_ptr_array_add(findings->homes, graph);
		g_ptr_array_add(findings->folders,
				inquiry->folders ? inquiry->folders[i] : NULL);
	}
	return findings->homes->len ||
	       provcap_fail(error, "none of the hosts is called '%s'", host);
}

static bool find_targets(struct inquiry *inquiry, struct findings *findings,
			 GError **error)
{
	const GPtrArray *graphs = inquiry->query.graphs;

	if (!choose_homes(inquiry, findings, error))
		return false;
	if (provcap_target_find(&findings->target, findings->homes,
				(char **)findings->folders->pdata,
				backward_target ?: forward_target, error) &&
	    end_target)
		provcap_target_find(&findings->end, graphs, inquiry->folders,
				    end_target, error);
	for (char **each = excluded; each && *each && !*error; each++) {
		struct provcap_target target;

		provcap_target_find(&target, graphs, inquiry->folders, *each,
				    error);
		for (guint i = 0; i < target.taken->len; i++)
			g_hash_table_add(findings->barred,
					 target.taken->pdata[i]);
		provcap_target_clear(&target);
	}
	return check(inquiry, error);
}

static void search(struct inquiry *inquiry, const struct findings *findings,
		   GError **error)
{
	struct provcap_trace_query query = inquiry->query;
	struct provcap_story *story = NULL;
	struct provcap_trace *trace;

	query.excluded = findings->barred;
	query.targets = findings->target.taken;
	query.ends = findings->end.taken;
	trace = provcap_trace_run(&query);
	if (trace->too_large && !shows_story(inquiry->format))
		(void)provcap_fail(
			error,
			"the trace is too large to hold (over %u nodes): " PROVCAP_NARROWING_ADVICE,
			query.most_steps);
	if (check(inquiry, error) && (shows_story(inquiry->format) ||
				      inquiry->format == PROVCAP_FORMAT_JSON))
		story = provcap_story_tell(trace, explain);
	if (check(inquiry, error)) {
		list_candidates(backward_target ?: forward_target,
				&findings->target);
		list_candidates(end_target, &findings->end);
		print(trace, story, inquiry->format, error);
	}
	provcap_story_free(story);
	provcap_trace_free(trace);
}

void answer_inquiry(struct inquiry *inquiry, GError **error)
{
	g_autoptr(GPtrArray) homes = g_ptr_array_new(),
			     folders = g_ptr_array_new();
	g_autoptr(GHashTable) barred = g_hash_table_new(NULL, NULL);
	struct findings findings = { .homes = homes,
				     .folders = folders,
				     .barred = barred };

	if (find_targets(inquiry, &findings, error))
		search(inquiry, &findings, error);
	provcap_target_clear(&findings.target);
	provcap_target_clear(&findings.end);
}

bool prepare_inquiry(struct inquiry *inquiry, GError **error)
{
	struct provcap_trace_query *query = &inquiry->query;

	if (!backward_target == !forward_target)
		return provcap_fail_usage(
			error,
			"give one of --backward TARGET and --forward TARGET");
	if (depth < 1)
		return provcap_fail_usage(error, "--depth must be at least 1");
	if (!provcap_parse_format(format_name, FORMATS, &inquiry->format,
				  error) ||
	    !provcap_parse_window(since, until, &query->since, &query->until,
				  error) ||
	    !choose_redactor(inquiry->format != PROVCAP_FORMAT_JSON,
			     &inquiry->redactor, error))
		return false;
	if (explain && (!shows_story(inquiry->format) ||
			inquiry->format != PROVCAP_FORMAT_TEXT))
		return provcap_fail_usage(
			error,
			"--explain explains the story as text, so it cannot go with --possible, --all, --to or another format");
	query->backward = backward_target;
	query->depth = depth == G_MAXINT ? 0 : depth;
	query->most_steps = NODES_MAX;
	if (shows_story(inquiry->format)) {
		query->most_steps = NODES_BESIDE_STORY;
		query->most_edges = EDGES_BESIDE_STORY;
	}
	return true;
}

const GOptionEntry inquiry_options[] = {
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
	{ "host", 0, 0, G_OPTION_ARG_FILENAME, &host,
	  "Among several hosts, look for TARGET on this one", "NAME" },
	G_OPTION_ENTRY_NULL,
};
