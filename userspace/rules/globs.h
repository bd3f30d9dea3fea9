/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a rule's value into the globs that it stands for. pattern.h has their wildcards. */
#ifndef PROVCAP_RULES_GLOBS_H
#define PROVCAP_RULES_GLOBS_H

#include "expression.h"

/* Whether the modifier @name changes the text of a value. */
bool provcap_is_transform(const char *name);
/* Returns a new array, or NULL. @transforms are applied in order. */
GPtrArray *provcap_globs_of(const struct provcap_yaml_node *value,
			    const GPtrArray *transforms,
			    GHashTable *placeholders, GError **error);

#endif
