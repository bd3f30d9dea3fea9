// SPDX-License-Identifier: GPL-2.0
/* Parses the options of provcap-ship and starts shipping. */
#include <stdlib.h>

#include "alert_shipper.h"
#include "cli/command.h"
#include "cli/filters.h"
#include "cli/masking.h"
#include "cli/rules.h"
#include "graph_shipper.h"
#include "journal/cursor.h"
#include "util/units.h"

#define FORMATS "json|ocsf|graph"
#define PROTOCOLS "lines|splunk|bulk|otlp"
#define ONCE_GIVE_UP_SECONDS 60

static struct provcap_collector_options collector = { .warn = say };
static char *format_name, *cursor_path, *give_up, *role, *protocol_name;
static gboolean once, alerts;

static bool choose_protocol(struct provcap_shipment *shipment, GError **error)
{
	bool is_graph = shipment->format == PROVCAP_FORMAT_GRAPH;
	bool has_filters = memcmp(&selectors, &(struct provcap_selectors){ 0 },
				  sizeof(selectors));

	shipment->protocol = collector.protocol =
		provcap_protocol_named(protocol_name);
	if (!shipment->protocol)
		return provcap_fail_usage(
			error, "unknown protocol '%s': use one of " PROTOCOLS,
			protocol_name);
	if (alerts && (is_graph || has_filters))
		return provcap_fail_usage(
			error,
			"--alerts goes with no filter, and not with --format graph: --level and exceptions choose among alerts");
	if (!alerts && (rule_choice.paths || rule_choice.with_shipped ||
			rule_choice.secrets || rule_choice.level))
		return provcap_fail_usage(
			error, "the options for rules go only with --alerts");
	if (is_graph && (protocol_name || has_filters))
		return provcap_fail_usage(
			error,
			"a graph is shipped whole, and only to ClickHouse, so --format graph takes no filter or --protocol");
	return !shipment->protocol->needs_record ||
	       shipment->format == PROVCAP_FORMAT_JSON ||
	       provcap_fail_usage(
		       error,
		       "--protocol %s has names of its own for the fields, and goes only with --format json",
		       protocol_name);
}

static void ship_alerts(const struct provcap_shipment *shipment, GError **error)
{
	struct provcap_detection detection = { .warn = say_line };
	struct provcap_ruleset *rules =
		load_rules(&detection.least_level, error);

	detection.rules = rules;
	if (rules && warn_of_rules(rules, error))
		provcap_ship_alerts(shipment, &detection, error);
	provcap_ruleset_free(rules);
}

static void ship(struct provcap_shipment *shipment, GError **error)
{
	if (alerts) {
		ship_alerts(shipment, error);
		return;
	}
	if (shipment->format == PROVCAP_FORMAT_GRAPH) {
		provcap_ship_graph(shipment, role, error);
		return;
	}
	shipment->selection = provcap_selection_new(&selectors, error);
	if (!shipment->selection)
		return;
	shipment->selection->keeps_losses = true;
	provcap_ship(shipment, error);
}

static int run(char **operands, GError **error)
{
	struct provcap_shipment shipment = { .folder = operands[0],
					     .once = once,
					     .warn = warn_of_journal };
	g_autofree char *default_path = NULL;

	if (!collector.url)
		return provcap_fail_usage(error,
					  "no collector given: add --url URL");
	collector.give_up_seconds = once ? ONCE_GIVE_UP_SECONDS : 0;
	if (!provcap_parse_format(format_name, FORMATS, &shipment.format,
				  error) ||
	    !choose_protocol(&shipment, error) ||
	    !provcap_parse_duration(give_up, &collector.give_up_seconds,
				    error) ||
	    !choose_redactor(false, &shipment.redactor, error))
		return EXIT_USAGE;
	default_path = provcap_cursor_default_path(
		operands[0], collector.url,
		alerts					? "\nalerts" :
		shipment.format == PROVCAP_FORMAT_GRAPH ? "\ngraph" :
							  "");
	shipment.cursor_path = cursor_path ?: default_path;
	shipment.collector = provcap_collector_new(&collector, error);
	if (shipment.collector)
		ship(&shipment, error);
	provcap_collector_free(shipment.collector);
	return EXIT_SUCCESS;
}

static const GOptionEntry options[] = {
	{ "url", 'u', 0, G_OPTION_ARG_FILENAME, &collector.url, "Where to post",
	  "URL" },
	FORMAT_OPTION(format_name, FORMATS),
	{ "protocol", 0, 0, G_OPTION_ARG_FILENAME, &protocol_name,
	  "What the collector speaks: " PROTOCOLS, "NAME" },
	{ "once", 0, 0, G_OPTION_ARG_NONE, &once, "Leave when caught up",
	  NULL },
	{ "alerts", 0, 0, G_OPTION_ARG_NONE, &alerts,
	  "Post only the alerts that 'provcap detect' would raise", NULL },
	RULE_OPTIONS,
	{ "token-file", 0, 0, G_OPTION_ARG_FILENAME, &collector.token_path,
	  "Send the bearer token that this holds", "FILE" },
	{ "basic-auth-file", 0, 0, G_OPTION_ARG_FILENAME, &collector.basic_path,
	  "Log in with the USER:PASSWORD that this holds", "FILE" },
	{ "header-file", 0, 0, G_OPTION_ARG_FILENAME, &collector.headers_path,
	  "Send the headers that this holds, one on each line", "FILE" },
	{ "role", 0, 0, G_OPTION_ARG_FILENAME, &role,
	  "With --format graph, the hosts that this one is compared with",
	  "NAME" },
	{ "ca", 0, 0, G_OPTION_ARG_FILENAME, &collector.ca_path,
	  "Trust only the certificates in this PEM file", "FILE" },
	{ "insecure", 0, 0, G_OPTION_ARG_NONE, &collector.insecure,
	  "Do not verify the collector's certificate", NULL },
	{ "compress", 'z', 0, G_OPTION_ARG_NONE, &collector.compress,
	  "Compress each post with gzip", NULL },
	{ "cursor", 0, 0, G_OPTION_ARG_FILENAME, &cursor_path,
	  "Keep here how far the collector has acknowledged", "FILE" },
	{ "give-up", 0, 0, G_OPTION_ARG_FILENAME, &give_up,
	  "Stop after failing for so long (default: never, or 60s with --once)",
	  "DURATION" },
	G_OPTION_ENTRY_NULL,
};

static int dispatch(int argc, char **argv, GError **error)
{
	static const struct command command = {
		.operands = "DIR --url URL",
		.summary =
			"Follow a journal, and post its records, its alerts or its graph",
		.options = options,
		.more_options = selection_options,
		.masks = true,
		.least_operands = 1,
		.most_operands = 1,
		.run = run,
	};

	return run_command(&command, "provcap-ship", argc, argv, error);
}

int main(int argc, char **argv)
{
	return run_program("provcap-ship", dispatch, argc, argv);
}
