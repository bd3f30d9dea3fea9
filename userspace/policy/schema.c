// SPDX-License-Identifier: GPL-2.0
/* Lists the keys of a policy file, and checks the structure of a document against them. */
#include "schema.h"

static void add(GArray *settings, struct provcap_setting setting)
{
	/* Sampling, and the kinds after it, take one value. */
	setting.is_list = setting.kind < PROVCAP_RULE_SAMPLE;
	g_array_append_val(settings, setting);
}

/*
 * Every event is a subkey of include_only and every class is one of sample, even
 * where no rule is allowed. The user is then told why, and not that the key is unknown.
 */
static void add_kind(GArray *settings, enum provcap_rule_kind kind)
{
	struct provcap_setting setting = { .key = provcap_rule_key(kind),
					   .kind = kind };

	switch (kind) {
	case PROVCAP_RULE_INCLUDE_ONLY:
		for (u16 type = 1; provcap_event_info(type); type++) {
			setting.subkey = provcap_event_info(type)->name;
			setting.subject = type;
			add(settings, setting);
		}
		return;
	case PROVCAP_RULE_SAMPLE:
		for (u16 i = 0; provcap_class_name(i); i++) {
			setting.subkey = provcap_class_name(i);
			setting.subject = i;
			add(settings, setting);
		}
		return;
	case PROVCAP_RULE_INCLUDE_CGROUP:
		setting.key = "cgroups";
		setting.subkey = "include";
		break;
	case PROVCAP_RULE_EXCLUDE_CGROUP:
		setting.key = "cgroups";
		setting.subkey = "exclude";
		break;
	case PROVCAP_RULE_NO_FLOW_CACHE:
		setting.key = "flow_cache";
		break;
	default:
		break;
	}
	add(settings, setting);
}

struct provcap_setting *provcap_policy_settings(void)
{
	GArray *settings =
		g_array_new(TRUE, FALSE, sizeof(struct provcap_setting));

	for (unsigned int kind = 1; provcap_rule_key(kind); kind++)
		add_kind(settings, kind);
	return (void *)g_array_free(settings, FALSE);
}

/* A key with nothing after it, or with YAML's null, quoted or not, is unset. */
static bool is_null(const struct provcap_yaml_node *node)
{
	static const char *const spellings[] = { "",	 "~",	 "null",
						 "Null", "NULL", NULL };

	return node->text && g_strv_contains(spellings, node->text);
}

const struct provcap_yaml_node *
provcap_setting_value(const struct provcap_setting *setting,
		      const struct provcap_yaml_node *root)
{
	const struct provcap_yaml_node *node =
		provcap_yaml_get(root, setting->key);

	if (setting->subkey)
		node = provcap_yaml_get(node, setting->subkey);
	return node && !is_null(node) ? node : NULL;
}

struct checker {
	const char *name;
	const struct provcap_setting *settings;
	GError **error;
};

static bool expect(const struct checker *checker,
		   const struct provcap_yaml_node *node,
		   enum provcap_yaml_kind kind)
{
	static const char *const descriptions[] = {
		[PROVCAP_YAML_SCALAR] = "a single value",
		[PROVCAP_YAML_SEQUENCE] = "a list, such as [a, b]",
		[PROVCAP_YAML_MAPPING] = "keys, each as 'key: value'",
	};

	return node->kind == kind ||
	       provcap_fail(checker->error, "%s:%u: expected %s", checker->name,
			    node->line, descriptions[kind]);
}

static bool check_value(const struct checker *checker,
			const struct provcap_setting *setting,
			const struct provcap_yaml_node *value)
{
	if (is_null(value))
		return true;
	if (!expect(checker, value,
		    setting->is_list ? PROVCAP_YAML_SEQUENCE :
				       PROVCAP_YAML_SCALAR))
		return false;
	for (unsigned int i = 0; i < value->count; i++) {
		if (!expect(checker, &value->children[i], PROVCAP_YAML_SCALAR))
			return false;
	}
	return true;
}

/*
 * Returns the setting that @key of @mapping stands for, or fails if the key is unknown
 * or repeated. @parent is the top-level key that @mapping is under, or NULL.
 */
static const struct provcap_setting *
check_key(const struct checker *checker, const char *parent,
	  const struct provcap_yaml_node *mapping,
	  const struct provcap_yaml_node *key)
{
	if (provcap_yaml_get(mapping, key->text) != key + 1) {
		(void)provcap_fail(
			checker->error,
			"%s:%u: the key '%s' is given twice: merge the two",
			checker->name, key->line, key->text);
		return NULL;
	}
	for (const struct provcap_setting *setting = checker->settings;
	     setting->key; setting++) {
		if (!strcmp(setting->key, parent ?: key->text) &&
		    (!parent || !strcmp(setting->subkey, key->text)))
			return setting;
	}
	(void)provcap_fail(checker->error,
			   "%s:%u: unknown key '%.200s': see provcap-policy(5)",
			   checker->name, key->line, key->text);
	return NULL;
}

/* Checks the mapping under the top-level key @parent. */
static bool check_section(const struct checker *checker, const char *parent,
			  const struct provcap_yaml_node *section)
{
	if (!is_null(section) &&
	    !expect(checker, section, PROVCAP_YAML_MAPPING))
		return false;
	for (unsigned int i = 0; i < section->count; i += 2) {
		const struct provcap_yaml_node *key = &section->children[i];
		const struct provcap_setting *setting =
			check_key(checker, parent, section, key);

		if (!setting || !check_value(checker, setting, key + 1))
			return false;
	}
	return true;
}

bool provcap_policy_check_structure(const char *name,
				    const struct provcap_yaml_node *root,
				    const struct provcap_setting *settings,
				    GError **error)
{
	const struct checker checker = { name, settings, error };

	if (!is_null(root) && !expect(&checker, root, PROVCAP_YAML_MAPPING))
		return false;
	for (unsigned int i = 0; i < root->count; i += 2) {
		const struct provcap_yaml_node *key = &root->children[i];
		const struct provcap_setting *setting =
			check_key(&checker, NULL, root, key);

		if (!setting)
			return false;
		if (setting->subkey ?
			    !check_section(&checker, setting->key, key + 1) :
			    !check_value(&checker, setting, key + 1))
			return false;
	}
	return true;
}
