// SPDX-License-Identifier: GPL-2.0
/* The detect command: checks rules, or prints the alerts that they raise on a journal. */
#include <stdlib.h>

#include "cli.h"
#include "journal/cursor.h"
#include "records/escape.h"
#include "rules.h"

#define FORMATS "text|json|ocsf|journal"

static char *format_name, *cursor_path;
static gboolean follow, check, all;
static bool has_alerts;

static bool give(const struct provcap_detection *detection,
		 const GPtrArray *alerts, GError **error)
{
	has_alerts = true;
	if (detection->format == PROVCAP_FORMAT_TEXT) {
		provcap_alerts_print(stdout, alerts);
		return flush_output(error);
	}
	for (guint i = 0; i < alerts->len && !*error; i++) {
		if (detection->format == PROVCAP_FORMAT_JOURNAL) {
			provcap_alert_log(alerts->pdata[i], error);
		} else {
			g_autofree char *line =
				provcap_alert_line(alerts->pdata[i]);

			puts(line);
		}
	}
	return !*error && flush_output(error);
}

static int report_rules(const struct provcap_ruleset *rules)
{
	const GPtrArray *problems = rules->files.problems;
	guint usable = count_chosen_rules(rules);

	for (guint i = 0; i < problems->len; i++) {
		g_autofree char *line = provcap_escape_for_terminal(
			problems->pdata[i], strlen(problems->pdata[i]));

		puts(line);
	}
	printf("%u %s and %u %s can be used, and there %s %u %s.\n", usable,
	       usable == 1 ? "rule" : "rules", rules->filters,
	       rules->filters == 1 ? "filter" : "filters",
	       problems->len == 1 ? "is" : "are", problems->len,
	       problems->len == 1 ? "problem" : "problems");
	return problems->len || !usable ? EXIT_FAILURE : EXIT_SUCCESS;
}

static struct provcap_index *
open_with_progress(const char *folder, const struct provcap_indexing *indexing,
		   GError **error)
{
	struct provcap_indexing own = *indexing;

	return open_index(folder, &own, error);
}

static void detect(struct provcap_detection *detection, GError **error)
{
	g_autofree char *usual_cursor =
		provcap_cursor_default_path(detection->folder, "detect", "");

	detection->cursor_path = cursor_path ?: follow ? usual_cursor : NULL;
	detection->follows = follow;
	detection->keeps_repeats = all;
	detection->index_cache = index_folder;
	detection->open_index = follow ? NULL : open_with_progress;
	if (provcap_detect(detection, error) && !has_alerts &&
	    detection->format == PROVCAP_FORMAT_TEXT)
		say("no alerts");
}

static int run(char **operands, GError **error)
{
	struct provcap_detection detection = { .give = give, .warn = say_line };
	struct provcap_ruleset *rules;
	int status = EXIT_SUCCESS;

	if (!check)
		detection.folder = journal_or_default(operands[0], error);
	if (*error ||
	    !provcap_parse_format(format_name, FORMATS, &detection.format,
				  error) ||
	    !choose_redactor(detection.format == PROVCAP_FORMAT_TEXT ||
				     detection.format == PROVCAP_FORMAT_JOURNAL,
			     &detection.redactor, error))
		return EXIT_USAGE;
	detection.rules = rules = load_rules(&detection.least_level, error);
	if (rules && check)
		status = report_rules(rules);
	else if (rules && warn_of_rules(rules, error))
		detect(&detection, error);
	provcap_ruleset_free(rules);
	return status;
}

static const GOptionEntry options[] = {
	RULE_OPTIONS,
	{ "check", 0, 0, G_OPTION_ARG_NONE, &check,
	  "Only load the rules, and say which cannot be used", NULL },
	FORMAT_OPTION(format_name, FORMATS),
	{ "all", 'a', 0, G_OPTION_ARG_NONE, &all,
	  "Raise an alert for each match, and count no repeats", NULL },
	{ "follow", 0, 0, G_OPTION_ARG_NONE, &follow,
	  "Go on from where the last run stopped, until a signal comes", NULL },
	{ "cursor", 0, 0, G_OPTION_ARG_FILENAME, &cursor_path,
	  "Keep here how far the journal has been examined", "FILE" },
	INDEX_OPTION,
	G_OPTION_ENTRY_NULL,
};

const struct command detect_command = {
	.name = "detect",
	.operands = "[DIR]",
	.summary = "Raise alerts by rules, each with its story",
	.details =
		"Rules are in Sigma's format. Without --rules, the shipped ones are used.\nDIR is " SERVICE_JOURNAL
		" by default.",
	.options = options,
	.masks = true,
	.most_operands = 1,
	.run = run,
};
