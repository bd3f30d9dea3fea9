// SPDX-License-Identifier: GPL-2.0
/* Compiles documents in the order in which they depend on each other, and notes each problem. */
#include "correlation.h"
#include "ruleset.h"

#define CHAIN_MAX 16

struct provcap_ruleset *provcap_ruleset_new(void)
{
	struct provcap_ruleset *set = g_new0(struct provcap_ruleset, 1);

	provcap_rule_files_init(&set->files);
	set->rules = g_ptr_array_new();
	set->all = g_ptr_array_new_with_free_func(provcap_rule_free);
	set->placeholders =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
				      (GDestroyNotify)g_ptr_array_unref);
	return set;
}

void provcap_ruleset_free(struct provcap_ruleset *set)
{
	if (!set)
		return;
	for (guint i = 0; i < set->all->len; i++)
		provcap_correlation_free(
			((struct provcap_sigma_rule *)set->all->pdata[i])
				->correlation);
	g_ptr_array_unref(set->rules);
	g_ptr_array_unref(set->all);
	g_hash_table_unref(set->placeholders);
	provcap_rule_files_clear(&set->files);
	g_free(set);
}

static const struct provcap_rule_document *
document_at(const struct provcap_ruleset *set, guint index)
{
	return &g_array_index(set->files.documents,
			      struct provcap_rule_document, index);
}

static bool is_rule(const struct provcap_yaml_node *root)
{
	return provcap_yaml_get(root, "detection") ||
	       !(provcap_yaml_get(root, "filter") ||
		 provcap_yaml_get(root, "placeholders"));
}

bool provcap_ruleset_has_rules(const struct provcap_ruleset *set)
{
	for (guint i = 0; i < set->files.documents->len; i++) {
		if (is_rule(document_at(set, i)->root))
			return true;
	}
	return false;
}

/* The message of @error is "LINE: cause". */
static void report(struct provcap_ruleset *set, const char *file,
		   const char *verdict, const char *title, const GError *error)
{
	const char *cause = strchr(error->message, ' ');

	g_ptr_array_add(set->files.problems,
			g_strdup_printf("%s:%.*s %s '%.200s':%s", file,
					(int)(cause - error->message),
					error->message, verdict,
					title ?: "(no title)", cause));
}

static GPtrArray *placeholder_named(struct provcap_ruleset *set,
				    const char *name)
{
	if (!g_hash_table_contains(set->placeholders, name))
		g_hash_table_insert(set->placeholders, g_strdup(name),
				    g_ptr_array_new_with_free_func(g_free));
	return g_hash_table_lookup(set->placeholders, name);
}

void provcap_ruleset_add_placeholder(struct provcap_ruleset *set,
				     const char *name, const char *value)
{
	g_ptr_array_add(placeholder_named(set, name), g_strdup(value));
}

static bool read_placeholders(struct provcap_ruleset *set,
			      const struct provcap_yaml_node *map,
			      GError **error)
{
	if (map->kind != PROVCAP_YAML_MAPPING)
		return provcap_refuse(
			error, map,
			"write lines such as 'Secrets: [/srv/keys]'");
	for (guint i = 0; i < map->count; i += 2) {
		GPtrArray *values =
			placeholder_named(set, map->children[i].text);

		provcap_yaml_for_each(value, &map->children[i + 1]) {
			if (!value->text)
				return provcap_refuse(error, value,
						      "a value must be a text");
			if (!provcap_yaml_is_null(value))
				g_ptr_array_add(values, g_strdup(value->text));
		}
	}
	return true;
}

static bool is_called(const struct provcap_sigma_rule *rule, const char *name)
{
	return name && ((rule->id && !g_ascii_strcasecmp(rule->id, name)) ||
			!g_strcmp0(rule->name, name));
}

static bool is_replaced(const struct provcap_ruleset *set,
			const struct provcap_rule_document *document)
{
	const char *id = provcap_yaml_text(document->root, "id");

	for (guint i = 0;
	     id && i < set->all->len &&
	     g_str_has_prefix(document->file, PROVCAP_SHIPPED_PREFIX);
	     i++) {
		if (is_called(set->all->pdata[i], id))
			return true;
	}
	return false;
}

static void read_rule(struct provcap_ruleset *set,
		      const struct provcap_rule_document *document)
{
	struct provcap_sigma_rule *rule =
		provcap_rule_new(document->file, document->root);
	g_autoptr(GError) error = NULL;

	g_ptr_array_add(set->all, rule);
	rule->is_usable = provcap_rule_read(rule, set->placeholders, &error);
	if (error)
		report(set, rule->file, "cannot use", rule->title, error);
	else if (rule->expression)
		g_ptr_array_add(set->rules, rule);
}

/* A filter that is for "any" rule passes over those that lack its fields. */
static bool filter_rules(struct provcap_ruleset *set,
			 const struct provcap_yaml_node *filter,
			 const struct provcap_yaml_node *name, u32 sources,
			 GError **error)
{
	bool is_any = !g_strcmp0(name->text, "any");
	g_autoptr(GError) failure = NULL;
	bool applied = false;

	for (guint i = 0; i < set->rules->len; i++) {
		struct provcap_sigma_rule *rule = set->rules->pdata[i];
		struct provcap_expression *filtered;

		if (is_any ?
			    rule->compiler.sources == BIT(PROVCAP_FROM_SENSOR) :
			    !is_called(rule, name->text))
			continue;
		if (!(rule->compiler.sources & sources))
			continue;
		filtered = provcap_rule_with_filter(rule, filter,
						    failure ? NULL : &failure);
		rule->expression = filtered ?: rule->expression;
		applied |= !!filtered;
	}
	if (!applied && failure)
		g_propagate_error(error, g_steal_pointer(&failure));
	else if (!applied)
		(void)provcap_refuse(
			error, name,
			"no usable detection with its log source has the id or name '%.80s'",
			name->text ?: "");
	return applied;
}

static void apply_filter(struct provcap_ruleset *set,
			 const struct provcap_rule_document *document)
{
	const struct provcap_yaml_node *root = document->root;
	const struct provcap_yaml_node *filter =
		provcap_yaml_get(root, "filter");
	const struct provcap_yaml_node *names =
		provcap_yaml_get(filter, "rules");
	const struct provcap_yaml_node *source =
		provcap_yaml_get(root, "logsource");
	const char *title = provcap_yaml_text(root, "title");
	g_autoptr(GError) error = NULL;
	u32 sources = U32_MAX;
	bool applied = false;

	/* A log source that has only a product stands for all of its events. */
	if (provcap_yaml_text(source, "category") ||
	    provcap_yaml_text(source, "service") ||
	    !provcap_sources_named(provcap_yaml_text(source, "product"),
				   "record", NULL))
		sources = provcap_read_logsource(root, &error);
	if (sources && !provcap_yaml_length(names))
		(void)provcap_refuse(
			&error, filter,
			"its 'rules' must have the ids or names of rules, or be 'any'");
	if (error) {
		report(set, document->file, "cannot use the filter", title,
		       error);
		return;
	}
	provcap_yaml_for_each(name, names) {
		applied |= filter_rules(set, filter, name, sources, &error);
		if (error)
			report(set, document->file, "cannot apply the filter",
			       title, error);
		g_clear_error(&error);
	}
	set->filters += applied;
}

/* NOLINTBEGIN(misc-no-recursion): bounded by CHAIN_MAX */
static void read_correlation(struct provcap_ruleset *set,
			     struct provcap_sigma_rule *rule);

static struct provcap_sigma_rule *
find_member(void *context, const struct provcap_yaml_node *name, GError **error)
{
	struct provcap_ruleset *set = context;
	struct provcap_sigma_rule *found = NULL;
	const char *text = name->text ?: "";

	for (guint i = 0; i < set->all->len; i++) {
		if (!is_called(set->all->pdata[i], text))
			continue;
		if (found)
			return provcap_refuse(
				error, name, "several rules are called '%.80s'",
				text);
		found = set->all->pdata[i];
	}
	if (!found)
		return provcap_refuse(error, name,
				      "no rule has the id or name '%.80s'",
				      text);
	if (set->depth >= CHAIN_MAX)
		return provcap_refuse(error, name,
				      "correlations may be chained %d deep",
				      CHAIN_MAX);
	read_correlation(set, found);
	if (found->is_usable)
		return found;
	return provcap_refuse(
		error, name,
		"it needs '%.80s', which cannot be used or needs it in turn",
		text);
}

/* A correlation is unusable while it is being read, and so cannot be among its own members. */
static void read_correlation(struct provcap_ruleset *set,
			     struct provcap_sigma_rule *rule)
{
	g_autoptr(GError) error = NULL;

	if (!rule->is_usable || rule->expression || rule->correlation)
		return;
	rule->is_usable = false;
	set->depth++;
	rule->is_usable =
		provcap_correlation_read(rule, find_member, set, &error);
	set->depth--;
	if (error)
		report(set, rule->file, "cannot use", rule->title, error);
	else
		g_ptr_array_add(set->rules, rule);
}
/* NOLINTEND(misc-no-recursion) */

static void join_members(struct provcap_sigma_rule *rule)
{
	const struct provcap_correlation *correlation = rule->correlation;

	for (guint i = 0; correlation && i < correlation->members->len; i++) {
		struct provcap_sigma_rule *member =
			g_array_index(correlation->members,
				      struct provcap_correlated, i)
				.rule;

		member->is_quiet = (member->is_quiet || !member->fed->len) &&
				   !correlation->generates;
		if (!g_ptr_array_find(member->fed, rule, NULL))
			g_ptr_array_add(member->fed, rule);
	}
}

void provcap_ruleset_compile(struct provcap_ruleset *set)
{
	guint count = set->files.documents->len;

	for (guint i = 0; i < count; i++) {
		const struct provcap_yaml_node *map = provcap_yaml_get(
			document_at(set, i)->root, "placeholders");
		g_autoptr(GError) error = NULL;

		if (map && !read_placeholders(set, map, &error))
			report(set, document_at(set, i)->file, "cannot use all",
			       "placeholders", error);
	}
	for (guint i = 0; i < count; i++) {
		if (is_rule(document_at(set, i)->root) &&
		    !is_replaced(set, document_at(set, i)))
			read_rule(set, document_at(set, i));
	}
	for (guint i = 0; i < count; i++) {
		const struct provcap_yaml_node *root =
			document_at(set, i)->root;

		if (!is_rule(root) && provcap_yaml_get(root, "filter"))
			apply_filter(set, document_at(set, i));
	}
	for (guint i = 0; i < set->all->len; i++)
		read_correlation(set, set->all->pdata[i]);
	for (guint i = 0; i < set->rules->len; i++)
		join_members(set->rules->pdata[i]);
}
