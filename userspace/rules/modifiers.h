/* SPDX-License-Identifier: GPL-2.0 */
/* Compiles one line of a search, such as "Image|endswith: /curl". */
#ifndef PROVCAP_RULES_MODIFIERS_H
#define PROVCAP_RULES_MODIFIERS_H

#include "expression.h"

/* @key is a field with its modifiers, or NULL for keywords. @values is one value or a list. */
struct provcap_expression *
provcap_compile_item(struct provcap_compiler *compiler,
		     const struct provcap_yaml_node *key,
		     const struct provcap_yaml_node *values, GError **error);

#endif
