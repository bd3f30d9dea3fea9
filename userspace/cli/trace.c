// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cli.h"
#include "format/trace.h"
#include "graph/build.h"
#include "graph/target.h"
#include "journal/journal.h"

static char *format_name, *backward_target, *forward_target;
static gboolean all;

static void add_damage(void *builder, const char *message, bool damage)
{
	say("%s", message);
	if (damage)
		provcap_builder_add_damage(builder);
}

static bool load(struct provcap_graph *graph, const char *folder,
		 GError **error)
{
	struct provcap_builder *builder = provcap_builder_new(graph);
	struct provcap_journal *journal =
		provcap_journal_open(folder, add_damage, builder, error);
	const struct provcap_entry *entry;

	while (journal && (entry = provcap_journal_next(journal, error)))
		provcap_builder_add(builder, entry);
	if (!*error)
		provcap_journal_has_records(journal, error);
	provcap_journal_close(journal);
	provcap_builder_free(builder);
	return !*error;
}

static void answer(const struct provcap_graph *graph,
		   enum provcap_format format, GError **error)
{
	g_autoptr(GPtrArray) targets = provcap_target_find(
		graph, backward_target ?: forward_target, error);
	struct provcap_trace *trace;

	if (!targets)
		return;
	trace = provcap_trace_run(graph, targets, backward_target);
	if (format == PROVCAP_FORMAT_JSON)
		provcap_trace_print_json(stdout, trace);
	else
		provcap_trace_print_tree(stdout, trace, all);
	provcap_trace_free(trace);
}

static int run(char **operands, GError **error)
{
	enum provcap_format format;
	struct provcap_graph *graph;

	if (!backward_target == !forward_target)
		return provcap_fail_usage(
			error,
			"give one of --backward TARGET and --forward TARGET");
	if (!provcap_parse_format(format_name, "text|json", &format, error))
		return EXIT_USAGE;

	graph = provcap_graph_new();
	if (load(graph, operands[0], error))
		answer(graph, format, error);
	provcap_graph_free(graph);
	return EXIT_SUCCESS;
}

static const GOptionEntry options[] = {
	{ "backward", 0, 0, G_OPTION_ARG_FILENAME, &backward_target,
	  "Show where TARGET came from", "TARGET" },
	{ "forward", 0, 0, G_OPTION_ARG_FILENAME, &forward_target,
	  "Show where TARGET went", "TARGET" },
	FORMAT_OPTION(format_name, "text|json"),
	{ "all", 'a', 0, G_OPTION_ARG_NONE, &all,
	  "Leave nothing out of the text form", NULL },
	G_OPTION_ENTRY_NULL,
};

const struct command trace_command = {
	.name = "trace",
	.operands = "DIR --backward|--forward TARGET",
	.summary = "Show where something came from, or where it went",
	.details =
		"TARGET is a path, pid:N, ip:ADDR[:PORT], container:NAME[:PATH] or id:NODE.",
	.options = options,
	.least_operands = 1,
	.most_operands = 1,
	.run = run,
};
