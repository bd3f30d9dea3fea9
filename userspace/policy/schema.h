/* SPDX-License-Identifier: GPL-2.0 */
/* Describes the keys of a policy file, and checks a YAML document against them. */
#ifndef PROVCAP_SCHEMA_H
#define PROVCAP_SCHEMA_H

#include "common/rules.h"
#include "util/yaml_tree.h"

/* A place in a policy file that takes one value, or a list of values. */
struct provcap_setting {
	const char *key; /* at the top level */
	const char *subkey; /* in the mapping under @key, or NULL */
	bool is_list;
	enum provcap_rule_kind kind; /* of the rules that its values become */
	u16 subject; /* the event type or class that @subkey names, or zero */
};

/*
 * Returns every setting, in the order in which a policy is printed. Those that share
 * a key are adjacent, and an entry with no key ends the array. The caller frees it.
 */
struct provcap_setting *provcap_policy_settings(void);

/*
 * Checks that @root has only known keys, each of them once, and that each value is a
 * scalar, a list or a mapping as its key requires. @name is the file's, for errors.
 */
bool provcap_policy_check_structure(const char *name,
				    const struct provcap_yaml_node *root,
				    const struct provcap_setting *settings,
				    GError **error);

/* Returns the scalar or list that @root gives for @setting, or NULL if it is unset. */
const struct provcap_yaml_node *
provcap_setting_value(const struct provcap_setting *setting,
		      const struct provcap_yaml_node *root);

#endif
