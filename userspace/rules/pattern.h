/* SPDX-License-Identifier: GPL-2.0 */
/* A pattern is one value of a rule, with its modifiers applied, and ready to be matched. */
#ifndef PROVCAP_RULES_PATTERN_H
#define PROVCAP_RULES_PATTERN_H

#include "records/network.h"
#include "util/error.h"
#include "values.h"

/* In a glob, these bytes stand for wildcards. UTF-8 has none of them. */
#define PROVCAP_GLOB_ANY '\xfd'
#define PROVCAP_GLOB_DASH '\xfe'
#define PROVCAP_GLOB_ONE '\xff'
#define PROVCAP_GLOB_WILDCARDS "\xfd\xfe\xff"

enum provcap_pattern_kind {
	/* These compare with @text, which has no wildcard, or with the field @other. */
	PROVCAP_PATTERN_EQUAL,
	PROVCAP_PATTERN_START,
	PROVCAP_PATTERN_END,
	PROVCAP_PATTERN_WITHIN,

	PROVCAP_PATTERN_GLOB,
	PROVCAP_PATTERN_REGEX,
	PROVCAP_PATTERN_NETWORK,
	PROVCAP_PATTERN_NUMBER,
	PROVCAP_PATTERN_PRESENT,
};

/* A comparison is a mask of the outcomes that it accepts. */
enum provcap_comparison {
	PROVCAP_LESS = 1 << 0,
	PROVCAP_EQUAL = 1 << 1,
	PROVCAP_GREATER = 1 << 2,
};

struct provcap_pattern {
	enum provcap_pattern_kind kind;
	bool cased;
	bool has_other;
	int other;
	char *text; /* in lower case, unless it is @cased */
	size_t size;
	void *regex;
	struct provcap_network network;
	double number;
	enum provcap_comparison comparison;
	/* Unless this is NULL, the field is a time, and this format gives the number. */
	const char *time_part;
};

/* Returns zero unless @name is one of Sigma's, such as "gte". */
enum provcap_comparison provcap_comparison_named(const char *name);
bool provcap_compare(double left, enum provcap_comparison comparison,
		     double right);
bool provcap_parse_number(const char *text, double *number);

void provcap_pattern_set_glob(struct provcap_pattern *pattern,
			      const char *glob);
/* @flags has some of the letters i, m and s. */
bool provcap_pattern_set_regex(struct provcap_pattern *pattern,
			       const char *regex, const char *flags,
			       GError **error);
void provcap_pattern_clear(void *pattern);

/* Whether any of the @count @patterns matches any of @field, which is of the event of @values. */
bool provcap_patterns_match(const struct provcap_pattern *patterns, guint count,
			    const struct provcap_field_values *field,
			    struct provcap_event_values *values);

#endif
