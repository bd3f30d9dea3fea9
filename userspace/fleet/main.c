// SPDX-License-Identifier: GPL-2.0
/* The commands of provcap-fleet, which ask the store that a fleet's hosts ship their graphs to. */
#include <stdlib.h>

#include "cli/inquiry.h"
#include "cli/store_options.h"
#include "questions.h"
#include "schema.h"

#define FORMATS "text|json"

static char *format_name;

static struct provcap_collector *reach_store(GError **error)
{
	if (store_options.url)
		return provcap_collector_new(&store_options, error);
	(void)provcap_fail_usage(error, "no store is given: add --store URL");
	return NULL;
}

/* Open the fleet, and let @ask do the rest. */
static int with_fleet(void (*ask)(struct provcap_fleet *fleet, void *context,
				  GError **error),
		      void *context, GError **error)
{
	struct provcap_collector *server = reach_store(error);
	struct provcap_fleet fleet;

	if (!server)
		return EXIT_USAGE;
	if (provcap_fleet_open(&fleet, server, error))
		ask(&fleet, context, error);
	provcap_fleet_close(&fleet);
	provcap_collector_free(server);
	return EXIT_SUCCESS;
}

static int run_create(char **operands, GError **error)
{
	struct provcap_collector *server = reach_store(error);

	for (int i = 0; server && i < PROVCAP_FLEET_TABLES && !*error; i++) {
		GString *answer = provcap_collector_ask(
			server, provcap_fleet_statements[i].create, NULL, NULL,
			error);

		if (answer)
			g_string_free(answer, TRUE);
	}
	provcap_collector_free(server);
	return EXIT_SUCCESS;
}

struct fleet_inquiry {
	struct inquiry inquiry;
	struct provcap_fleet *fleet;
};

static bool check_fetched(struct inquiry *inquiry, GError **error)
{
	const GPtrArray *graphs = inquiry->query.graphs;

	if (provcap_wishes_are_open(
		    &((struct fleet_inquiry *)inquiry)->fleet->wishes))
		return provcap_fail(error, "more has to be fetched");
	for (guint i = 0; i < graphs->len; i++) {
		const struct provcap_graph *graph = graphs->pdata[i];

		if (graph->damaged)
			return provcap_fail(
				error,
				"the store lacks a part of the graph of %s: remove the cursor of its shipper, so that it is sent again",
				graph->host);
	}
	return true;
}

/*
 * A question about a connection is asked of all hosts at once, so only those that have answered
 * one need to be looked at. The first two see to it that it is asked.
 */
static void make_round(struct fleet_inquiry *own, GError **error)
{
	g_autoptr(GPtrArray) graphs = provcap_fleet_graphs(own->fleet);
	g_autoptr(GPtrArray) peers = g_ptr_array_new();

	for (guint i = 0; i < graphs->len; i++) {
		const struct provcap_fleet_host *host =
			own->fleet->hosts->pdata[i];
		struct provcap_graph *graph = graphs->pdata[i];

		graph->redactor = own->inquiry.redactor;
		if (i < 2 || host->store.has_peers)
			g_ptr_array_add(peers, graph);
	}
	own->inquiry.query.graphs = graphs;
	own->inquiry.query.peers = peers;
	answer_inquiry(&own->inquiry, error);
}

static void trace(struct provcap_fleet *fleet, void *context, GError **error)
{
	struct fleet_inquiry *own = context;

	own->fleet = fleet;
	do {
		make_round(own, error);
		if (!*error || !provcap_wishes_are_open(&fleet->wishes))
			return;
		g_clear_error(error);
	} while (provcap_fleet_fetch(fleet, error));
}

static int run_trace(char **operands, GError **error)
{
	struct fleet_inquiry own = { .inquiry.check = check_fetched };

	if (*operands)
		return provcap_fail_usage(
			error, "give either journals or --store, and not both");
	return prepare_inquiry(&own.inquiry, error) ?
		       with_fleet(trace, &own, error) :
		       EXIT_USAGE;
}

static void warn_of_silence(const struct provcap_fleet *fleet)
{
	guint count = 0;

	for (guint i = 0; i < fleet->hosts->len; i++)
		count += provcap_fleet_is_silent(fleet, fleet->hosts->pdata[i]);
	if (count)
		say("warning: %u of %u hosts %s silent, so the answer may be incomplete: see 'provcap-fleet hosts'",
		    count, fleet->hosts->len, count == 1 ? "is" : "are");
}

struct question {
	struct provcap_fleet_output output;
	char *hash;
};

static void list_hosts(struct provcap_fleet *fleet, void *context,
		       GError **error)
{
	provcap_fleet_print_hosts(fleet, &((struct question *)context)->output);
}

static void list_runners(struct provcap_fleet *fleet, void *context,
			 GError **error)
{
	struct question *question = context;

	if (!provcap_fleet_print_runners(fleet, question->hash,
					 &question->output, error))
		return;
	if (!question->output.rows)
		say("none of the %u hosts has run a program with that hash",
		    fleet->hosts->len);
	warn_of_silence(fleet);
}

static void list_rare(struct provcap_fleet *fleet, void *context,
		      GError **error)
{
	struct question *question = context;

	if (!provcap_fleet_print_rare(fleet, &question->output, error))
		return;
	if (!question->output.rows)
		say("no host stands out; a role needs %u hosts to be compared",
		    PROVCAP_ROLE_MIN);
	warn_of_silence(fleet);
}

static int put_question(void (*ask)(struct provcap_fleet *fleet, void *context,
				    GError **error),
			char *hash, GError **error)
{
	struct question question = { .output.out = stdout, .hash = hash };
	enum provcap_format format;

	if (!provcap_parse_format(format_name, FORMATS, &format, error))
		return EXIT_USAGE;
	question.output.as_json = format == PROVCAP_FORMAT_JSON;
	return with_fleet(ask, &question, error);
}

static int run_hosts(char **operands, GError **error)
{
	return put_question(list_hosts, NULL, error);
}

static int run_ran(char **operands, GError **error)
{
	g_autofree char *hash = g_ascii_strdown(
		operands[0] + (g_str_has_prefix(operands[0], "sha256:") ?
				       strlen("sha256:") :
				       0),
		-1);

	if (!g_regex_match_simple("^[[:xdigit:]]{64}$", hash, G_REGEX_RAW, 0))
		return provcap_fail_usage(
			error,
			"'%s' is not a SHA-256 hash, which has 64 hex digits",
			operands[0]);
	return put_question(list_runners, hash, error);
}

static int run_rare(char **operands, GError **error)
{
	return put_question(list_rare, NULL, error);
}

static const GOptionEntry reaching[] = { STORE_OPTIONS, G_OPTION_ENTRY_NULL };
static const GOptionEntry formats[] = { FORMAT_OPTION(format_name, FORMATS),
					G_OPTION_ENTRY_NULL };

static const struct command *const commands[] = {
	&(const struct command){
		.name = "create",
		.summary = "Create the tables, unless they are there",
		.options = reaching,
		.run = run_create },
	&(const struct command){
		.name = "hosts",
		.summary = "List the hosts, and say which are silent",
		.options = reaching,
		.more_options = formats,
		.run = run_hosts },
	&(const struct command){
		.name = "ran",
		.operands = "HASH",
		.summary =
			"List the hosts that have run a program with this SHA-256",
		.options = reaching,
		.more_options = formats,
		.least_operands = 1,
		.most_operands = 1,
		.run = run_ran },
	&(const struct command){
		.name = "rare",
		.summary =
			"List what a host has done that no other of its role has",
		.options = reaching,
		.more_options = formats,
		.run = run_rare },
	&(const struct command){
		.name = "trace",
		.operands = "--backward|--forward TARGET",
		.summary =
			"Trace across all hosts, as 'provcap trace --store' does",
		.options = inquiry_options,
		.more_options = reaching,
		.masks = true,
		.is_question = true,
		.most_operands = G_MAXINT,
		.run = run_trace },
	NULL,
};

static int dispatch(int argc, char **argv, GError **error)
{
	return run_chosen_command(
		"Ask the ClickHouse that a fleet's hosts ship their graphs to.",
		commands, argc, argv, error);
}

int main(int argc, char **argv)
{
	return run_program("provcap-fleet", dispatch, argc, argv);
}
