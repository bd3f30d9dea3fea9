/* SPDX-License-Identifier: GPL-2.0 */
/* A rule in Sigma's format: either a detection, which judges events, or a correlation of others. */
#ifndef PROVCAP_RULES_RULE_H
#define PROVCAP_RULES_RULE_H

#include "expression.h"

enum provcap_level {
	PROVCAP_INFORMATIONAL,
	PROVCAP_LOW,
	PROVCAP_MEDIUM,
	PROVCAP_HIGH,
	PROVCAP_CRITICAL,
	PROVCAP_LEVELS
};

/* Its texts and nodes belong to the YAML of its file. */
struct provcap_sigma_rule {
	const char *file;
	const struct provcap_yaml_node *document;
	const char *title;
	const char *id, *name, *author, *description; /* each may be NULL */
	enum provcap_level level;
	GPtrArray *tags;
	bool is_usable;
	bool is_quiet; /* it only feeds correlations, and raises no alert itself */
	GPtrArray *fed; /* the correlations that name it */

	/* A detection has these. */
	struct provcap_compiler compiler;
	struct provcap_expression *expression;
	u32 sources; /* those of its log source that it is tried on */
	u64 last_match; /* for whoever tries it, to match each record only once */

	struct provcap_correlation *correlation; /* or NULL */
};

const char *provcap_level_name(enum provcap_level level);
bool provcap_level_parse(const char *name, enum provcap_level *level);

/* This does not fail. provcap_rule_read() then says whether the rule can be used. */
struct provcap_sigma_rule *
provcap_rule_new(const char *file, const struct provcap_yaml_node *document);
bool provcap_rule_read(struct provcap_sigma_rule *rule,
		       GHashTable *placeholders, GError **error);
void provcap_rule_free(void *rule);

/* Returns the sources that @document names, or zero. */
u32 provcap_read_logsource(const struct provcap_yaml_node *document,
			   GError **error);
/* Returns what @rule would be with the searches of @filter as an exception, or NULL. */
struct provcap_expression *
provcap_rule_with_filter(struct provcap_sigma_rule *rule,
			 const struct provcap_yaml_node *filter,
			 GError **error);

#endif
