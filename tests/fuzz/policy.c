// SPDX-License-Identifier: GPL-2.0
/* The payload of PROVCAP_IOC_SET_POLICY, through the module's own source. */
#include "common/rules.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
	g_autofree void *bytes = g_memdup2(input, size);
	g_autofree struct provcap_rule_slot *branches = NULL;
	const struct provcap_rule *rule;
	struct provcap_refusal refusal;
	struct provcap_rules rules;
	char text[40];

	if (!size)
		return 0;
	if (!provcap_rules_check(&rules, bytes, size, &refusal)) {
		g_assert_true(refusal.reason && refusal.offset <= size);
		return 0;
	}
	branches = g_new0(struct provcap_rule_slot, rules.slots);
	provcap_rules_index(&rules, branches);
	provcap_for_each_rule(rule, bytes, size) {
		u32 kinds = provcap_rules_match(&rules, PROVCAP_TREE_PATHS,
						provcap_rule_text(rule),
						rule->size);

		g_assert_true(rule->kind != PROVCAP_RULE_EXCLUDE_PATH ||
			      kinds & BIT(rule->kind));
		provcap_rule_print(text, sizeof(text), rule);
	}
	return 0;
}
