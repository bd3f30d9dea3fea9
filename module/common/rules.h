/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares how the rules of a policy are validated, and indexed so that a
 * lookup costs the same however many rules there are.
 *
 * The index is a set of tries, for paths, cgroups, comms and uids. A branch is
 * an entry of a trie, such as one directory of a path. All tries share one hash
 * table, which maps a parent branch and a name to the child branch, so a path
 * is looked up one component at a time.
 */
#ifndef PROVCAP_RULES_H
#define PROVCAP_RULES_H

#include <provcap/ioctl.h>

#include "record.h"

#define PROVCAP_NO_BRANCH 0

/*
 * The roots of the tries, from which lookups start. In a trie of paths, the
 * root directory is the child with the empty name.
 */
enum provcap_tree {
	PROVCAP_TREE_PATHS = 1 << 30,
	PROVCAP_TREE_CGROUPS,
	PROVCAP_TREE_COMMS,
	PROVCAP_TREE_UIDS,
	PROVCAP_TREE_INCLUDE_ONLY, /* plus the type of the event */
};

struct provcap_rule_slot {
	u32 parent; /* PROVCAP_NO_BRANCH in an empty slot */
	u32 name; /* an offset into the rules */
	u16 length;
	u16 kinds; /* a bit for each kind of rule that ends here */
};

struct provcap_rules {
	const void *bytes;
	u32 size;
	u32 count;
	u32 kinds; /* a bit for each kind of rule that there is */
	u32 argv_max;
	/*
	 * The share of each class that sampling keeps, out of
	 * PROVCAP_SAMPLE_ALL.
	 */
	u32 kept[PROVCAP_CLASS_SLOTS];
	bool disabled[PROVCAP_EVENT_LIMIT];
	/* Whether an include_only rule limits the event to certain paths. */
	bool confined[PROVCAP_EVENT_LIMIT];
	bool hides_flows; /* a trace could differ because of these rules */
	u32 slots; /* the size of the table that provcap_rules_index() needs */
	struct provcap_rule_slot *branches;
};

struct provcap_refusal {
	const char *reason;
	u32 offset;
	bool too_large;
};

const char *provcap_rule_key(unsigned int kind);
const char *provcap_rule_fault(const struct provcap_rule *rule);
size_t provcap_rule_print(char *text, size_t size,
			  const struct provcap_rule *rule);

bool provcap_rules_check(struct provcap_rules *rules, const void *bytes,
			 u32 size, struct provcap_refusal *refusal);
void provcap_rules_index(struct provcap_rules *rules,
			 struct provcap_rule_slot *branches);

u32 provcap_rules_step(const struct provcap_rules *rules, u32 parent,
		       const void *name, size_t length);
u32 provcap_rules_match(const struct provcap_rules *rules, u32 tree,
			const char *path, size_t length);

static inline const char *provcap_rule_text(const struct provcap_rule *rule)
{
	return (const void *)(rule + 1);
}

static inline bool provcap_rules_have(const struct provcap_rules *rules,
				      enum provcap_rule_kind kind)
{
	return rules->kinds & BIT(kind);
}

/* A bit for each kind of rule that ends at @branch. */
static inline u32 provcap_rules_at(const struct provcap_rules *rules,
				   u32 branch)
{
	return branch == PROVCAP_NO_BRANCH ? 0 :
					     rules->branches[branch - 1].kinds;
}

/* Only for rules that have been checked. */
#define provcap_for_each_rule(rule, bytes, length)                    \
	for ((rule) = (const void *)(bytes);                          \
	     (const void *)(rule) < (const void *)(bytes) + (length); \
	     (rule) = (const void *)(rule) + PROVCAP_RULE_SPAN((rule)->size))

#endif
