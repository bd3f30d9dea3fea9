// SPDX-License-Identifier: GPL-2.0
/* Reads the title, level and log source of a rule, and has its detection compiled. */
#include "detection.h"
#include "rule.h"

static const char *const levels[] = { "informational", "low", "medium", "high",
				      "critical" };

const char *provcap_level_name(enum provcap_level level)
{
	return levels[level];
}

bool provcap_level_parse(const char *name, enum provcap_level *level)
{
	for (*level = 0; *level < PROVCAP_LEVELS; (*level)++) {
		if (!g_ascii_strcasecmp(name, levels[*level]))
			return true;
	}
	return false;
}

u32 provcap_read_logsource(const struct provcap_yaml_node *document,
			   GError **error)
{
	const struct provcap_yaml_node *node =
		provcap_yaml_get(document, "logsource");
	const char *product = provcap_yaml_text(node, "product");
	const char *category = provcap_yaml_text(node, "category");
	const char *service = provcap_yaml_text(node, "service");
	u32 sources = provcap_sources_named(product, category, service);

	if (!product && !category && !service)
		(void)provcap_refuse(
			error, node ?: document,
			"there is no 'logsource' with a category or a service");
	else if (!sources)
		(void)provcap_refuse(
			error, node,
			"provcap has no events for the log source %.40s/%.40s%s%.40s",
			product ?: "linux", category ?: "",
			category && service ? "/" : "", service ?: "");
	return sources;
}

struct provcap_sigma_rule *
provcap_rule_new(const char *file, const struct provcap_yaml_node *document)
{
	struct provcap_sigma_rule rule = {
		.file = file,
		.document = document,
		.title = provcap_yaml_text(document, "title"),
		.id = provcap_yaml_text(document, "id"),
		.name = provcap_yaml_text(document, "name"),
		.author = provcap_yaml_text(document, "author"),
		.description = provcap_yaml_text(document, "description"),
		.tags = g_ptr_array_new(),
		.fed = g_ptr_array_new(),
		.compiler.expressions =
			g_ptr_array_new_with_free_func(provcap_expression_free),
	};

	return g_memdup2(&rule, sizeof(rule));
}

static bool read_description(struct provcap_sigma_rule *rule, GError **error)
{
	const struct provcap_yaml_node *document = rule->document;
	const struct provcap_yaml_node *tags =
		provcap_yaml_get(document, "tags");
	const char *level = provcap_yaml_text(document, "level");

	if (!rule->title)
		return provcap_refuse(error, document, "there is no 'title'");
	if (!provcap_level_parse(level ?: "medium", &rule->level))
		return provcap_refuse(
			error, provcap_yaml_get(document, "level"),
			"the level must be informational, low, medium, high or critical");
	provcap_yaml_for_each(tag, tags) {
		if (tag->text && !provcap_yaml_is_null(tag))
			g_ptr_array_add(rule->tags, (void *)tag->text);
	}
	return true;
}

static bool check_needs(enum provcap_story_need needs,
			const struct provcap_yaml_node *node, GError **error)
{
	return needs != (PROVCAP_NEEDS_ORIGINS | PROVCAP_NEEDS_REACH) ||
	       provcap_refuse(
		       error, node,
		       "the fields Origin* and Reached* cannot be used together");
}

/*
 * Whether auditd logs the reading of a file depends on the host's watches, and a rule does not say
 * which it assumes. Its tactics tell: to read a file is no persistence, for example.
 */
static bool is_about_reading(const struct provcap_sigma_rule *rule)
{
	bool has_tactic = false;

	for (guint i = 0; i < rule->tags->len; i++) {
		const char *tag = rule->tags->pdata[i];

		if (g_regex_match_simple(
			    "^attack.(discovery|credential|collection|recon|exfil)",
			    tag, 0, 0))
			return true;
		has_tactic |=
			g_regex_match_simple("^attack.[a-z]{2}", tag, 0, 0);
	}
	return !has_tactic;
}

bool provcap_rule_read(struct provcap_sigma_rule *rule,
		       GHashTable *placeholders, GError **error)
{
	const struct provcap_yaml_node *detection =
		provcap_yaml_get(rule->document, "detection");
	bool correlates = provcap_yaml_get(rule->document, "correlation");

	if (!read_description(rule, error))
		return false;
	if (correlates == !!detection)
		return provcap_refuse(
			error, rule->document,
			"there must be one of 'detection', 'correlation' and 'filter'");
	if (correlates)
		return true;
	rule->compiler.placeholders = placeholders;
	rule->compiler.sources = provcap_read_logsource(rule->document, error);
	rule->sources = rule->compiler.sources;
	if (!is_about_reading(rule))
		rule->sources &= ~BIT(PROVCAP_FROM_AUDIT_READ);
	if (rule->sources)
		rule->expression = provcap_compile_detection(
			&rule->compiler, detection, false, error);
	return rule->expression &&
	       check_needs(rule->compiler.needs, detection, error);
}

/*
 * The specification's filters say what to leave out, as in "condition: selection", and those
 * written for pySigma say what to keep, as in "condition: not selection". Only the second kind
 * holds for an event that no search matches.
 */
struct provcap_expression *
provcap_rule_with_filter(struct provcap_sigma_rule *rule,
			 const struct provcap_yaml_node *filter, GError **error)
{
	struct provcap_compiler compiler = rule->compiler;
	struct provcap_expression *both = provcap_all_of(&compiler);
	struct provcap_expression *condition =
		provcap_compile_detection(&compiler, filter, true, error);

	if (!condition || !check_needs(compiler.needs, filter, error))
		return NULL;
	if (provcap_expression_try(condition, NULL) == PROVCAP_FALSE)
		condition = provcap_not(&compiler, condition);
	rule->compiler = compiler;
	provcap_expression_add(both, rule->expression);
	return provcap_expression_add(both, condition);
}

void provcap_rule_free(void *data)
{
	struct provcap_sigma_rule *rule = data;

	g_ptr_array_unref(rule->compiler.expressions);
	g_ptr_array_unref(rule->tags);
	g_ptr_array_unref(rule->fed);
	g_free(rule);
}
