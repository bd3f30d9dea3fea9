/* SPDX-License-Identifier: GPL-2.0 */
/* A correlation matches when other rules have matched often enough, or together, within a time. */
#ifndef PROVCAP_RULES_CORRELATION_H
#define PROVCAP_RULES_CORRELATION_H

#include "rule.h"

#define PROVCAP_COUNT_MAX 10000
#define PROVCAP_CORRELATED_FIELDS_MAX 16

enum provcap_correlation_type {
	PROVCAP_EVENT_COUNT,
	PROVCAP_VALUE_COUNT,
	PROVCAP_VALUE_SUM,
	PROVCAP_VALUE_AVG,
	PROVCAP_TEMPORAL,
	PROVCAP_TEMPORAL_ORDERED,
};

/* A rule that is named, and its fields: first those that group, and then those that count. */
struct provcap_correlated {
	struct provcap_sigma_rule *rule;
	int fields[PROVCAP_CORRELATED_FIELDS_MAX];
};

struct provcap_bound {
	enum provcap_comparison comparison;
	double number;
};

struct provcap_correlation {
	enum provcap_correlation_type type;
	GArray *members; /* of struct provcap_correlated */
	guint grouping, counted; /* how many fields of each kind */
	u64 span;
	GArray *bounds;
	bool generates; /* its members raise their own alerts too */
	/* A later event could undo the match, so a window is judged only when it has ended. */
	bool waits;
};

/* Returns the rule that @node names, ready for use, or NULL. */
typedef struct provcap_sigma_rule *
provcap_rule_finder(void *context, const struct provcap_yaml_node *node,
		    GError **error);

bool provcap_correlation_read(struct provcap_sigma_rule *rule,
			      provcap_rule_finder *find, void *context,
			      GError **error);
void provcap_correlation_free(struct provcap_correlation *correlation);

#endif
