// SPDX-License-Identifier: GPL-2.0
/*
 * Builds and searches the index of a policy's rules, which rules.h describes.
 */
#include "rules.h"

/*
 * Returns the slot of the child of @parent called @name, or the empty slot
 * where it would be inserted. The linear probe always ends, because at least
 * half of the slots are empty.
 */
static struct provcap_rule_slot *slot_of(const struct provcap_rules *rules,
					 u32 parent, const u8 *name,
					 size_t length)
{
	const u64 golden_ratio = 0x9e3779b97f4a7c15;
	u64 hash = parent * golden_ratio;

	for (size_t i = 0; i < length; i++)
		hash = (hash ^ name[i]) * golden_ratio;

	for (u32 index = hash >> 32;; index++) {
		struct provcap_rule_slot *slot =
			&rules->branches[index & (rules->slots - 1)];

		if (slot->parent == PROVCAP_NO_BRANCH ||
		    (slot->parent == parent && slot->length == length &&
		     memcmp(rules->bytes + slot->name, name, length) == 0))
			return slot;
	}
}

/*
 * Returns the child called @name of @parent, which is a branch or the root of a
 * trie, or PROVCAP_NO_BRANCH if there is none.
 */
u32 provcap_rules_step(const struct provcap_rules *rules, u32 parent,
		       const void *name, size_t length)
{
	const struct provcap_rule_slot *slot =
		slot_of(rules, parent, name, length);

	return slot->parent == PROVCAP_NO_BRANCH ? PROVCAP_NO_BRANCH :
						   slot - rules->branches + 1;
}

static size_t component_length(const char *name, const char *end)
{
	const char *slash = memchr(name, '/', end - name);

	return (slash ?: end) - name;
}

/*
 * Returns a bit for the kind of each rule in @tree whose path is a prefix of
 * @path.
 */
u32 provcap_rules_match(const struct provcap_rules *rules, u32 tree,
			const char *path, size_t length)
{
	const char *end = path + length;
	u32 branch = tree, kinds = 0;

	for (; path < end && branch != PROVCAP_NO_BRANCH; path += length + 1) {
		length = component_length(path, end);
		branch = provcap_rules_step(rules, branch, path, length);
		kinds |= provcap_rules_at(rules, branch);
	}
	return kinds;
}

static u32 insert(struct provcap_rules *rules, u32 parent, const void *name,
		  size_t length)
{
	struct provcap_rule_slot *slot = slot_of(rules, parent, name, length);

	slot->parent = parent;
	slot->name = name - rules->bytes;
	slot->length = length;
	return slot - rules->branches + 1;
}

static u32 insert_path(struct provcap_rules *rules, u32 branch,
		       const struct provcap_rule *rule)
{
	const char *name = provcap_rule_text(rule), *end = name + rule->size;

	for (size_t length; name < end; name += length + 1) {
		length = component_length(name, end);
		branch = insert(rules, branch, name, length);
	}
	return branch;
}

static u32 insert_rule(struct provcap_rules *rules,
		       const struct provcap_rule *rule)
{
	switch (rule->kind) {
	case PROVCAP_RULE_ALWAYS_INCLUDE_PATH:
	case PROVCAP_RULE_EXCLUDE_PATH:
		return insert_path(rules, PROVCAP_TREE_PATHS, rule);
	case PROVCAP_RULE_INCLUDE_ONLY:
		return insert_path(
			rules, PROVCAP_TREE_INCLUDE_ONLY + rule->subject, rule);
	case PROVCAP_RULE_INCLUDE_CGROUP:
	case PROVCAP_RULE_EXCLUDE_CGROUP:
		return insert_path(rules, PROVCAP_TREE_CGROUPS, rule);
	case PROVCAP_RULE_EXCLUDE_COMM:
		return insert(rules, PROVCAP_TREE_COMMS,
			      provcap_rule_text(rule), rule->size);
	case PROVCAP_RULE_EXCLUDE_UID:
		return insert(rules, PROVCAP_TREE_UIDS, &rule->number,
			      sizeof(rule->number));
	default:
		return PROVCAP_NO_BRANCH;
	}
}

/*
 * Build the index of @rules, which have been checked, in @branches. That array
 * has @rules->slots elements, all zeroed.
 */
void provcap_rules_index(struct provcap_rules *rules,
			 struct provcap_rule_slot *branches)
{
	const struct provcap_rule *rule;

	rules->branches = branches;
	provcap_for_each_rule(rule, rules->bytes, rules->size) {
		u32 branch = insert_rule(rules, rule);

		if (branch != PROVCAP_NO_BRANCH)
			branches[branch - 1].kinds |= BIT(rule->kind);
	}
}
