// SPDX-License-Identifier: GPL-2.0
/* Reads a field's modifiers, and makes patterns of its values as those say. */
#include "globs.h"
#include "modifiers.h"
#include "util/paths.h"

/* What the modifiers that do not transform the value say. */
struct item {
	struct provcap_compiler *compiler;
	const struct provcap_yaml_node *key;
	const char *name;
	int field;
	GPtrArray *transforms; /* the names of the other modifiers, in order */
	const char *
		type; /* "re", "cidr", "exists", "fieldref", "number" or NULL */
	bool all, cased, negated;
	GString *regex_flags;
	enum provcap_comparison comparison;
	const char *time_part;
};

static bool has_type(const struct item *item, const char *type)
{
	return !g_strcmp0(item->type, type);
}

static bool is_among(const char *word, const char *const *words)
{
	return g_strv_contains(words, word);
}

static const char *time_part_named(const char *name)
{
	static const char *const parts[][2] = {
		{ "minute", "%M" }, { "hour", "%H" },  { "day", "%d" },
		{ "week", "%V" },   { "month", "%m" }, { "year", "%Y" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
		if (!strcmp(name, parts[i][0]))
			return parts[i][1];
	}
	return NULL;
}

/* Returns why @name cannot be taken, or NULL. */
static const char *take_modifier(struct item *item, const char *name)
{
	static const char *const types[] = { "re", "cidr", "exists", "fieldref",
					     NULL };
	static const char *const flags[] = {
		"i", "ignorecase", "m", "multiline", "s", "dotall", NULL
	};
	const char *type = NULL;

	if (!strcmp(name, "all")) {
		item->all = true;
	} else if (!strcmp(name, "cased")) {
		item->cased = true;
	} else if (!strcmp(name, "neq")) {
		item->negated = true;
	} else if (has_type(item, "re") && is_among(name, flags)) {
		g_string_append_c(item->regex_flags,
				  *name == 'd' ? 's' : *name);
	} else if (time_part_named(name) && item->field == PROVCAP_RULE_TIME) {
		item->time_part = time_part_named(name);
		type = "number";
	} else if (provcap_comparison_named(name) && !item->comparison) {
		item->comparison = provcap_comparison_named(name);
		type = "number";
	} else if (is_among(name, types)) {
		type = name;
	} else if (provcap_is_transform(name)) {
		g_ptr_array_add(item->transforms, (void *)name);
	} else {
		return time_part_named(name) ?
			       "goes only with the field UtcTime" :
			       "is not known, or is out of place";
	}
	if (type && item->type && !has_type(item, type))
		return "cannot go with an earlier one";
	item->type = type ?: item->type;
	return NULL;
}

/* Which ends of a value stay open, or -1 if there is another kind of transform. */
static int open_ends(const struct item *item)
{
	int kind = PROVCAP_PATTERN_EQUAL;

	for (guint i = 0; i < item->transforms->len; i++) {
		const char *name = item->transforms->pdata[i];

		if (!strcmp(name, "contains"))
			kind |= PROVCAP_PATTERN_WITHIN;
		else if (!strcmp(name, "startswith"))
			kind |= PROVCAP_PATTERN_START;
		else if (!strcmp(name, "endswith"))
			kind |= PROVCAP_PATTERN_END;
		else
			return -1;
	}
	return kind;
}

static bool find_field(const struct item *item, const char *name,
		       const struct provcap_yaml_node *node, int *field,
		       GError **error)
{
	*field = provcap_rule_field_named(name, item->compiler->sources);
	if (*field < 0 && !strcmp(name, "key"))
		return provcap_refuse(
			error, node,
			"the field 'key' comes from a host's own audit rules, and provcap has none");
	return *field >= 0 ||
	       provcap_refuse(error, node,
			      "this log source has no field '%.80s'", name);
}

static bool read_key(struct item *item, char **words, GError **error)
{
	item->name = *words ? g_strstrip(*words) : "";
	item->field = PROVCAP_RULE_KEYWORDS;
	if (*item->name &&
	    !find_field(item, item->name, item->key, &item->field, error))
		return false;
	for (words += !!*words; *words; words++) {
		const char *fault = take_modifier(item, g_strstrip(*words));

		if (fault)
			return provcap_refuse(error, item->key,
					      "the modifier '%.80s' %s", *words,
					      fault);
	}
	if (!*item->name && !item->type)
		g_ptr_array_add(item->transforms, "contains");
	if (!item->type || !item->transforms->len ||
	    (has_type(item, "fieldref") && open_ends(item) >= 0))
		return true;
	return provcap_refuse(error, item->key,
			      "the modifier '%s' cannot go with the others",
			      (char *)item->transforms->pdata[0]);
}

static struct provcap_pattern *add_pattern(const struct item *item,
					   struct provcap_expression *test)
{
	struct provcap_pattern pattern = { .cased = item->cased };

	item->compiler->patterns++;
	g_array_append_val(test->patterns, pattern);
	return &g_array_index(test->patterns, struct provcap_pattern,
			      test->patterns->len - 1);
}

/* Records have real paths, so a path through a link such as /bin gets its real form too. */
static void add_glob(const struct item *item, struct provcap_expression *test,
		     const char *glob)
{
	const char *path = glob + (*glob == PROVCAP_GLOB_ANY);
	g_autofree char *real = provcap_rule_field_is_path(item->field) ?
					provcap_path_resolve_usual(path) :
					NULL;
	g_autofree char *whole = NULL;

	provcap_pattern_set_glob(add_pattern(item, test), glob);
	if (!real || (path != glob && g_str_has_suffix(real, path)))
		return;
	whole = g_strdup_printf("%.*s%s", (int)(path - glob), glob, real);
	provcap_pattern_set_glob(add_pattern(item, test), whole);
}

/* Whether a field with few possible values can ever match the patterns from @first on. */
static bool can_match(const struct provcap_expression *test, guint first)
{
	g_auto(GStrv) choices = provcap_rule_field_choices(test->field);

	for (char **choice = choices; choice && *choice; choice++) {
		g_autofree char *lower = g_ascii_strdown(*choice, -1);
		struct provcap_field_values field = {
			.count = 1,
			.at = { { *choice, strlen(lower), lower,
				  strlen(lower) } }
		};

		if (provcap_patterns_match(
			    &g_array_index(test->patterns,
					   struct provcap_pattern, first),
			    test->patterns->len - first, &field, NULL))
			return true;
	}
	return !choices;
}

static bool add_globs(const struct item *item, struct provcap_expression *test,
		      const struct provcap_yaml_node *value, GError **error)
{
	g_autoptr(GPtrArray) globs = provcap_globs_of(
		value, item->transforms, item->compiler->placeholders, error);
	guint first = test->patterns->len;

	for (guint i = 0; globs && i < globs->len; i++)
		add_glob(item, test, globs->pdata[i]);
	return globs &&
	       (!globs->len || can_match(test, first) ||
		provcap_refuse(error, value,
			       "provcap has no event whose '%s' is '%.80s'",
			       item->name, value->text));
}

static bool add_typed(const struct item *item, struct provcap_expression *test,
		      const struct provcap_yaml_node *value, GError **error)
{
	struct provcap_pattern *pattern = add_pattern(item, test);

	if (has_type(item, "re")) {
		if (provcap_pattern_set_regex(pattern, value->text,
					      item->regex_flags->str, error))
			return true;
		g_prefix_error(error, "%u: ", value->line);
		return false;
	}
	if (has_type(item, "cidr")) {
		pattern->kind = PROVCAP_PATTERN_NETWORK;
		return provcap_network_parse(&pattern->network, value->text) ||
		       provcap_refuse(
			       error, value,
			       "'%.80s' is not a network: write 10.0.0.0/8",
			       value->text);
	}
	if (has_type(item, "fieldref")) {
		pattern->kind = open_ends(item);
		pattern->has_other = true;
		if (!find_field(item, value->text, value, &pattern->other,
				error))
			return false;
		test->other = pattern->other;
		/* This notes whether the other field needs the story. */
		return provcap_test_of(item->compiler, pattern->other);
	}
	pattern->kind = PROVCAP_PATTERN_NUMBER;
	pattern->comparison = item->comparison ?: PROVCAP_EQUAL;
	pattern->time_part = item->time_part;
	return provcap_parse_number(value->text, &pattern->number) ||
	       provcap_refuse(error, value, "'%.80s' is not a number",
			      value->text);
}

static struct provcap_expression *
compile_presence(const struct item *item, const struct provcap_yaml_node *value,
		 GError **error)
{
	struct provcap_expression *test =
		provcap_test_of(item->compiler, item->field);
	bool present = false;

	if (has_type(item, "exists") && !provcap_yaml_flag(value, &present))
		return provcap_refuse(error, value,
				      "'exists' takes true or false");
	/* Unquoted, a value such as #x is a comment, and so leaves nothing. */
	if (!has_type(item, "exists") && (item->type || item->transforms->len))
		return provcap_refuse(
			error, value,
			"the value is missing or null: put it in quotes");
	add_pattern(item, test)->kind = PROVCAP_PATTERN_PRESENT;
	return present ? test : provcap_not(item->compiler, test);
}

/* Alternatives share one test, so that their field is looked up once. */
static struct provcap_expression *
compile_values(const struct item *item, const struct provcap_yaml_node *values,
	       GError **error)
{
	struct provcap_compiler *compiler = item->compiler;
	struct provcap_expression *whole = item->all ?
						   provcap_all_of(compiler) :
						   provcap_some_of(compiler, 1);
	bool shares = !item->all && !has_type(item, "fieldref");
	struct provcap_expression *test = NULL;

	if (values->kind == PROVCAP_YAML_MAPPING ||
	    !provcap_yaml_length(values))
		return provcap_refuse(
			error, values,
			"a field takes a value, or a list of them");
	provcap_yaml_for_each(value, values) {
		if (!value->text)
			return provcap_refuse(
				error, value,
				"a value is a list or a mapping: put it in quotes");
		if (compiler->patterns > PROVCAP_WEIGHT_MAX)
			return provcap_refuse(error, value,
					      "a rule may have %d values",
					      PROVCAP_WEIGHT_MAX);
		if (provcap_yaml_is_null(value) || has_type(item, "exists")) {
			if (!provcap_expression_add(
				    whole,
				    compile_presence(item, value, error)))
				return NULL;
			continue;
		}
		test = test ?: provcap_test_of(compiler, item->field);
		if (!(item->type ? add_typed : add_globs)(item, test, value,
							  error))
			return NULL;
		if (!shares)
			provcap_expression_add(whole, g_steal_pointer(&test));
	}
	provcap_expression_add(whole, test);
	return item->negated ? provcap_not(compiler, whole) : whole;
}

struct provcap_expression *
provcap_compile_item(struct provcap_compiler *compiler,
		     const struct provcap_yaml_node *key,
		     const struct provcap_yaml_node *values, GError **error)
{
	g_auto(GStrv) words = g_strsplit(key ? key->text : "", "|", -1);
	g_autoptr(GPtrArray) transforms = g_ptr_array_new();
	g_autoptr(GString) flags = g_string_new(NULL);
	struct item item = { .compiler = compiler,
			     .key = key ?: values,
			     .transforms = transforms,
			     .regex_flags = flags };

	return read_key(&item, words, error) ?
		       compile_values(&item, values, error) :
		       NULL;
}
