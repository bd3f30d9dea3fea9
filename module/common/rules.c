// SPDX-License-Identifier: GPL-2.0
/*
 * Validates the rules of a policy, summarises them in a struct provcap_rules,
 * and prints them. rules_index.c builds the index that hooks search.
 */
#include "rules.h"

#define PATH_LENGTH_MAX 4095
#define NAME_LENGTH_MAX 255
#define COMM_LENGTH_MAX 15

/* The operands that a kind of rule has. */
enum part {
	PART_PATH = 1,
	PART_COMM = 2,
	PART_NUMBER = 4,
	PART_EVENT = 8,
	PART_CLASS = 16,
};

static const struct {
	const char *key;
	unsigned int parts;
} kinds[] = {
	[PROVCAP_RULE_ALWAYS_INCLUDE_PATH] = { "always_include_path_prefixes",
					       PART_PATH },
	[PROVCAP_RULE_EXCLUDE_PATH] = { "exclude_path_prefixes", PART_PATH },
	[PROVCAP_RULE_EXCLUDE_COMM] = { "exclude_comms", PART_COMM },
	[PROVCAP_RULE_EXCLUDE_UID] = { "exclude_uids", PART_NUMBER },
	[PROVCAP_RULE_INCLUDE_ONLY] = { "include_only",
					PART_EVENT | PART_PATH },
	[PROVCAP_RULE_DISABLE] = { "disable", PART_EVENT },
	[PROVCAP_RULE_INCLUDE_CGROUP] = { "cgroups.include", PART_PATH },
	[PROVCAP_RULE_EXCLUDE_CGROUP] = { "cgroups.exclude", PART_PATH },
	[PROVCAP_RULE_SAMPLE] = { "sample", PART_CLASS | PART_NUMBER },
	[PROVCAP_RULE_ARGV_MAX] = { "argv_max_bytes", PART_NUMBER },
	[PROVCAP_RULE_CAPTURE_ENV] = { "capture_env", 0 },
	[PROVCAP_RULE_NO_FLOW_CACHE] = { "no_flow_cache", 0 },
	[PROVCAP_RULE_EXCLUDE_IN_ALL_MOUNTS] = { "exclude_paths_in_all_mounts",
						 0 },
};

/*
 * The policy file's key for rules of @kind, or NULL for a kind that is newer
 * than this code.
 */
const char *provcap_rule_key(unsigned int kind)
{
	return kind < ARRAY_SIZE(kinds) ? kinds[kind].key : NULL;
}

static const char *path_fault(const char *path, size_t size)
{
	const char *end = path + size;

	if (!size || *path != '/')
		return "a path must start with /";
	if (size > PATH_LENGTH_MAX)
		return "a path can have at most 4095 bytes";

	while (size > 1 && path < end) {
		const char *name = path + 1;
		size_t length;

		path = memchr(name, '/', end - name) ?: end;
		length = path - name;
		if (length <= 2 && memcmp(name, "..", length) == 0)
			return "a path must be the real one, with no empty name, . or .. in it";
		if (length > NAME_LENGTH_MAX)
			return "a name in a path can have at most 255 bytes";
	}
	return NULL;
}

static const char *event_fault(const struct provcap_rule *rule)
{
	const struct provcap_event_info *info =
		provcap_event_info(rule->subject);

	if (!info)
		return "there is no such event";
	if (rule->kind == PROVCAP_RULE_INCLUDE_ONLY)
		return info->class == PROVCAP_CLASS_FILE ?
			       NULL :
			       "only events of the file class can be confined to paths";
	if (info->class == PROVCAP_CLASS_SENSOR)
		return "sensor events cannot be disabled, since they tell what is not recorded";
	if (rule->subject == PROVCAP_EVENT_SOCKET_PRESENT ||
	    rule->subject == PROVCAP_EVENT_CONTAINER_START ||
	    rule->subject == PROVCAP_EVENT_CONTAINER_STOP)
		return "the recorder adds this event, so it has no hook to disable";
	return NULL;
}

static const char *number_fault(const struct provcap_rule *rule)
{
	if (rule->kind == PROVCAP_RULE_ARGV_MAX &&
	    rule->number > PROVCAP_ARGV_MAX)
		return "at most 32768 bytes of arguments can be kept";
	if (rule->kind != PROVCAP_RULE_SAMPLE)
		return NULL;
	if (!provcap_class_is_sampleable(rule->subject))
		return "only file, network and ipc events can be sampled: every trace depends on the others";
	return rule->number > PROVCAP_SAMPLE_ALL ?
		       "a share cannot be more than all" :
		       NULL;
}

static bool has_nonzero_unused_bytes(const struct provcap_rule *rule,
				     unsigned int parts)
{
	const char *text = provcap_rule_text(rule);

	for (size_t i = rule->size; i % PROVCAP_ALIGN; i++) {
		if (text[i])
			return true;
	}
	return rule->reserved || (rule->number && !(parts & PART_NUMBER)) ||
	       (rule->subject && !(parts & (PART_EVENT | PART_CLASS))) ||
	       (rule->size && !(parts & (PART_PATH | PART_COMM)));
}

/*
 * Returns a message that says what is wrong with @rule, or NULL if it is valid.
 * The caller has checked that the rule's whole span can be read.
 */
const char *provcap_rule_fault(const struct provcap_rule *rule)
{
	const char *text = provcap_rule_text(rule);
	unsigned int parts;

	if (!provcap_rule_key(rule->kind))
		return "there is no such kind of rule";
	parts = kinds[rule->kind].parts;
	if (has_nonzero_unused_bytes(rule, parts))
		return "bytes that the rule does not use must be zero";
	if (memchr(text, '\0', rule->size))
		return "a name cannot hold a NUL";
	if (parts & PART_COMM && (!rule->size || rule->size > COMM_LENGTH_MAX))
		return "a comm has 1 to 15 bytes, since the kernel cuts longer names there";
	if (parts & PART_EVENT && event_fault(rule))
		return event_fault(rule);
	return parts & PART_PATH ? path_fault(text, rule->size) :
				   number_fault(rule);
}

/*
 * Print @rule for a sensor.policy record, as in "include_only file.open /etc".
 * The buffer and the result are as for snprintf().
 */
size_t provcap_rule_print(char *text, size_t size,
			  const struct provcap_rule *rule)
{
	unsigned int parts = kinds[rule->kind].parts;
	const char *subject = "";
	char number[24] = "";

	if (parts & PART_EVENT)
		subject = provcap_event_info(rule->subject)->name;
	if (parts & PART_CLASS) {
		subject = provcap_class_name(rule->subject);
		snprintf(number, sizeof(number), " %u.%06u",
			 rule->number / PROVCAP_SAMPLE_ALL,
			 rule->number % PROVCAP_SAMPLE_ALL);
	} else if (parts & PART_NUMBER) {
		snprintf(number, sizeof(number), " %u", rule->number);
	}
	return snprintf(text, size, "%s%s%s%s%s%.*s", kinds[rule->kind].key,
			*subject ? " " : "", subject, number,
			rule->size ? " " : "", (int)rule->size,
			provcap_rule_text(rule));
}

static bool can_hide_a_flow(const struct provcap_rule *rule)
{
	switch (rule->kind) {
	case PROVCAP_RULE_INCLUDE_ONLY:
	case PROVCAP_RULE_DISABLE:
		return provcap_event_info(rule->subject)->edge !=
		       PROVCAP_EDGE_NONE;
	case PROVCAP_RULE_SAMPLE:
		return rule->number < PROVCAP_SAMPLE_ALL;
	case PROVCAP_RULE_EXCLUDE_PATH:
	case PROVCAP_RULE_EXCLUDE_COMM:
	case PROVCAP_RULE_EXCLUDE_UID:
	case PROVCAP_RULE_INCLUDE_CGROUP:
	case PROVCAP_RULE_EXCLUDE_CGROUP:
		return true;
	default:
		return false;
	}
}

/*
 * Add @rule to the summary in @rules, and return the number of its path
 * components. If two rules set the same value, the later one wins.
 */
static u32 add_to_summary(struct provcap_rules *rules,
			  const struct provcap_rule *rule)
{
	u32 slashes = 0;

	rules->count++;
	rules->kinds |= BIT(rule->kind);
	rules->hides_flows |= can_hide_a_flow(rule);
	if (rule->kind == PROVCAP_RULE_DISABLE)
		rules->disabled[rule->subject] = true;
	else if (rule->kind == PROVCAP_RULE_INCLUDE_ONLY)
		rules->confined[rule->subject] = true;
	else if (rule->kind == PROVCAP_RULE_SAMPLE)
		rules->kept[rule->subject] = rule->number;
	else if (rule->kind == PROVCAP_RULE_ARGV_MAX)
		rules->argv_max = rule->number;

	for (u32 i = 0; i < rule->size; i++)
		slashes += provcap_rule_text(rule)[i] == '/';
	return slashes;
}

static bool refuse(struct provcap_refusal *refusal, u32 offset, bool too_large,
		   const char *reason)
{
	*refusal = (struct provcap_refusal){ reason, offset, too_large };
	return false;
}

/*
 * Validate the @size bytes of rules at @bytes, and fill in all of @rules except
 * the index. On failure, @refusal says where and why. @bytes must be aligned,
 * and stay valid for as long as @rules is used.
 */
bool provcap_rules_check(struct provcap_rules *rules, const void *bytes,
			 u32 size, struct provcap_refusal *refusal)
{
	u32 offset = 0, components = 0;

	*rules = (struct provcap_rules){ .bytes = bytes,
					 .size = size,
					 .argv_max = PROVCAP_ARGV_DEFAULT,
					 .slots = 2 };
	for (int i = 0; i < PROVCAP_CLASS_SLOTS; i++)
		rules->kept[i] = PROVCAP_SAMPLE_ALL;
	if (size > PROVCAP_RULES_SIZE_MAX)
		return refuse(refusal, 0, true,
			      "the rules can take at most 4 MiB");

	while (offset < size) {
		const struct provcap_rule *rule = bytes + offset;
		const char *fault = "the last rule is cut short";

		if (size - offset >= sizeof(*rule) &&
		    size - offset >= PROVCAP_RULE_SPAN(rule->size))
			fault = provcap_rule_fault(rule);
		if (fault)
			return refuse(refusal, offset, false, fault);

		components += add_to_summary(rules, rule);
		if (rules->count > PROVCAP_RULES_MAX)
			return refuse(refusal, offset, true,
				      "there can be at most 16384 rules");
		if (components > PROVCAP_RULE_COMPONENTS_MAX)
			return refuse(
				refusal, offset, true,
				"paths can have at most 262144 components in all");
		offset += PROVCAP_RULE_SPAN(rule->size);
	}

	while (rules->slots < 2 * (components + rules->count))
		rules->slots *= 2;
	return true;
}
