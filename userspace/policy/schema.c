// SPDX-License-Identifier: GPL-2.0
#include <glib.h>

#include "schema.h"

/* A key may be missing, or have nothing after it. */
#define OPTIONAL (CYAML_FLAG_OPTIONAL | CYAML_FLAG_POINTER_NULL_STR)

static const cyaml_schema_value_t item = { CYAML_VALUE_STRING(
	CYAML_FLAG_POINTER, char, 0, CYAML_UNLIMITED) };

static cyaml_schema_field_t at(cyaml_schema_field_t field, const char *key,
			       unsigned int index)
{
	field.key = key;
	field.data_offset += index * sizeof(struct provcap_setting);
	field.count_offset += index * sizeof(struct provcap_setting);
	return field;
}

static cyaml_schema_field_t scalar(const char *key, unsigned int index)
{
	return at((cyaml_schema_field_t)CYAML_FIELD_STRING_PTR(
			  "", OPTIONAL, struct provcap_setting, scalar, 0,
			  CYAML_UNLIMITED),
		  key, index);
}

static cyaml_schema_field_t list(const char *key, unsigned int index)
{
	return at((cyaml_schema_field_t)CYAML_FIELD_SEQUENCE_COUNT(
			  "", OPTIONAL, struct provcap_setting, items, count,
			  &item, 0, CYAML_UNLIMITED),
		  key, index);
}

static cyaml_schema_field_t section(const char *key, unsigned int index,
				    const cyaml_schema_field_t *members)
{
	return at((cyaml_schema_field_t)CYAML_FIELD_MAPPING_PTR(
			  "", OPTIONAL, struct provcap_setting, section,
			  members),
		  key, index);
}

/* The key at the top of a file under which rules of @kind are written. */
const char *provcap_policy_key(enum provcap_rule_kind kind)
{
	if (kind == PROVCAP_RULE_INCLUDE_CGROUP ||
	    kind == PROVCAP_RULE_EXCLUDE_CGROUP)
		return "cgroups";
	return kind == PROVCAP_RULE_NO_FLOW_CACHE ? "flow_cache" :
						    provcap_rule_key(kind);
}

/* Every event and class is a key, so that a rule can be refused with its reason. */
const cyaml_schema_value_t *provcap_policy_schema(void)
{
	static cyaml_schema_field_t top[PROVCAP_EVENT_LIMIT], cgroups[3],
		events[PROVCAP_EVENT_LIMIT], classes[PROVCAP_CLASS_SLOTS + 1];
	static const cyaml_schema_value_t schema = { CYAML_VALUE_MAPPING(
		CYAML_FLAG_POINTER_NULL_STR, struct provcap_section, top) };
	cyaml_schema_field_t *field = top;

	for (unsigned int type = 1; provcap_event_info(type); type++)
		events[type - 1] = list(provcap_event_info(type)->name, type);
	for (unsigned int i = 0; provcap_class_name(i); i++)
		classes[i] = scalar(provcap_class_name(i), i);
	cgroups[0] = list("include", PROVCAP_RULE_INCLUDE_CGROUP);
	cgroups[1] = list("exclude", PROVCAP_RULE_EXCLUDE_CGROUP);

	for (unsigned int kind = 1; provcap_rule_key(kind); kind++) {
		const char *key = provcap_policy_key(kind);

		if (kind == PROVCAP_RULE_INCLUDE_ONLY)
			*field++ = section(key, kind, events);
		else if (kind == PROVCAP_RULE_INCLUDE_CGROUP)
			*field++ = section(key, kind, cgroups);
		else if (kind == PROVCAP_RULE_SAMPLE)
			*field++ = section(key, kind, classes);
		else if (kind > PROVCAP_RULE_SAMPLE)
			*field++ = scalar(key, kind);
		else if (kind != PROVCAP_RULE_EXCLUDE_CGROUP)
			*field++ = list(key, kind);
	}
	return &schema;
}
