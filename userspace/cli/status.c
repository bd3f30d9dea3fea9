// SPDX-License-Identifier: GPL-2.0
/* Implements 'provcap status', which shows the module's health. */
#include <stdlib.h>

#include "cli.h"
#include "device/health.h"
#include "device/status.h"

static gboolean json, prometheus, watch;

static bool print(const struct provcap_status *status, GError **error)
{
	if (json)
		provcap_status_print_json(stdout, status);
	else if (prometheus)
		provcap_status_print_prometheus(stdout, status);
	else if (watch)
		provcap_status_print_line(stdout, status);
	else
		provcap_status_print_text(stdout, status);
	return flush_output(error);
}

static int run(char **operands, GError **error)
{
	struct provcap_health *health;
	struct provcap_status status;
	bool more;

	if (json && prometheus)
		return provcap_fail_usage(
			error, "give one of --json and --prometheus");
	if (prometheus && watch)
		return provcap_fail_usage(
			error,
			"--prometheus cannot go with --watch, since a file of metrics may have each only once: run it from a timer");

	health = provcap_health_open(watch, error);
	more = health && provcap_health_ask(health, &status, error);
	while (more && print(&status, error) && watch)
		more = provcap_health_wait(health, &status, error);
	provcap_health_close(health);
	return EXIT_SUCCESS;
}

static const GOptionEntry options[] = {
	{ "json", 0, 0, G_OPTION_ARG_NONE, &json, "Print one JSON object",
	  NULL },
	{ "prometheus", 0, 0, G_OPTION_ARG_NONE, &prometheus,
	  "Print metrics for node_exporter's textfile collector", NULL },
	{ "watch", 'w', 0, G_OPTION_ARG_NONE, &watch,
	  "Print again at each heartbeat and each change", NULL },
	G_OPTION_ENTRY_NULL,
};

const struct command status_command = {
	.name = "status",
	.summary = "Show the health of the module",
	.options = options,
	.run = run,
};
