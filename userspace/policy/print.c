// SPDX-License-Identifier: GPL-2.0
#include "policy.h"
#include "schema.h"

/* GLib allocates with malloc(), so libcyaml can free what is built here. */
static const cyaml_config_t config = { .mem_fn = cyaml_mem,
				       .flags = CYAML_CFG_STYLE_BLOCK };

static struct provcap_setting *in_section(struct provcap_setting *setting,
					  unsigned int index)
{
	if (!setting->section)
		setting->section = g_new0(struct provcap_section, 1);
	return &setting->section->settings[index];
}

static void append(struct provcap_setting *setting, char *item)
{
	setting->items = g_renew(char *, setting->items, setting->count + 1);
	setting->items[setting->count++] = item;
}

static void set(struct provcap_setting *setting, char *scalar)
{
	g_free(setting->scalar);
	setting->scalar = scalar;
}

static void add_rule(struct provcap_section *top,
		     const struct provcap_rule *rule)
{
	struct provcap_setting *setting = &top->settings[rule->kind];

	switch (rule->kind) {
	case PROVCAP_RULE_EXCLUDE_UID:
		append(setting, g_strdup_printf("%u", rule->number));
		return;
	case PROVCAP_RULE_DISABLE:
		append(setting,
		       g_strdup(provcap_event_info(rule->subject)->name));
		return;
	case PROVCAP_RULE_SAMPLE:
		set(in_section(setting, rule->subject),
		    g_strdup_printf("%g",
				    (double)rule->number / PROVCAP_SAMPLE_ALL));
		return;
	case PROVCAP_RULE_ARGV_MAX:
		set(setting, g_strdup_printf("%u", rule->number));
		return;
	case PROVCAP_RULE_NO_FLOW_CACHE:
		set(setting, g_strdup("false"));
		return;
	case PROVCAP_RULE_CAPTURE_ENV:
	case PROVCAP_RULE_EXCLUDE_IN_ALL_MOUNTS:
		set(setting, g_strdup("true"));
		return;
	case PROVCAP_RULE_INCLUDE_ONLY:
		setting = in_section(setting, rule->subject);
		break;
	case PROVCAP_RULE_INCLUDE_CGROUP:
	case PROVCAP_RULE_EXCLUDE_CGROUP:
		setting =
			in_section(&top->settings[PROVCAP_RULE_INCLUDE_CGROUP],
				   rule->kind);
		break;
	}
	append(setting, g_strndup(provcap_rule_text(rule), rule->size));
}

static struct provcap_section *make_defaults(void)
{
	struct provcap_section *top = g_new0(struct provcap_section, 1);

	set(&top->settings[PROVCAP_RULE_ARGV_MAX],
	    g_strdup(G_STRINGIFY(PROVCAP_ARGV_DEFAULT)));
	set(&top->settings[PROVCAP_RULE_CAPTURE_ENV], g_strdup("false"));
	set(&top->settings[PROVCAP_RULE_NO_FLOW_CACHE], g_strdup("true"));
	return top;
}

bool provcap_policy_print(FILE *out, GBytes *bytes, GError **error)
{
	struct provcap_refusal refusal;
	const struct provcap_rule *rule;
	struct provcap_section *top;
	g_autofree char *text = NULL;
	struct provcap_rules rules;
	cyaml_err_t failure;
	size_t size;

	if (!provcap_rules_check(&rules, g_bytes_get_data(bytes, NULL) ?: "",
				 g_bytes_get_size(bytes), &refusal))
		return provcap_fail(
			error,
			"cannot show the policy (%s): use a newer provcap",
			refusal.reason);

	top = make_defaults();
	provcap_for_each_rule(rule, rules.bytes, rules.size)
		add_rule(top, rule);
	failure = cyaml_save_data(&text, &size, &config,
				  provcap_policy_schema(), top, 0);
	cyaml_free(&config, provcap_policy_schema(), top, 0);
	if (failure)
		return provcap_fail(
			error,
			"cannot show the policy as YAML, in which names must be UTF-8 (%s)",
			cyaml_strerror(failure));
	fwrite(text, 1, size, out);
	return true;
}
