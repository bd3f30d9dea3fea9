// SPDX-License-Identifier: GPL-2.0
/*
 * Fuzzes both forms of a policy.
 *
 * Each input is tried as the payload of PROVCAP_IOC_SET_POLICY, through the
 * module's own source, and as a policy file. Valid rules are also printed and the
 * text is parsed, which gives the YAML reader well-formed input.
 */
#include "common/rules.h"
#include "fuzz.h"
#include "policy/policy.h"

static GBytes *parse(const char *text, size_t size)
{
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GError) error = NULL;
	GBytes *rules =
		provcap_policy_parse("input", text, size, warnings, &error);

	g_assert_true(!rules != !error);
	return rules;
}

/* Returns the rules that the printed form of @rules stands for, or NULL. */
static GBytes *print_and_parse(GBytes *rules)
{
	g_autofree char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	bool printed = provcap_policy_print(out, rules, NULL);

	fclose(out);
	g_assert_true(printed == (size > 0));
	return printed ? parse(text, size) : NULL;
}

/* Rules that came from a file must be unchanged by printing and parsing. Frees @rules. */
static void check_round_trip(GBytes *rules)
{
	g_autoptr(GBytes) again = rules ? print_and_parse(rules) : NULL;

	g_assert_true(!rules || (again && g_bytes_equal(rules, again)));
	g_bytes_unref(rules);
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
	g_autofree void *bytes = g_memdup2(input, size);
	g_autofree struct provcap_rule_slot *slots = NULL;
	g_autoptr(GBytes) payload = g_bytes_new_static(bytes, size);
	const struct provcap_rule *rule;
	struct provcap_refusal refusal;
	struct provcap_rules rules;
	char text[40];

	if (!size)
		return 0;
	check_round_trip(parse(bytes, size));
	if (!provcap_rules_check(&rules, bytes, size, &refusal)) {
		g_assert_true(refusal.reason && refusal.offset <= size);
		return 0;
	}
	check_round_trip(print_and_parse(payload));
	slots = g_new0(struct provcap_rule_slot, rules.slots);
	provcap_rules_index(&rules, slots);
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
