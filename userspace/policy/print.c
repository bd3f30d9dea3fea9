// SPDX-License-Identifier: GPL-2.0
/* Prints binary rules as a policy file, using libyaml to quote and lay out the text. */
#include <yaml.h>

#include "policy.h"
#include "schema.h"

/* libyaml names a document's nodes by numbers from 1, and returns 0 for a failure. */
struct output {
	yaml_document_t document;
	int root;
	int section; /* the mapping under @section_key */
	const char *section_key;
};

static char *rule_value(const struct provcap_rule *rule)
{
	switch (rule->kind) {
	case PROVCAP_RULE_EXCLUDE_UID:
	case PROVCAP_RULE_ARGV_MAX:
		return g_strdup_printf("%u", rule->number);
	case PROVCAP_RULE_DISABLE:
		return g_strdup(provcap_event_info(rule->subject)->name);
	case PROVCAP_RULE_SAMPLE:
		return g_strdup_printf("%g", (double)rule->number /
						     PROVCAP_SAMPLE_ALL);
	case PROVCAP_RULE_NO_FLOW_CACHE:
		return g_strdup("false");
	case PROVCAP_RULE_CAPTURE_ENV:
	case PROVCAP_RULE_EXCLUDE_IN_ALL_MOUNTS:
		return g_strdup("true");
	default:
		return g_strndup(provcap_rule_text(rule), rule->size);
	}
}

/* These settings are printed even when no rule changes them. */
static const char *default_value(enum provcap_rule_kind kind)
{
	switch (kind) {
	case PROVCAP_RULE_ARGV_MAX:
		return G_STRINGIFY(PROVCAP_ARGV_DEFAULT);
	case PROVCAP_RULE_CAPTURE_ENV:
		return "false";
	case PROVCAP_RULE_NO_FLOW_CACHE:
		return "true";
	default:
		return NULL;
	}
}

/* Returns the default of @setting, if it has one, and then the value of each rule. */
static GPtrArray *collect_values(const struct provcap_setting *setting,
				 const struct provcap_rules *rules)
{
	GPtrArray *values = g_ptr_array_new_with_free_func(g_free);
	const struct provcap_rule *rule;

	if (default_value(setting->kind))
		g_ptr_array_add(values, g_strdup(default_value(setting->kind)));
	provcap_for_each_rule(rule, rules->bytes, rules->size) {
		if (rule->kind == setting->kind &&
		    (!setting->subkey || rule->subject == setting->subject))
			g_ptr_array_add(values, rule_value(rule));
	}
	return values;
}

/* Fails if @text is not UTF-8. */
static int add_scalar(struct output *output, const char *text)
{
	return yaml_document_add_scalar(&output->document, NULL,
					(const yaml_char_t *)text, -1,
					YAML_PLAIN_SCALAR_STYLE);
}

static int add_mapping(struct output *output)
{
	return yaml_document_add_mapping(&output->document, NULL,
					 YAML_BLOCK_MAPPING_STYLE);
}

static int add_list(struct output *output, const GPtrArray *values)
{
	int list = yaml_document_add_sequence(&output->document, NULL,
					      YAML_BLOCK_SEQUENCE_STYLE);

	for (guint i = 0; list && i < values->len; i++) {
		int item = add_scalar(output, values->pdata[i]);

		if (!item || !yaml_document_append_sequence_item(
				     &output->document, list, item))
			return 0;
	}
	return list;
}

static bool add_pair(struct output *output, int mapping, const char *key,
		     int value)
{
	int key_node = add_scalar(output, key);

	return key_node && value &&
	       yaml_document_append_mapping_pair(&output->document, mapping,
						 key_node, value);
}

static bool add_setting(struct output *output,
			const struct provcap_setting *setting,
			const struct provcap_rules *rules)
{
	g_autoptr(GPtrArray) values = collect_values(setting, rules);
	int value;

	if (!values->len)
		return true;
	/* Where a setting takes one value, the last rule wins, as in the module. */
	value = setting->is_list ?
			add_list(output, values) :
			add_scalar(output, values->pdata[values->len - 1]);
	if (!setting->subkey)
		return add_pair(output, output->root, setting->key, value);

	if (g_strcmp0(output->section_key, setting->key) != 0) {
		output->section_key = setting->key;
		output->section = add_mapping(output);
		if (!add_pair(output, output->root, setting->key,
			      output->section))
			return false;
	}
	return add_pair(output, output->section, setting->subkey, value);
}

/* Writes @document and frees it. A failed write shows in ferror(@out), as usual. */
static void emit(FILE *out, yaml_document_t *document)
{
	yaml_emitter_t emitter;

	if (!yaml_emitter_initialize(&emitter))
		g_error("out of memory");
	yaml_emitter_set_output_file(&emitter, out);
	if (!yaml_emitter_dump(&emitter, document) && !ferror(out))
		g_error("out of memory");
	yaml_emitter_delete(&emitter);
}

bool provcap_policy_print(FILE *out, GBytes *bytes, GError **error)
{
	g_autofree struct provcap_setting *settings = provcap_policy_settings();
	struct provcap_refusal refusal;
	struct output output = { 0 };
	struct provcap_rules rules;

	if (!provcap_rules_check(&rules, g_bytes_get_data(bytes, NULL) ?: "",
				 g_bytes_get_size(bytes), &refusal))
		return provcap_fail(
			error,
			"cannot show the policy (%s): use a newer provcap",
			refusal.reason);

	if (yaml_document_initialize(&output.document, NULL, NULL, NULL, 1, 1))
		output.root = add_mapping(&output);
	if (!output.root)
		g_error("out of memory");
	for (size_t i = 0; settings[i].key; i++) {
		if (add_setting(&output, &settings[i], &rules))
			continue;
		yaml_document_delete(&output.document);
		return provcap_fail(
			error,
			"cannot show the policy as YAML, in which names must be UTF-8");
	}
	emit(out, &output.document);
	return true;
}
