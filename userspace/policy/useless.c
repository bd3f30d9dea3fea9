// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the rules of a policy that can never match, or that another rule overrides.
 * They get warnings and not errors, because the policy may be meant for another
 * machine, and because a name really may contain any character.
 */
#include "common/rules.h"
#include "useless.h"
#include "util/paths.h"

struct review {
	/* The paths of the rules that can override others. */
	GHashTable *always_included;
	GHashTable *excluded;
	GHashTable *excluded_cgroups;
	bool disabled[PROVCAP_EVENT_LIMIT];
};

static char *text_of(const struct provcap_rule *rule)
{
	return g_strndup(provcap_rule_text(rule), rule->size);
}

static void note(struct review *review, const struct provcap_rule *rule)
{
	if (rule->kind == PROVCAP_RULE_ALWAYS_INCLUDE_PATH)
		g_hash_table_add(review->always_included, text_of(rule));
	else if (rule->kind == PROVCAP_RULE_EXCLUDE_PATH)
		g_hash_table_add(review->excluded, text_of(rule));
	else if (rule->kind == PROVCAP_RULE_EXCLUDE_CGROUP)
		g_hash_table_add(review->excluded_cgroups, text_of(rule));
	else if (rule->kind == PROVCAP_RULE_DISABLE)
		review->disabled[rule->subject] = true;
}

/* Whether @path, or a folder above it, is among @prefixes. */
static bool is_covered(GHashTable *prefixes, const char *path)
{
	g_autofree char *prefix = g_strdup(path);

	if (!g_hash_table_size(prefixes))
		return false;
	for (char *slash; (slash = strrchr(prefix, '/')); *slash = '\0') {
		if (g_hash_table_contains(prefixes, prefix))
			return true;
	}
	return g_hash_table_contains(prefixes, "/");
}

static const char *spelling_fault(const char *text)
{
	if (strpbrk(text, "*?[{"))
		return "there are no wildcards, so this matches only that very name";
	if (strstr(text, "/$") || strstr(text, "/~"))
		return "variables and ~ are not expanded, so this matches only that very name";
	if (g_ascii_isspace(text[strlen(text) - 1]))
		return "it ends with a space, which is taken as part of the name";
	if (strstr(text, " /") || strstr(text, ",/") || strstr(text, ":/"))
		return "this is taken as one path: write several as a list, such as [/a, /b]";
	return NULL;
}

static char *path_fault(const struct review *review,
			const struct provcap_rule *rule, const char *path)
{
	g_autofree char *real = provcap_path_resolve(path);
	bool always = is_covered(review->always_included, path);

	if (strcmp(real, path) != 0)
		return g_strdup_printf(
			"on this machine %s leads to %s, and only real paths match",
			path, real);
	if (spelling_fault(path) && !g_file_test(path, G_FILE_TEST_EXISTS))
		return g_strdup(spelling_fault(path));
	if (rule->kind == PROVCAP_RULE_EXCLUDE_PATH && always)
		return g_strdup(
			"it hides nothing, because always_include_path_prefixes overrides it");
	if (rule->kind != PROVCAP_RULE_INCLUDE_ONLY)
		return NULL;
	if (review->disabled[rule->subject])
		return g_strdup(
			"it keeps nothing, because that event is disabled");
	if (!always && is_covered(review->excluded, path))
		return g_strdup(
			"it keeps nothing, because exclude_path_prefixes overrides it");
	return NULL;
}

static char *fault_of(const struct review *review,
		      const struct provcap_rule *rule)
{
	g_autofree char *text = text_of(rule);

	switch (rule->kind) {
	case PROVCAP_RULE_ALWAYS_INCLUDE_PATH:
	case PROVCAP_RULE_EXCLUDE_PATH:
	case PROVCAP_RULE_INCLUDE_ONLY:
		return path_fault(review, rule, text);
	case PROVCAP_RULE_INCLUDE_CGROUP:
		if (g_hash_table_contains(review->excluded_cgroups, text))
			return g_strdup(
				"it keeps nothing, because that cgroup is also excluded");
		return g_strdup(spelling_fault(text));
	case PROVCAP_RULE_EXCLUDE_CGROUP:
		return g_strdup(spelling_fault(text));
	case PROVCAP_RULE_EXCLUDE_COMM:
		return g_strdup(
			*text == '/' ?
				"a command name is only the last part of the program's path" :
				spelling_fault(text));
	default:
		return NULL;
	}
}

static GHashTable *new_set(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void provcap_policy_find_useless(const char *name, GBytes *rules,
				 GPtrArray *warnings)
{
	struct review review = { new_set(), new_set(), new_set(), { false } };
	const struct provcap_rule *rule;
	size_t size;
	const void *start = g_bytes_get_data(rules, &size);

	provcap_for_each_rule(rule, start, size)
		note(&review, rule);
	provcap_for_each_rule(rule, start, size) {
		g_autofree char *fault = fault_of(&review, rule);
		char text[256];

		if (!fault)
			continue;
		provcap_rule_print(text, sizeof(text), rule);
		g_ptr_array_add(warnings, g_strdup_printf("%s: %s: %s", name,
							  text, fault));
	}
	g_hash_table_unref(review.always_included);
	g_hash_table_unref(review.excluded);
	g_hash_table_unref(review.excluded_cgroups);
}
