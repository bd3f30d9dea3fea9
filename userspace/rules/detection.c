// SPDX-License-Identifier: GPL-2.0
/* Compiles each search, and joins them as the condition says, by recursive descent. */
#include "detection.h"
#include "modifiers.h"

#define DEPTH_MAX 32
#define SEARCHES_MAX 1000
#define CONDITION_MAX 8192

struct search {
	const char *name;
	struct provcap_expression *expression;
};

struct parser {
	struct provcap_compiler *compiler;
	GArray *searches;
	const struct provcap_yaml_node *condition;
	char **word; /* the next one, or NULL at the end */
	int depth;
	GError **error;
};

/* In a record of the type SYSCALL, a0 is a register and not an argument of a program. */
static bool check_registers(const struct provcap_compiler *compiler,
			    const struct provcap_yaml_node *map, GError **error)
{
	const struct provcap_yaml_node *types = provcap_yaml_get(map, "type");
	bool is_call = false;

	if (!types || compiler->sources != PROVCAP_AUDIT_SOURCES)
		return true;
	provcap_yaml_for_each(type, types)
		is_call |= type->text &&
			   !g_ascii_strcasecmp(type->text, "SYSCALL");
	for (guint i = 0; is_call && i < map->count; i += 2) {
		const struct provcap_yaml_node *key = &map->children[i];

		if (*key->text == 'a' && g_ascii_isdigit(key->text[1]))
			return provcap_refuse(
				error, key,
				"provcap does not record the arguments of system calls");
	}
	return true;
}

static struct provcap_expression *
compile_map(struct provcap_compiler *compiler,
	    const struct provcap_yaml_node *map, GError **error)
{
	struct provcap_expression *all = provcap_all_of(compiler);

	if (!map->count)
		return provcap_refuse(error, map, "the search is empty");
	for (guint i = 0; all && i < map->count; i += 2)
		all = provcap_expression_add(
			all,
			provcap_compile_item(compiler, &map->children[i],
					     &map->children[i + 1], error));
	return all && check_registers(compiler, map, error) ? all : NULL;
}

static struct provcap_expression *
compile_search(struct provcap_compiler *compiler,
	       const struct provcap_yaml_node *search, GError **error)
{
	struct provcap_expression *any = provcap_some_of(compiler, 1);

	if (provcap_yaml_is_null(search) || !provcap_yaml_length(search))
		return provcap_refuse(
			error, search,
			"the search is empty: its fields must be indented below its name");
	provcap_yaml_for_each(part, search) {
		if (!provcap_expression_add(
			    any, part->kind == PROVCAP_YAML_MAPPING ?
					 compile_map(compiler, part, error) :
					 provcap_compile_item(compiler, NULL,
							      part, error)))
			return NULL;
	}
	return any;
}

static bool take(struct parser *parser, const char *word)
{
	bool is_next = *parser->word &&
		       !g_ascii_strcasecmp(*parser->word, word);

	parser->word += is_next;
	return is_next;
}

static struct provcap_expression *expected(struct parser *parser,
					   const char *what)
{
	if (!*parser->word)
		return provcap_refuse(parser->error, parser->condition,
				      "the condition ends where %s should come",
				      what);
	return provcap_refuse(parser->error, parser->condition,
			      "the condition has '%.80s' where %s should come",
			      *parser->word, what);
}

/* Add to @whole the searches that the next word names, which may be a pattern. */
static struct provcap_expression *
take_searches(struct parser *parser, struct provcap_expression *whole,
	      bool is_pattern)
{
	const char *name = *parser->word;
	bool is_all;

	if (!name || strchr("()", *name))
		return expected(parser, "the name of a search");
	is_all = is_pattern && !g_ascii_strcasecmp(name, "them");
	for (guint i = 0; i < parser->searches->len; i++) {
		const struct search *search =
			&g_array_index(parser->searches, struct search, i);

		if (is_all     ? *search->name != '_' :
		    is_pattern ? g_pattern_match_simple(name, search->name) :
				 !strcmp(name, search->name))
			provcap_expression_add(whole, search->expression);
	}
	parser->word++;
	if (whole->parts->len)
		return whole;
	return provcap_refuse(parser->error, parser->condition,
			      "the condition names '%.80s', which is no search",
			      name);
}

/* Take "all of" or "N of", and return an expression with no parts yet. Otherwise return NULL. */
static struct provcap_expression *take_quantifier(struct parser *parser)
{
	char **words = parser->word;
	guint64 needed = 1;

	if (!words[0] || !words[1] || g_ascii_strcasecmp(words[1], "of"))
		return NULL;
	if (take(parser, "all") && take(parser, "of"))
		return provcap_all_of(parser->compiler);
	if (g_ascii_strcasecmp(words[0], "any") &&
	    !g_ascii_string_to_unsigned(words[0], 10, 1, SEARCHES_MAX, &needed,
					NULL))
		return NULL;
	parser->word += 2;
	return provcap_some_of(parser->compiler, needed);
}

/* NOLINTBEGIN(misc-no-recursion): bounded by DEPTH_MAX */
static struct provcap_expression *parse_any(struct parser *parser);

static struct provcap_expression *parse_term(struct parser *parser)
{
	struct provcap_expression *term;

	if (++parser->depth > DEPTH_MAX)
		return provcap_refuse(parser->error, parser->condition,
				      "a condition may be nested %d deep",
				      DEPTH_MAX);
	if (take(parser, "not")) {
		term = provcap_not(parser->compiler, parse_term(parser));
	} else if (take(parser, "(")) {
		term = parse_any(parser);
		if (term && !take(parser, ")"))
			term = expected(parser, "')'");
	} else {
		term = take_quantifier(parser);
		term = take_searches(
			parser, term ?: provcap_all_of(parser->compiler), term);
	}
	parser->depth--;
	return term;
}

static struct provcap_expression *parse_all(struct parser *parser)
{
	struct provcap_expression *all = provcap_all_of(parser->compiler);

	do
		all = provcap_expression_add(all, parse_term(parser));
	while (all && take(parser, "and"));
	return all;
}

static struct provcap_expression *parse_any(struct parser *parser)
{
	struct provcap_expression *any = provcap_some_of(parser->compiler, 1);

	do
		any = provcap_expression_add(any, parse_all(parser));
	while (any && take(parser, "or"));
	return any;
}
/* NOLINTEND(misc-no-recursion) */

static struct provcap_expression *
parse_condition(struct parser *parser, const struct provcap_yaml_node *node)
{
	g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
	struct provcap_expression *whole;

	if (!node->text || strlen(node->text) > CONDITION_MAX)
		return provcap_refuse(
			parser->error, node,
			"a condition is a text of at most %d bytes",
			CONDITION_MAX);
	if (strchr(node->text, '|'))
		return provcap_refuse(
			parser->error, node,
			"aggregations after '|' are no longer part of Sigma: write a correlation");
	for (const char *at = node->text; *(at += strspn(at, " \t\n"));) {
		size_t size = strcspn(at, " \t\n()") ?: 1;

		g_ptr_array_add(words, g_strndup(at, size));
		at += size;
	}
	g_ptr_array_add(words, NULL);
	parser->word = (char **)words->pdata;
	parser->condition = node;
	whole = parse_any(parser);
	return whole && *parser->word ? expected(parser, "'and' or 'or'") :
					whole;
}

static bool compile_searches(struct parser *parser,
			     const struct provcap_yaml_node *detection,
			     bool is_filter)
{
	for (guint i = 0; i < detection->count; i += 2) {
		const struct provcap_yaml_node *key = &detection->children[i];
		struct search search = { key->text, NULL };

		if (!strcmp(key->text, "condition") ||
		    (is_filter && !strcmp(key->text, "rules")))
			continue;
		if (!strcmp(key->text, "timeframe"))
			return provcap_refuse(
				parser->error, key,
				"'timeframe' is no longer part of Sigma: write a correlation");
		if (parser->searches->len == SEARCHES_MAX)
			return provcap_refuse(parser->error, key,
					      "a rule may have %d searches",
					      SEARCHES_MAX);
		search.expression = compile_search(parser->compiler, key + 1,
						   parser->error);
		if (!search.expression)
			return false;
		g_array_append_val(parser->searches, search);
	}
	return true;
}

struct provcap_expression *
provcap_compile_detection(struct provcap_compiler *compiler,
			  const struct provcap_yaml_node *detection,
			  bool is_filter, GError **error)
{
	const struct provcap_yaml_node *conditions =
		provcap_yaml_get(detection, "condition");
	g_autoptr(GArray) searches =
		g_array_new(FALSE, FALSE, sizeof(struct search));
	struct parser parser = { .compiler = compiler,
				 .searches = searches,
				 .error = error };
	struct provcap_expression *any = provcap_some_of(compiler, 1);

	if (!conditions || !provcap_yaml_length(conditions))
		return provcap_refuse(
			error, detection,
			"there is no 'condition' beside the searches");
	if (!compile_searches(&parser, detection, is_filter))
		return NULL;
	provcap_yaml_for_each(condition, conditions) {
		if (!provcap_expression_add(any, parse_condition(&parser,
								 condition)))
			return NULL;
		if (any->weight > PROVCAP_WEIGHT_MAX)
			return provcap_refuse(error, condition,
					      "a condition may test %d values",
					      PROVCAP_WEIGHT_MAX);
	}
	return any;
}
