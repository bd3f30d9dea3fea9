/* SPDX-License-Identifier: GPL-2.0 */
/* Compiles the detection of a rule or a filter: its named searches, and its condition. */
#ifndef PROVCAP_RULES_DETECTION_H
#define PROVCAP_RULES_DETECTION_H

#include "expression.h"

/* In a filter, the key "rules" of @detection is no search. */
struct provcap_expression *
provcap_compile_detection(struct provcap_compiler *compiler,
			  const struct provcap_yaml_node *detection,
			  bool is_filter, GError **error);

#endif
