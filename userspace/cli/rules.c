// SPDX-License-Identifier: GPL-2.0
/* Loads the rules that the options choose. */
#include "command.h"
#include "detect/shipped.h"
#include "rules.h"
#include "util/paths.h"

struct rule_choice rule_choice;

/* Records have real paths, and the journal may be another host's, so both forms count. */
static void add_secret(struct provcap_ruleset *set, const char *typed)
{
	g_autofree char *plain =
		g_canonicalize_filename(typed, *typed == '*' ? "/" : NULL);
	g_autofree char *real = provcap_path_resolve(plain);
	const char *const forms[] = { plain, real };

	for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
		g_autofree char *path = g_utf8_make_valid(forms[i], -1);
		g_autofree char *within = g_build_filename(path, "*", NULL);

		provcap_ruleset_add_placeholder(set, "Secrets", path);
		provcap_ruleset_add_placeholder(set, "Secrets", within);
	}
}

/* Files that have only exceptions and lists are meant for the shipped rules. */
struct provcap_ruleset *load_rules(enum provcap_level *least_level,
				   GError **error)
{
	struct provcap_ruleset *set;

	if (!provcap_level_parse(rule_choice.level ?: "informational",
				 least_level)) {
		(void)provcap_fail_usage(
			error,
			"unknown level '%s': use informational, low, medium, high or critical",
			rule_choice.level);
		return NULL;
	}
	set = provcap_ruleset_new();
	for (char **path = rule_choice.paths; path && *path; path++) {
		if (!provcap_rule_files_read(&set->files, *path, error)) {
			provcap_ruleset_free(set);
			return NULL;
		}
	}
	for (char **path = rule_choice.secrets; path && *path; path++)
		add_secret(set, *path);
	if (!rule_choice.paths || rule_choice.with_shipped ||
	    (set->files.documents->len && !provcap_ruleset_has_rules(set)))
		provcap_add_shipped_rules(set);
	provcap_add_sensor_rules(set);
	provcap_ruleset_compile(set);
	return set;
}

guint count_chosen_rules(const struct provcap_ruleset *rules)
{
	guint count = 0;

	for (guint i = 0; i < rules->rules->len; i++)
		count += !!strcmp(
			((struct provcap_sigma_rule *)rules->rules->pdata[i])
				->file,
			PROVCAP_SHIPPED_PREFIX "sensor.yml");
	return count;
}

bool warn_of_rules(const struct provcap_ruleset *rules, GError **error)
{
	for (guint i = 0; i < rules->files.problems->len; i++)
		say_line(rules->files.problems->pdata[i]);
	return count_chosen_rules(rules) ||
	       provcap_fail(
		       error,
		       "there is no rule that can be used; in a folder, only *.yml and *.yaml are read");
}
