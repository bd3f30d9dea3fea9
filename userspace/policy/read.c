// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>

#include "document.h"
#include "policy.h"
#include "records/entry.h"

#define CGROUP_MOUNT "/sys/fs/cgroup"

struct reading {
	struct provcap_document document;
	GPtrArray *rules;
	GPtrArray *warnings;
	GError **error;
};

/* One value of the file, on its way to being a rule. */
struct value {
	struct provcap_rule rule;
	const char *word;
	const char *subkey; /* or NULL */
};

static bool refuse(struct reading *reading, const struct value *value,
		   const char *reason)
{
	const char *key = provcap_policy_key(value->rule.kind);
	const char *word = value->rule.kind == PROVCAP_RULE_SAMPLE ?
				   value->subkey :
				   value->word;

	return provcap_fail(reading->error, "%s:%zu: %s%s%s: '%.200s': %s",
			    reading->document.path,
			    provcap_document_line(&reading->document, key,
						  word),
			    key, value->subkey ? ": " : "", value->subkey ?: "",
			    value->word, reason);
}

static bool add(struct reading *reading, const struct value *value,
		const char *text)
{
	struct provcap_rule *rule = g_malloc0(PROVCAP_RULE_SPAN(strlen(text)));
	const char *fault;

	*rule = value->rule;
	rule->size = strlen(text);
	memcpy(rule + 1, text, rule->size);
	g_ptr_array_add(reading->rules, rule);
	fault = provcap_rule_fault(rule);
	return !fault || refuse(reading, value, fault);
}

static void warn_of_symlink(struct reading *reading, const char *path)
{
	g_autofree char *real = realpath(path, NULL);

	if (real && strcmp(real, path) != 0)
		g_ptr_array_add(
			reading->warnings,
			g_strdup_printf(
				"%s: on this machine %s leads to %s, and only real paths match",
				reading->document.path, path, real));
}

static bool add_path(struct reading *reading, struct value *value)
{
	bool is_cgroup = value->rule.kind == PROVCAP_RULE_INCLUDE_CGROUP ||
			 value->rule.kind == PROVCAP_RULE_EXCLUDE_CGROUP;
	g_autofree char *ended = g_strconcat(value->word, "/", NULL);
	g_autofree char *path = NULL;

	/* Where these lead cannot be told from the text, so have them refused. */
	if (*value->word != '/' || strstr(ended, "/../"))
		return add(reading, value, value->word);
	if (strchr(value->word, '*'))
		return refuse(
			reading, value,
			"there are no wildcards: a prefix covers all that is under it");
	if (is_cgroup && g_str_has_prefix(ended, CGROUP_MOUNT "/"))
		return refuse(reading, value,
			      "leave out " CGROUP_MOUNT
			      ", as /proc/PID/cgroup does");

	path = g_canonicalize_filename(ended + strspn(ended, "/"), "/");
	if (!is_cgroup)
		warn_of_symlink(reading, path);
	return add(reading, value, path);
}

static bool add_number(struct reading *reading, struct value *value)
{
	guint64 number;

	if (!g_ascii_string_to_unsigned(value->word, 10, 0, U32_MAX, &number,
					NULL))
		return refuse(reading, value,
			      "expected a whole number, in digits alone");
	value->rule.number = number;
	return (value->rule.kind == PROVCAP_RULE_ARGV_MAX &&
		number == PROVCAP_ARGV_DEFAULT) ||
	       add(reading, value, "");
}

static bool add_share(struct reading *reading, struct value *value)
{
	char *end;
	double share = g_ascii_strtod(value->word, &end);

	if (end == value->word || *end || !(share >= 0 && share <= 1))
		return refuse(
			reading, value,
			"expected the share that is kept, from 0 to 1, such as 0.1");
	value->rule.number = lround(share * PROVCAP_SAMPLE_ALL);
	if (share > 0 && !value->rule.number)
		return refuse(reading, value, "the least share is 0.000001");
	return value->rule.number == PROVCAP_SAMPLE_ALL ||
	       add(reading, value, "");
}

static bool add_event(struct reading *reading, struct value *value)
{
	for (u16 type = 1; provcap_event_info(type); type++) {
		value->rule.subject = type;
		if (!strcmp(provcap_event_info(type)->name, value->word))
			return add(reading, value, "");
	}
	return refuse(reading, value, "there is no such event");
}

/* The rule is there only if the setting is not the default. */
static bool add_switch(struct reading *reading, struct value *value)
{
	static const char *const truths[] = { "true", "yes", "on", NULL };
	static const char *const falsehoods[] = { "false", "no", "off", NULL };
	g_autofree char *word = g_ascii_strdown(value->word, -1);
	bool on = g_strv_contains(truths, word);

	if (!on && !g_strv_contains(falsehoods, word))
		return refuse(reading, value, "expected true or false");
	return on == (value->rule.kind == PROVCAP_RULE_NO_FLOW_CACHE) ||
	       add(reading, value, "");
}

static bool add_value(struct reading *reading, struct value *value)
{
	switch (value->rule.kind) {
	case PROVCAP_RULE_EXCLUDE_COMM:
		return add(reading, value, value->word);
	case PROVCAP_RULE_EXCLUDE_UID:
	case PROVCAP_RULE_ARGV_MAX:
		return add_number(reading, value);
	case PROVCAP_RULE_SAMPLE:
		return add_share(reading, value);
	case PROVCAP_RULE_DISABLE:
		return add_event(reading, value);
	case PROVCAP_RULE_CAPTURE_ENV:
	case PROVCAP_RULE_NO_FLOW_CACHE:
	case PROVCAP_RULE_EXCLUDE_IN_ALL_MOUNTS:
		return add_switch(reading, value);
	default:
		return add_path(reading, value);
	}
}

static bool add_setting(struct reading *reading,
			const struct provcap_setting *setting,
			struct value value)
{
	value.word = setting->scalar;
	if (value.word)
		return add_value(reading, &value);
	for (unsigned int i = 0; i < setting->count; i++) {
		value.word = setting->items[i];
		if (!add_value(reading, &value))
			return false;
	}
	return true;
}

static struct value value_in_section(u16 kind, u16 index)
{
	const struct provcap_event_info *info = provcap_event_info(index);

	if (kind == PROVCAP_RULE_INCLUDE_CGROUP)
		return (struct value){ .rule.kind = index };
	return (struct value){
		.rule = { .kind = kind, .subject = index },
		.subkey = kind == PROVCAP_RULE_SAMPLE ?
				  provcap_class_name(index) :
			  info ? info->name :
				 NULL,
	};
}

static bool add_all(struct reading *reading, const struct provcap_section *top)
{
	for (u16 kind = 1; top && provcap_rule_key(kind); kind++) {
		const struct provcap_section *section =
			top->settings[kind].section;

		if (!add_setting(reading, &top->settings[kind],
				 (struct value){ .rule.kind = kind }))
			return false;
		for (u16 i = 0; section && i < PROVCAP_EVENT_LIMIT; i++) {
			if (!add_setting(reading, &section->settings[i],
					 value_in_section(kind, i)))
				return false;
		}
	}
	return true;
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

static GBytes *join(struct reading *reading)
{
	g_autoptr(GByteArray) bytes = g_byte_array_new();
	void **rules = reading->rules->pdata;
	struct provcap_refusal refusal;
	struct provcap_rules checked;

	g_ptr_array_sort(reading->rules, compare_rules);
	for (guint i = 0; i < reading->rules->len; i++) {
		const struct provcap_rule *rule = rules[i];

		if (!i || compare_rules(&rules[i - 1], &rules[i]))
			g_byte_array_append(bytes, rules[i],
					    PROVCAP_RULE_SPAN(rule->size));
	}
	if (provcap_rules_check(&checked, bytes->data, bytes->len, &refusal))
		return g_byte_array_free_to_bytes(g_steal_pointer(&bytes));
	(void)provcap_fail(reading->error, "%s: %s", reading->document.path,
			   refusal.reason);
	return NULL;
}

GBytes *provcap_policy_read(const char *path, GPtrArray *warnings,
			    GError **error)
{
	g_autoptr(GPtrArray) rules = g_ptr_array_new_with_free_func(g_free);
	struct reading reading = { .rules = rules,
				   .warnings = warnings,
				   .error = error };
	GBytes *bytes = NULL;

	if (provcap_document_open(&reading.document, path, error) &&
	    add_all(&reading, reading.document.top))
		bytes = join(&reading);
	provcap_document_close(&reading.document);
	return bytes;
}
