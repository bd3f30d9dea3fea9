/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Parses YAML into a tree of bounded size, in which every node knows its line.
 *
 * Scalars stay text and tags are ignored, so the caller decides what counts as a
 * number, a boolean or null. An alias appears as a copy of the node that it names,
 * and the tree has no cycles. The limits apply with aliases expanded, so a caller
 * may walk the whole tree, recursively if it likes.
 */
#ifndef PROVCAP_YAML_TREE_H
#define PROVCAP_YAML_TREE_H

#include "error.h"

enum provcap_yaml_kind {
	PROVCAP_YAML_SCALAR,
	PROVCAP_YAML_SEQUENCE,
	PROVCAP_YAML_MAPPING,
};

struct provcap_yaml_node {
	enum provcap_yaml_kind kind;
	unsigned int line; /* from 1; for an alias, the line of the alias */
	const char *text; /* a scalar's value in UTF-8; otherwise NULL */
	bool is_plain; /* it is a scalar that was written without quotes */
	/*
	 * A sequence's items, or a mapping's keys and values in turn. Every key is
	 * a scalar. A key that is repeated appears each time.
	 */
	const struct provcap_yaml_node *children;
	unsigned int count;
};

struct provcap_yaml {
	GArray *documents; /* the root node of each document */
	GPtrArray *allocations; /* all that the nodes point to */
};

struct provcap_yaml_limit {
	size_t most;
	const char *message; /* what the user is told when it is exceeded */
};

struct provcap_yaml_limits {
	struct provcap_yaml_limit depth; /* of nested sequences and mappings */
	struct provcap_yaml_limit scalars; /* as written, not counting aliases */
	struct provcap_yaml_limit nodes;
	struct provcap_yaml_limit text_bytes; /* of all scalars together */
};

/*
 * Parses @text, which is UTF-8, or UTF-16 with a byte order mark. Stops at the first
 * syntax error or exceeded limit, and returns NULL with the error "@name:LINE: cause".
 */
struct provcap_yaml *
provcap_yaml_parse(const char *name, const char *text, size_t size,
		   const struct provcap_yaml_limits *limits, GError **error);
void provcap_yaml_free(struct provcap_yaml *yaml);

/* Returns the first value of @key, or NULL if @node is not a mapping that has it. */
const struct provcap_yaml_node *
provcap_yaml_get(const struct provcap_yaml_node *node, const char *key);
/* The same for a value that is a scalar other than null. */
const char *provcap_yaml_text(const struct provcap_yaml_node *node,
			      const char *key);
bool provcap_yaml_is_null(const struct provcap_yaml_node *node);
/* Returns whether @node is a boolean. */
bool provcap_yaml_flag(const struct provcap_yaml_node *node, bool *flag);

/* People leave out the brackets around one item, so these two take that as a list of one. */
static inline unsigned int
provcap_yaml_length(const struct provcap_yaml_node *list)
{
	return list && list->kind == PROVCAP_YAML_SEQUENCE ? list->count :
							     !!list;
}

static inline const struct provcap_yaml_node *
provcap_yaml_next(const struct provcap_yaml_node *list,
		  const struct provcap_yaml_node *item)
{
	if (!list || list->kind != PROVCAP_YAML_SEQUENCE)
		return item ? NULL : list;
	item = item ? item + 1 : list->children;
	return list->count && item < list->children + list->count ? item : NULL;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): @item is a name that is declared. */
#define provcap_yaml_for_each(item, list)           \
	for (const struct provcap_yaml_node *item = \
		     provcap_yaml_next(list, NULL); \
	     item; item = provcap_yaml_next(list, item))
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
