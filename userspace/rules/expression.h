/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An expression is the detection of a rule, compiled. It has three values, so that a rule can be
 * tried on what is cheap to know, and the story is told only if the outcome depends on it.
 */
#ifndef PROVCAP_RULES_EXPRESSION_H
#define PROVCAP_RULES_EXPRESSION_H

#include "pattern.h"
#include "util/yaml_tree.h"

enum provcap_truth {
	PROVCAP_FALSE,
	PROVCAP_UNKNOWN,
	PROVCAP_TRUE
};

/* It holds if enough of its parts do or, if it has none, if a pattern matches its field. */
struct provcap_expression {
	bool negated;
	GPtrArray *parts; /* or NULL; other expressions may have the same */
	bool needs_all;
	guint needed; /* unless it needs all */
	int field;
	int other; /* a field that its patterns refer to, or -1 */
	GArray *patterns;
	size_t weight; /* how many patterns and parts it has, at all depths */
};

enum provcap_story_need {
	PROVCAP_NEEDS_ORIGINS = 1 << 0,
	PROVCAP_NEEDS_REACH = 1 << 1,
};

/* What is needed to compile the parts of one rule, and what has been found out about them. */
struct provcap_compiler {
	u32 sources;
	GHashTable *placeholders; /* from a name to a GPtrArray of values */
	GPtrArray *expressions; /* owns all that are made */
	enum provcap_story_need needs;
	size_t patterns; /* how many have been made */
};

/* No rule may be heavier than this, so that none can take long to load or to try. */
#define PROVCAP_WEIGHT_MAX 100000

/* Sets *@error to "LINE: cause" and evaluates to NULL. */
#define provcap_refuse(error, node, format, ...)                  \
	(g_set_error(error, PROVCAP_ERROR, PROVCAP_ERROR_FAILED,  \
		     "%u: " format, (node)->line, ##__VA_ARGS__), \
	 NULL)

struct provcap_expression *provcap_all_of(struct provcap_compiler *compiler);
struct provcap_expression *provcap_some_of(struct provcap_compiler *compiler,
					   guint needed);
struct provcap_expression *provcap_not(struct provcap_compiler *compiler,
				       struct provcap_expression *part);
struct provcap_expression *provcap_test_of(struct provcap_compiler *compiler,
					   int field);
/* Returns @whole, or NULL if @part is NULL. Nothing is added to @part afterwards. */
struct provcap_expression *
provcap_expression_add(struct provcap_expression *whole,
		       struct provcap_expression *part);
void provcap_expression_free(void *expression);

/* If @values is NULL, no pattern matches. */
enum provcap_truth
provcap_expression_try(const struct provcap_expression *expression,
		       struct provcap_event_values *values);
/*
 * Returns what is left to decide of @expression for events that fit the @outline, or NULL if it
 * holds for none. New expressions belong to @compiler.
 */
struct provcap_expression *
provcap_expression_narrow(struct provcap_compiler *compiler,
			  struct provcap_expression *expression,
			  struct provcap_event_values *outline);

#endif
