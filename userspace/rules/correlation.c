// SPDX-License-Identifier: GPL-2.0
/* Reads a correlation. windows.c follows its matches. */
#include "correlation.h"
#include "util/units.h"

#define MEMBERS_MAX 256

struct reading {
	struct provcap_sigma_rule *rule;
	struct provcap_correlation *correlation;
	const struct provcap_yaml_node *node;
	GError **error;
};

static struct provcap_correlated *
member_at(const struct provcap_correlation *correlation, guint index)
{
	return &g_array_index(correlation->members, struct provcap_correlated,
			      index);
}

static bool read_type_and_span(struct reading *reading)
{
	static const char *const types[] = {
		"event_count", "value_count", "value_sum",
		"value_avg",   "temporal",    "temporal_ordered"
	};
	struct provcap_correlation *correlation = reading->correlation;
	const char *type = provcap_yaml_text(reading->node, "type");
	const char *span = provcap_yaml_text(reading->node, "timespan");

	while (g_strcmp0(type, types[correlation->type])) {
		if (++correlation->type == G_N_ELEMENTS(types))
			return provcap_refuse(
				reading->error, reading->node,
				"the 'type' must be event_count, value_count, value_sum, value_avg, temporal or temporal_ordered");
	}
	if (!span || !provcap_parse_duration(span, &correlation->span, NULL))
		return provcap_refuse(
			reading->error,
			provcap_yaml_get(reading->node, "timespan") ?:
				reading->node,
			"the 'timespan' must be a duration, such as 30s, 5m, 1h or 2d");
	correlation->span *= NSEC_PER_SEC;
	return true;
}

/* The events of a correlation are those of its members, so it has the fields that they all have. */
static bool read_members(struct reading *reading, provcap_rule_finder *find,
			 void *context)
{
	const struct provcap_yaml_node *names =
		provcap_yaml_get(reading->node, "rules");
	struct provcap_compiler *own = &reading->rule->compiler;

	if (!provcap_yaml_length(names) ||
	    provcap_yaml_length(names) > MEMBERS_MAX)
		return provcap_refuse(reading->error, reading->node,
				      "'rules' must name 1 to %d rules",
				      MEMBERS_MAX);
	own->needs = PROVCAP_NEEDS_ORIGINS | PROVCAP_NEEDS_REACH;
	provcap_yaml_for_each(name, names) {
		struct provcap_correlated member = {
			.rule = find(context, name, reading->error)
		};

		if (!member.rule)
			return false;
		own->sources |= member.rule->compiler.sources;
		own->needs &= member.rule->compiler.needs;
		g_array_append_val(reading->correlation->members, member);
	}
	return true;
}

static bool find_field(struct reading *reading,
		       const struct provcap_yaml_node *node,
		       const struct provcap_sigma_rule *rule, int *field)
{
	const struct provcap_yaml_node *alias = provcap_yaml_get(
		provcap_yaml_get(reading->node, "aliases"), node->text ?: "");
	const char *name = provcap_yaml_text(alias, rule->name ?: "")	    ?:
				   provcap_yaml_text(alias, rule->id ?: "") ?:
				   node->text				    ?:
									      "";

	*field = provcap_rule_field_named(name, rule->compiler.sources);
	if (*field < 0)
		return provcap_refuse(
			reading->error, node,
			"the events of '%.80s' have no field '%.80s'",
			rule->title, name);
	return *field < PROVCAP_RULE_ORIGIN ||
	       rule->compiler.needs &
		       (*field < PROVCAP_RULE_REACHED ? PROVCAP_NEEDS_ORIGINS :
							PROVCAP_NEEDS_REACH) ||
	       provcap_refuse(
		       reading->error, node,
		       "'%.80s' does not look at the story, and so has no field '%.80s'",
		       rule->title, name);
}

static bool read_fields(struct reading *reading,
			const struct provcap_yaml_node *names, guint *count)
{
	struct provcap_correlation *correlation = reading->correlation;

	provcap_yaml_for_each(name, names) {
		guint at = correlation->grouping + correlation->counted;

		if (provcap_yaml_is_null(name))
			continue;
		if (at == PROVCAP_CORRELATED_FIELDS_MAX)
			return provcap_refuse(reading->error, name,
					      "a correlation may use %d fields",
					      PROVCAP_CORRELATED_FIELDS_MAX);
		for (guint i = 0; i < correlation->members->len; i++) {
			struct provcap_correlated *member =
				member_at(correlation, i);

			if (!find_field(reading, name, member->rule,
					&member->fields[at]))
				return false;
		}
		(*count)++;
	}
	return true;
}

static bool read_bound(struct reading *reading,
		       const struct provcap_yaml_node *key)
{
	struct provcap_correlation *correlation = reading->correlation;
	struct provcap_bound bound = { provcap_comparison_named(key->text), 0 };
	bool counts = correlation->type != PROVCAP_VALUE_SUM &&
		      correlation->type != PROVCAP_VALUE_AVG;

	if (!bound.comparison ||
	    !provcap_parse_number(key[1].text ?: "", &bound.number))
		return provcap_refuse(
			reading->error, key,
			"a condition has gt, gte, lt, lte, eq or neq, with a number");
	if (counts && bound.number >= PROVCAP_COUNT_MAX)
		return provcap_refuse(reading->error, key,
				      "a count must be less than %d",
				      PROVCAP_COUNT_MAX);
	if (!(bound.comparison & PROVCAP_GREATER) &&
	    !provcap_compare(1, bound.comparison | PROVCAP_LESS,
			     bound.number) &&
	    counts)
		return provcap_refuse(
			reading->error, key,
			"a window begins with an event, so its count is never zero");
	correlation->waits |= bound.comparison & PROVCAP_LESS ||
			      !(bound.comparison & PROVCAP_GREATER);
	g_array_append_val(correlation->bounds, bound);
	return true;
}

static bool read_condition(struct reading *reading)
{
	struct provcap_correlation *correlation = reading->correlation;
	const struct provcap_yaml_node *condition =
		provcap_yaml_get(reading->node, "condition");
	const struct provcap_yaml_node *field =
		provcap_yaml_get(condition, "field") ?:
			provcap_yaml_get(reading->node, "field");
	bool has_values = correlation->type >= PROVCAP_VALUE_COUNT &&
			  correlation->type <= PROVCAP_VALUE_AVG;
	struct provcap_bound all = { PROVCAP_EQUAL | PROVCAP_GREATER,
				     correlation->members->len };

	if (!condition && correlation->type >= PROVCAP_TEMPORAL) {
		g_array_append_val(correlation->bounds, all);
		return true;
	}
	if (has_values && !read_fields(reading, field, &correlation->counted))
		return false;
	if (has_values && !correlation->counted)
		return provcap_refuse(reading->error,
				      condition ?: reading->node,
				      "the condition needs a 'field'");
	for (guint i = 0; condition && i < condition->count &&
			  condition->kind == PROVCAP_YAML_MAPPING;
	     i += 2) {
		if ((!has_values ||
		     strcmp(condition->children[i].text, "field") != 0) &&
		    !read_bound(reading, &condition->children[i]))
			return false;
	}
	correlation->waits |= correlation->type == PROVCAP_VALUE_AVG;
	return correlation->bounds->len ||
	       provcap_refuse(reading->error, condition ?: reading->node,
			      "there must be a 'condition' such as 'gte: 10'");
}

/* A key that is misspelt would otherwise change the meaning in silence. */
static bool check_keys(struct reading *reading)
{
	static const char *const keys[] = { "type",	 "rules",    "group-by",
					    "timespan",	 "aliases",  "field",
					    "condition", "generate", NULL };
	const struct provcap_yaml_node *node = reading->node;
	const struct provcap_yaml_node *generate =
		provcap_yaml_get(node, "generate") ?:
			provcap_yaml_get(reading->rule->document, "generate");

	for (guint i = 0; i < node->count; i += 2) {
		if (!g_strv_contains(keys, node->children[i].text))
			return provcap_refuse(
				reading->error, &node->children[i],
				"a correlation has no key '%.80s'",
				node->children[i].text);
	}
	return !generate ||
	       provcap_yaml_flag(generate, &reading->correlation->generates) ||
	       provcap_refuse(reading->error, generate,
			      "'generate' takes true or false");
}

bool provcap_correlation_read(struct provcap_sigma_rule *rule,
			      provcap_rule_finder *find, void *context,
			      GError **error)
{
	struct provcap_correlation *correlation =
		g_new0(struct provcap_correlation, 1);
	struct reading reading = {
		rule, correlation,
		provcap_yaml_get(rule->document, "correlation"), error
	};

	rule->correlation = correlation;
	correlation->members =
		g_array_new(FALSE, FALSE, sizeof(struct provcap_correlated));
	correlation->bounds =
		g_array_new(FALSE, FALSE, sizeof(struct provcap_bound));
	return read_type_and_span(&reading) && check_keys(&reading) &&
	       read_members(&reading, find, context) &&
	       read_fields(&reading, provcap_yaml_get(reading.node, "group-by"),
			   &correlation->grouping) &&
	       read_condition(&reading);
}

void provcap_correlation_free(struct provcap_correlation *correlation)
{
	if (!correlation)
		return;
	g_array_unref(correlation->members);
	g_array_unref(correlation->bounds);
	g_free(correlation);
}
