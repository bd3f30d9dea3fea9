// SPDX-License-Identifier: GPL-2.0
/* Turns a target into filters of records, and the records that pass into nodes. */
#include "graph/channels.h"
#include "graph/hashes.h"
#include "journal/journal.h"
#include "record_target.h"

static const struct form {
	const char *prefix;
	enum provcap_filter_kind kind;
} forms[] = {
	{ "session:", PROVCAP_FILTER_SESSION },
	{ "user:", PROVCAP_FILTER_USER },
	{ "dns:", PROVCAP_FILTER_DOMAIN },
	{ "sha256:", PROVCAP_FILTER_HASH },
	{ "ip:", PROVCAP_FILTER_ADDRESS },
	{ "pid:", PROVCAP_FILTER_PROCESS },
	{ "container:", PROVCAP_FILTER_CONTAINER },
	{ "", PROVCAP_FILTER_PATH },
};

static const struct form *form_of(const char *text)
{
	const struct form *form = forms;

	while (!g_str_has_prefix(text, form->prefix))
		form++;
	return form;
}

bool provcap_is_record_target(const char *text)
{
	enum provcap_filter_kind kind = form_of(text)->kind;

	return kind == PROVCAP_FILTER_ADDRESS ? !!strchr(text, '/') :
						kind >= PROVCAP_FILTER_USER;
}

static struct provcap_selection *select_by(enum provcap_filter_kind kind,
					   const char *value, GError **error)
{
	struct provcap_selectors selectors = { 0 };
	char *values[] = { (char *)value, NULL };

	selectors.values[kind] = values;
	return provcap_selection_new(&selectors, error);
}

/* A user's processes are those that run as that user, and all that come from their logins. */
bool provcap_record_target_parse(struct provcap_record_target *target,
				 const char *text, GError **error)
{
	const struct form *form = form_of(text);
	const char *value = text + strlen(form->prefix);

	*target = (struct provcap_record_target){ .kind = form->kind };
	if (!*value)
		return provcap_fail_usage(
			error, "the target '%s' names nothing", text);
	if (form->kind == PROVCAP_FILTER_PROCESS &&
	    value[strspn(value, "0123456789")])
		return provcap_fail_usage(
			error, "'%s' is not a pid: write pid:1234", value);
	target->selections[0] = select_by(form->kind, value, error);
	if (form->kind == PROVCAP_FILTER_USER)
		target->selections[1] =
			select_by(PROVCAP_FILTER_LOGIN, value, NULL);
	return target->selections[0];
}

void provcap_record_target_clear(struct provcap_record_target *target)
{
	provcap_selection_free(target->selections[0]);
	provcap_selection_free(target->selections[1]);
}

bool provcap_record_target_has(struct provcap_record_target *target,
			       const struct provcap_described *described)
{
	return provcap_selection_has(target->selections[0], described) ||
	       (target->selections[1] &&
		provcap_selection_has(target->selections[1], described));
}

/* The node that a record of the target stands for, or NULL. */
static struct provcap_graph_node *node_of(struct provcap_graph *graph,
					  enum provcap_filter_kind kind,
					  const struct provcap_entry *entry)
{
	const struct provcap_record *record = entry->record;
	struct provcap_node process = provcap_process_node(&record->process);
	struct provcap_node_key key = provcap_node_key(&process, entry->origin);
	const struct provcap_field *object =
		provcap_record_find(record, PROVCAP_FIELD_SOCKET);

	if (kind == PROVCAP_FILTER_SESSION || kind == PROVCAP_FILTER_USER)
		return provcap_graph_find(graph, &key);
	if (!object || record->type == PROVCAP_EVENT_DNS_ANSWER)
		return NULL;
	key = provcap_node_key(provcap_field_value(object), entry->origin);
	return provcap_channel_find(graph, &key, record);
}

/* The index has reported any damage already. */
static void ignore_warning(void *context, const char *message, bool damage)
{
}

/* Each boot numbers its sessions from one, so session:N is that of the last boot to have it. */
static void read_journal(struct provcap_journal *journal,
			 struct provcap_record_target *target,
			 struct provcap_graph *graph, GPtrArray *nodes,
			 GError **error)
{
	struct provcap_context *context = provcap_context_new(NULL);
	g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
	u8 boot_id[PROVCAP_BOOT_ID_SIZE] = { 0 };
	const struct provcap_entry *entry;
	int earlier = (int)nodes->len;

	while ((entry = provcap_journal_next(journal, error))) {
		struct provcap_graph_node *node;

		if (!provcap_record_target_has(
			    target, provcap_context_follow(context, entry)))
			continue;
		if (target->kind == PROVCAP_FILTER_SESSION &&
		    provcap_entry_starts_boot(entry, boot_id))
			g_ptr_array_set_size(nodes, earlier);
		node = node_of(graph, target->kind, entry);
		if (node && g_hash_table_add(taken, node))
			g_ptr_array_add(nodes, node);
	}
	provcap_context_free(context);
}

static void find_in_journal(struct provcap_record_target *target,
			    const char *folder, struct provcap_graph *graph,
			    GPtrArray *nodes, GError **error)
{
	struct provcap_journal *journal =
		provcap_journal_open(folder, ignore_warning, NULL, error);

	if (journal)
		read_journal(journal, target, graph, nodes, error);
	provcap_journal_close(journal);
}

/* @folder has the journal of @graph. It is NULL if there is only the graph. */
bool provcap_record_target_find(const char *text, const char *folder,
				struct provcap_graph *graph, GPtrArray *nodes,
				GError **error)
{
	g_autofree char *hash = g_ascii_strdown(strchr(text, ':') + 1, -1);
	struct provcap_record_target target;

	if (!provcap_record_target_parse(&target, text, error))
		return false;
	if (target.kind == PROVCAP_FILTER_HASH)
		provcap_hash_find(graph, hash, nodes);
	else if (folder)
		find_in_journal(&target, folder, graph, nodes, error);
	else
		(void)provcap_fail_usage(
			error,
			"'%s' is looked up in a journal's records, which the store does not have: give a path, pid:N, ip:ADDR[:PORT], sha256:HASH, container:NAME or id:NODE",
			text);
	provcap_record_target_clear(&target);
	return !*error;
}
