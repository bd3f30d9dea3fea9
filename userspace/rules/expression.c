// SPDX-License-Identifier: GPL-2.0
/* Builds expressions, and tries them on events. */
#include "expression.h"

static struct provcap_expression *make(struct provcap_compiler *compiler,
				       struct provcap_expression model)
{
	struct provcap_expression *made = g_memdup2(&model, sizeof(model));

	made->weight = 1;
	g_ptr_array_add(compiler->expressions, made);
	return made;
}

struct provcap_expression *provcap_some_of(struct provcap_compiler *compiler,
					   guint needed)
{
	return make(compiler,
		    (struct provcap_expression){ .parts = g_ptr_array_new(),
						 .needed = needed });
}

struct provcap_expression *provcap_all_of(struct provcap_compiler *compiler)
{
	return make(compiler,
		    (struct provcap_expression){ .parts = g_ptr_array_new(),
						 .needs_all = true });
}

struct provcap_expression *provcap_not(struct provcap_compiler *compiler,
				       struct provcap_expression *part)
{
	struct provcap_expression *negation = provcap_all_of(compiler);

	negation->negated = true;
	return provcap_expression_add(negation, part);
}

struct provcap_expression *provcap_test_of(struct provcap_compiler *compiler,
					   int field)
{
	GArray *patterns =
		g_array_new(FALSE, FALSE, sizeof(struct provcap_pattern));

	g_array_set_clear_func(patterns, provcap_pattern_clear);
	if (field >= PROVCAP_RULE_ORIGIN)
		compiler->needs |= field >= PROVCAP_RULE_REACHED ?
					   PROVCAP_NEEDS_REACH :
					   PROVCAP_NEEDS_ORIGINS;
	return make(compiler,
		    (struct provcap_expression){ .field = field,
						 .other = -1,
						 .patterns = patterns });
}

/* A part that only wraps another is left out, which makes most rules half as deep. */
struct provcap_expression *
provcap_expression_add(struct provcap_expression *whole,
		       struct provcap_expression *part)
{
	if (!part)
		return NULL;
	if (part->parts && part->parts->len == 1 && part->needed <= 1 &&
	    !part->negated)
		part = part->parts->pdata[0];
	g_ptr_array_add(whole->parts, part);
	whole->weight += part->weight + (part->parts ? 0 : part->patterns->len);
	return whole;
}

void provcap_expression_free(void *data)
{
	struct provcap_expression *expression = data;

	g_clear_pointer(&expression->parts, g_ptr_array_unref);
	g_clear_pointer(&expression->patterns, g_array_unref);
	g_free(expression);
}

static inline enum provcap_truth try_test(const struct provcap_expression *test,
					  struct provcap_event_values *values)
{
	const struct provcap_field_values *field;

	if (!values || !test->patterns->len)
		return PROVCAP_FALSE;
	field = provcap_values_get(values, test->field);
	if (!field ||
	    (test->other >= 0 && !provcap_values_get(values, test->other)))
		return PROVCAP_UNKNOWN;
	return provcap_patterns_match((void *)test->patterns->data,
				      test->patterns->len, field, values) ?
		       PROVCAP_TRUE :
		       PROVCAP_FALSE;
}

/* NOLINTBEGIN(misc-no-recursion): the depth of a condition is limited */
enum provcap_truth
provcap_expression_try(const struct provcap_expression *expression,
		       struct provcap_event_values *values)
{
	const GPtrArray *parts = expression->parts;
	enum provcap_truth truth = PROVCAP_UNKNOWN;
	guint needed, certain = 0, possible;

	if (!parts)
		return try_test(expression, values);
	needed = expression->needs_all ? parts->len : expression->needed;
	possible = parts->len;
	for (guint i = 0;
	     i < parts->len && certain < needed && possible >= needed; i++) {
		const struct provcap_expression *next = parts->pdata[i];
		enum provcap_truth part =
			next->parts ? provcap_expression_try(next, values) :
				      try_test(next, values);

		certain += part == PROVCAP_TRUE;
		possible -= part == PROVCAP_FALSE;
	}
	if (certain >= needed)
		truth = PROVCAP_TRUE;
	else if (possible < needed)
		truth = PROVCAP_FALSE;
	return expression->negated ? PROVCAP_TRUE - truth : truth;
}

struct provcap_expression *
provcap_expression_narrow(struct provcap_compiler *compiler,
			  struct provcap_expression *expression,
			  struct provcap_event_values *outline)
{
	enum provcap_truth truth = provcap_expression_try(expression, outline);
	struct provcap_expression *rest;

	if (truth != PROVCAP_UNKNOWN)
		return truth == PROVCAP_TRUE ? provcap_all_of(compiler) : NULL;
	if (!expression->parts)
		return expression;
	rest = provcap_some_of(compiler, expression->needs_all ?
						 expression->parts->len :
						 expression->needed);
	rest->negated = expression->negated;
	for (guint i = 0; i < expression->parts->len; i++) {
		struct provcap_expression *part = provcap_expression_narrow(
			compiler, expression->parts->pdata[i], outline);

		if (part && part->parts && !part->parts->len)
			rest->needed--;
		else
			provcap_expression_add(rest, part);
	}
	return rest->parts->len == 1 && !rest->negated ? rest->parts->pdata[0] :
							 rest;
}
/* NOLINTEND(misc-no-recursion) */
