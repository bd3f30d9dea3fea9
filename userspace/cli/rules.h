/* SPDX-License-Identifier: GPL-2.0 */
/* Declares the options that choose the rules, for "provcap detect" and "provcap-ship --alerts". */
#ifndef PROVCAP_CLI_RULES_H
#define PROVCAP_CLI_RULES_H

#include "detect/detector.h"

struct rule_choice {
	char **paths;
	gboolean with_shipped;
	char **secrets;
	char *level;
};

extern struct rule_choice rule_choice;

/* clang-format off */
#define RULE_OPTIONS \
	{ "rules", 'r', 0, G_OPTION_ARG_FILENAME_ARRAY, &rule_choice.paths, \
	  "Use the rules and exceptions in this file or folder", "PATH" }, \
	{ "shipped", 0, 0, G_OPTION_ARG_NONE, &rule_choice.with_shipped, \
	  "Use the shipped rules as well as those", NULL }, \
	{ "secret", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &rule_choice.secrets, \
	  "Count this file or folder among the secrets", "PATH" }, \
	{ "level", 0, 0, G_OPTION_ARG_FILENAME, &rule_choice.level, \
	  "Leave out alerts below low, medium, high or critical", "LEVEL" }
/* clang-format on */

/* Returns the rules that the options choose, or NULL. Their problems have not been told yet. */
struct provcap_ruleset *load_rules(enum provcap_level *least_level,
				   GError **error);
/* Say each problem, and fail if only the sensor's own rules are left. */
bool warn_of_rules(const struct provcap_ruleset *rules, GError **error);
/* How many of the usable rules are from the user's files, or shipped and not about the sensor. */
guint count_chosen_rules(const struct provcap_ruleset *rules);

#endif
