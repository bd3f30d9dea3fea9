/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A rule set is the rules of some files, with their placeholders filled in, their filters applied
 * and their correlations joined. A rule is used whole or not at all.
 */
#ifndef PROVCAP_RULES_RULESET_H
#define PROVCAP_RULES_RULESET_H

#include "rule.h"
#include "files.h"

/* Rules from a file whose name starts so give way to a user's rule with the same id. */
#define PROVCAP_SHIPPED_PREFIX "(shipped) "

struct provcap_ruleset {
	/* The caller reads files into this. Rules that cannot be used are added to its problems. */
	struct provcap_rule_files files;
	GPtrArray *rules; /* the usable ones, each after those that it names */
	guint filters; /* how many have been applied */

	/* Private. */
	GPtrArray *all;
	GHashTable *placeholders;
	int depth; /* of the correlations that are being read */
};

struct provcap_ruleset *provcap_ruleset_new(void);
void provcap_ruleset_free(struct provcap_ruleset *set);

/* @value is written as in a rule. */
void provcap_ruleset_add_placeholder(struct provcap_ruleset *set,
				     const char *name, const char *value);
/* Whether any of the documents so far is a rule, and not a filter or a list of placeholders. */
bool provcap_ruleset_has_rules(const struct provcap_ruleset *set);
/* Call this once, when all files have been read. */
void provcap_ruleset_compile(struct provcap_ruleset *set);

#endif
