// SPDX-License-Identifier: GPL-2.0
/* Turns the values of a policy file into binary rules, or says which value is wrong. */
#include <math.h>
#include <stdlib.h>

#include "policy.h"
#include "records/entry.h"
#include "schema.h"
#include "useless.h"
#include "util/file.h"

#define CGROUP_MOUNT "/sys/fs/cgroup"
#define FILE_SIZE_MAX (8 << 20)

/*
 * The limit on scalars leaves room for keys beside the rules. Those on nodes and text
 * are far above what the rules can hold, and are there to stop alias bombs.
 */
static const struct provcap_yaml_limits limits = {
	.depth = { 3, "this is nested more deeply than any key of a policy" },
	.scalars = { PROVCAP_RULES_MAX + 256,
		     "there can be at most 16384 rules" },
	.nodes = { 1 << 20,
		   "with its aliases expanded, a policy can have at most 1048576 values" },
	.text_bytes = { 64 << 20,
			"with its aliases expanded, a policy can have at most 64 MiB" },
};

struct parser {
	const char *name; /* of the file */
	GPtrArray *rules;
	GError **error;
};

/* One scalar of the file, and the rule that is being made from it. */
struct value {
	const struct provcap_setting *setting;
	const char *text;
	unsigned int line;
	struct provcap_rule rule;
};

static bool is_cgroup_rule(const struct provcap_rule *rule)
{
	return rule->kind == PROVCAP_RULE_INCLUDE_CGROUP ||
	       rule->kind == PROVCAP_RULE_EXCLUDE_CGROUP;
}

static bool refuse(struct parser *parser, const struct value *value,
		   const char *reason)
{
	/* The message names the subkey only where it is an event or a class. */
	const char *subkey =
		is_cgroup_rule(&value->rule) ? NULL : value->setting->subkey;

	return provcap_fail(parser->error, "%s:%u: %s%s%s: '%.200s': %s",
			    parser->name, value->line, value->setting->key,
			    subkey ? ": " : "", subkey ?: "", value->text,
			    reason);
}

/* Adds the rule of @value, followed by @text, if the module would accept it. */
static bool add(struct parser *parser, const struct value *value,
		const char *text)
{
	struct provcap_rule *rule = g_malloc0(PROVCAP_RULE_SPAN(strlen(text)));
	const char *fault;

	*rule = value->rule;
	rule->size = strlen(text);
	memcpy(rule + 1, text, rule->size);
	g_ptr_array_add(parser->rules, rule);
	fault = provcap_rule_fault(rule);
	return !fault || refuse(parser, value, fault);
}

static bool add_path(struct parser *parser, struct value *value)
{
	bool is_cgroup = is_cgroup_rule(&value->rule);
	g_autofree char *slashed = g_strconcat(value->text, "/", NULL);
	g_autofree char *path = NULL;

	/*
	 * A relative path, or one with "..", cannot be resolved from its text alone.
	 * It goes to add() unchanged, which refuses it with the module's own reason.
	 */
	if (*value->text != '/' || strstr(slashed, "/../"))
		return add(parser, value, value->text);
	if (strchr(value->text, '*'))
		return refuse(
			parser, value,
			"there are no wildcards: a prefix covers all that is under it");
	if (is_cgroup && g_str_has_prefix(slashed, CGROUP_MOUNT "/"))
		return refuse(parser, value,
			      "leave out " CGROUP_MOUNT
			      ", as /proc/PID/cgroup does");

	path = g_canonicalize_filename(slashed + strspn(slashed, "/"), "/");
	return add(parser, value, path);
}

static bool add_number(struct parser *parser, struct value *value)
{
	guint64 number;

	if (!g_ascii_string_to_unsigned(value->text, 10, 0, U32_MAX, &number,
					NULL))
		return refuse(parser, value,
			      "expected a whole number, in digits alone");
	value->rule.number = number;
	return (value->rule.kind == PROVCAP_RULE_ARGV_MAX &&
		number == PROVCAP_ARGV_DEFAULT) ||
	       add(parser, value, "");
}

static bool add_share(struct parser *parser, struct value *value)
{
	char *end;
	double share = g_ascii_strtod(value->text, &end);

	if (end == value->text || *end || !(share >= 0 && share <= 1))
		return refuse(
			parser, value,
			"expected the share that is kept, from 0 to 1, such as 0.1");
	value->rule.number = lround(share * PROVCAP_SAMPLE_ALL);
	if (share > 0 && !value->rule.number)
		return refuse(parser, value, "the least share is 0.000001");
	return value->rule.number == PROVCAP_SAMPLE_ALL ||
	       add(parser, value, "");
}

static bool add_event(struct parser *parser, struct value *value)
{
	for (u16 type = 1; provcap_event_info(type); type++) {
		value->rule.subject = type;
		if (!strcmp(provcap_event_info(type)->name, value->text))
			return add(parser, value, "");
	}
	return refuse(parser, value, "there is no such event");
}

/* A boolean setting makes a rule only when it differs from its default. */
static bool add_boolean(struct parser *parser, struct value *value)
{
	static const char *const truths[] = { "true", "yes", "on", NULL };
	static const char *const falsehoods[] = { "false", "no", "off", NULL };
	g_autofree char *word = g_ascii_strdown(value->text, -1);
	bool on = g_strv_contains(truths, word);

	if (!on && !g_strv_contains(falsehoods, word))
		return refuse(parser, value, "expected true or false");
	return on == (value->rule.kind == PROVCAP_RULE_NO_FLOW_CACHE) ||
	       add(parser, value, "");
}

static bool add_value(struct parser *parser, struct value *value)
{
	switch (value->rule.kind) {
	case PROVCAP_RULE_EXCLUDE_COMM:
		return add(parser, value, value->text);
	case PROVCAP_RULE_EXCLUDE_UID:
	case PROVCAP_RULE_ARGV_MAX:
		return add_number(parser, value);
	case PROVCAP_RULE_SAMPLE:
		return add_share(parser, value);
	case PROVCAP_RULE_DISABLE:
		return add_event(parser, value);
	case PROVCAP_RULE_CAPTURE_ENV:
	case PROVCAP_RULE_NO_FLOW_CACHE:
	case PROVCAP_RULE_EXCLUDE_IN_ALL_MOUNTS:
		return add_boolean(parser, value);
	default:
		return add_path(parser, value);
	}
}

static bool add_setting(struct parser *parser,
			const struct provcap_setting *setting,
			const struct provcap_yaml_node *node)
{
	const struct provcap_yaml_node *scalars =
		setting->is_list ? node->children : node;
	unsigned int count = setting->is_list ? node->count : 1;

	for (unsigned int i = 0; i < count; i++) {
		struct value value = {
			.setting = setting,
			.text = scalars[i].text,
			.line = scalars[i].line,
			.rule = { .kind = setting->kind,
				  .subject = setting->subject },
		};

		if (!add_value(parser, &value))
			return false;
	}
	return true;
}

static bool add_document(struct parser *parser,
			 const struct provcap_yaml_node *root)
{
	g_autofree struct provcap_setting *settings = provcap_policy_settings();

	if (!provcap_policy_check_structure(parser->name, root, settings,
					    parser->error))
		return false;
	for (size_t i = 0; settings[i].key; i++) {
		const struct provcap_yaml_node *node =
			provcap_setting_value(&settings[i], root);

		if (node && !add_setting(parser, &settings[i], node))
			return false;
	}
	return true;
}

/* The policy is the first document, if there is one. Only empty ones may follow. */
static bool add_file(struct parser *parser, const GArray *documents)
{
	const struct provcap_yaml_node *roots = (const void *)documents->data;

	for (guint i = 1; i < documents->len; i++) {
		if (!roots[i].text || *roots[i].text)
			return provcap_fail(
				parser->error,
				"%s:%u: a second document starts here, and a policy is one: remove the ---",
				parser->name, roots[i].line);
	}
	return !documents->len || add_document(parser, roots);
}

static int compare_rules(const void *first, const void *second)
{
	const struct provcap_rule *a = *(void *const *)first;
	const struct provcap_rule *b = *(void *const *)second;

	return COMPARE(a->kind, b->kind)			   ?:
		       COMPARE(a->subject, b->subject)		   ?:
		       COMPARE(a->number, b->number)		   ?:
		       memcmp(a + 1, b + 1, MIN(a->size, b->size)) ?:
		       COMPARE(a->size, b->size);
}

/* Sorts the rules, drops duplicates, and checks the limits on the policy as a whole. */
static GBytes *pack_rules(struct parser *parser)
{
	g_autoptr(GByteArray) bytes = g_byte_array_new();
	void **rules = parser->rules->pdata;
	struct provcap_refusal refusal;
	struct provcap_rules checked;

	g_ptr_array_sort(parser->rules, compare_rules);
	for (guint i = 0; i < parser->rules->len; i++) {
		const struct provcap_rule *rule = rules[i];

		if (!i || compare_rules(&rules[i - 1], &rules[i]))
			g_byte_array_append(bytes, rules[i],
					    PROVCAP_RULE_SPAN(rule->size));
	}
	if (provcap_rules_check(&checked, bytes->data, bytes->len, &refusal))
		return g_byte_array_free_to_bytes(g_steal_pointer(&bytes));
	(void)provcap_fail(parser->error, "%s: %s", parser->name,
			   refusal.reason);
	return NULL;
}

GBytes *provcap_policy_parse(const char *name, const char *text, size_t size,
			     GPtrArray *warnings, GError **error)
{
	g_autoptr(GPtrArray) rules = g_ptr_array_new_with_free_func(g_free);
	struct parser parser = { name, rules, error };
	struct provcap_yaml *yaml =
		provcap_yaml_parse(name, text, size, &limits, error);
	GBytes *packed = yaml && add_file(&parser, yaml->documents) ?
				 pack_rules(&parser) :
				 NULL;

	provcap_yaml_free(yaml);
	if (packed)
		provcap_policy_find_useless(name, packed, warnings);
	return packed;
}

GBytes *provcap_policy_read(const char *path, GPtrArray *warnings,
			    GError **error)
{
	size_t size;
	g_autofree char *text =
		provcap_file_read(path, FILE_SIZE_MAX, &size, error);

	if (!text)
		return NULL;
	if (size <= FILE_SIZE_MAX)
		return provcap_policy_parse(path, text, size, warnings, error);
	(void)provcap_fail(error, "%s: a policy can have at most 8 MiB", path);
	return NULL;
}
