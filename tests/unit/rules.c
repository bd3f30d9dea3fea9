// SPDX-License-Identifier: GPL-2.0
/* Tests the validation of a policy's rules, and lookups in their index. */
#include "common/rules.h"
#include "unit.h"

static void add_rule(GByteArray *bytes, u16 kind, const char *text)
{
	size_t span = PROVCAP_RULE_SPAN(strlen(text));
	g_autofree struct provcap_rule *rule = g_malloc0(span);

	*rule = (struct provcap_rule){ .kind = kind, .size = strlen(text) };
	memcpy(rule + 1, text, rule->size);
	g_byte_array_append(bytes, (void *)rule, span);
}

static char *random_path(GRand *random)
{
	static const char *const names[] = { "/a", "/ab", "/abc", "/b", "/é" };
	GString *path = g_string_new(NULL);

	for (int depth = g_rand_int_range(random, 1, 8); depth; depth--)
		g_string_append(path, names[g_rand_int_range(random, 0, 5)]);
	return g_string_free(path, FALSE);
}

static bool lies_under(const char *path, const char *prefix)
{
	return g_str_has_prefix(path, prefix) &&
	       strchr("/", path[strlen(prefix)]);
}

TEST(rules_match_as_a_search_of_all_prefixes_does)
{
	g_autoptr(GPtrArray) prefixes = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GByteArray) bytes = g_byte_array_new();
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	g_autofree struct provcap_rule_slot *branches = NULL;
	struct provcap_refusal refusal;
	struct provcap_rules rules;
	int outcomes[2] = { 0 };

	while (prefixes->len < 4096) {
		g_autofree char *path = random_path(random);

		if (strlen(path) < 14)
			continue;
		add_rule(bytes, PROVCAP_RULE_EXCLUDE_PATH, path);
		g_ptr_array_add(prefixes, g_steal_pointer(&path));
	}
	ck_assert(
		provcap_rules_check(&rules, bytes->data, bytes->len, &refusal));
	branches = g_new0(struct provcap_rule_slot, rules.slots);
	provcap_rules_index(&rules, branches);

	for (int i = 0; i < 2000; i++) {
		g_autofree char *path = random_path(random);
		bool expected = false;

		for (guint j = 0; j < prefixes->len; j++)
			expected |= lies_under(path, prefixes->pdata[j]);
		ck_assert_uint_eq(provcap_rules_match(&rules,
						      PROVCAP_TREE_PATHS, path,
						      strlen(path)),
				  expected * BIT(PROVCAP_RULE_EXCLUDE_PATH));
		outcomes[expected]++;
	}
	ck_assert(outcomes[false] > 100 && outcomes[true] > 100);
}
END_TEST

TEST(rules_that_are_cut_anywhere_are_refused)
{
	g_autoptr(GByteArray) bytes = g_byte_array_new();
	struct provcap_refusal refusal;
	struct provcap_rules rules;

	add_rule(bytes, PROVCAP_RULE_EXCLUDE_PATH, "/some/path");
	for (guint size = 1; size <= bytes->len; size++) {
		g_autofree void *copy = g_memdup2(bytes->data, size);

		ck_assert_int_eq(provcap_rules_check(&rules, copy, size,
						     &refusal),
				 size == bytes->len);
	}
}
END_TEST
