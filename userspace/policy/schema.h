/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A policy file as libcyaml sees it. Every scalar is kept as text, since libcyaml
 * would take any unknown word for true.
 */
#ifndef PROVCAP_SCHEMA_H
#define PROVCAP_SCHEMA_H

#include <cyaml/cyaml.h>

#include "common/rules.h"

struct provcap_section;

/* The value of one key. Only the member that its form uses is set. */
struct provcap_setting {
	char *scalar;
	char **items;
	unsigned int count;
	struct provcap_section *section;
};

/*
 * Settings go by the kind of their rules, but by event type in include_only and by
 * class in sample. The section of both cgroup rules is that of the first.
 */
struct provcap_section {
	struct provcap_setting settings[PROVCAP_EVENT_LIMIT];
};

const cyaml_schema_value_t *provcap_policy_schema(void);
const char *provcap_policy_key(enum provcap_rule_kind kind);

#endif
