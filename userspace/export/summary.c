// SPDX-License-Identifier: GPL-2.0
/* Makes a row of a table from a record: who acted, and in a few words on what. */
#include "common/text.h"
#include "summary.h"

/* The fields that a row shows, in this order, each between two pieces of text. */
static const struct {
	u16 id;
	const char *before, *after;
} details[] = {
	{ PROVCAP_FIELD_OPERATION, "", "" },
	{ PROVCAP_FIELD_ARGV, "", "" },
	{ PROVCAP_FIELD_CWD, "(in ", ")" },
	{ PROVCAP_FIELD_OLD_PATH, "", " ->" },
	{ PROVCAP_FIELD_PATH, "", "" },
	{ PROVCAP_FIELD_FS_PATH, "", "" },
	{ PROVCAP_FIELD_LINK_TARGET, "-> ", "" },
	{ PROVCAP_FIELD_MOUNT_SOURCE, "from ", "" },
	{ PROVCAP_FIELD_DNS_NAME, "", "" },
	{ PROVCAP_FIELD_DNS_ADDRESSES, "is ", "" },
	{ PROVCAP_FIELD_PROTOCOL, "", "" },
	{ PROVCAP_FIELD_LOCAL, "local ", "" },
	{ PROVCAP_FIELD_LOCAL_NAME, "local ", "" },
	{ PROVCAP_FIELD_REMOTE, "peer ", "" },
	{ PROVCAP_FIELD_REMOTE_NAME, "peer ", "" },
	{ PROVCAP_FIELD_DOMAIN, "(", ")" },
	{ PROVCAP_FIELD_TRANSLATED_REMOTE, "becomes ", "" },
	{ PROVCAP_FIELD_CHILD, "pid ", "" },
	{ PROVCAP_FIELD_TARGET, "pid ", "" },
	{ PROVCAP_FIELD_SIGNAL, "signal ", "" },
	{ PROVCAP_FIELD_STATUS, "status ", "" },
	{ PROVCAP_FIELD_MODE, "mode ", "" },
	{ PROVCAP_FIELD_OWNER, "owner ", "" },
	{ PROVCAP_FIELD_IMMUTABLE, "immutable ", "" },
	{ PROVCAP_FIELD_SHA256, "sha256 ", "" },
	{ PROVCAP_FIELD_NEW_UID, "uid ", "" },
	{ PROVCAP_FIELD_NEW_EUID, "euid ", "" },
	{ PROVCAP_FIELD_CAPABILITY, "", "" },
	{ PROVCAP_FIELD_ATTRIBUTE, "", "" },
	{ PROVCAP_FIELD_NAME, "", "" },
	{ PROVCAP_FIELD_CONTAINER_NAME, "", "" },
	{ PROVCAP_FIELD_CGROUP_PATH, "cgroup ", "" },
	{ PROVCAP_FIELD_USER_ID, "uid ", "" },
	{ PROVCAP_FIELD_USER_NAME, "is ", "" },
	{ PROVCAP_FIELD_CLOCK_STEP, "by ", " ms" },
	{ PROVCAP_FIELD_POLICY_ACTION, "", "" },
	{ PROVCAP_FIELD_ERROR, "", "" },
	{ PROVCAP_FIELD_CAUSE, "", "" },
	{ PROVCAP_FIELD_COUNT, "x", "" },
};

/* An argument with a space is quoted, so that its end can be seen. */
static char *join_quoted(const struct provcap_field *list)
{
	GString *text = g_string_new(NULL);
	size_t offset = 0, length;
	const char *item;

	while ((item = provcap_list_next(list, &offset, &length))) {
		g_autofree char *word = g_strndup(item, length);
		g_autofree char *quoted = !length || strchr(word, ' ') ?
						  g_shell_quote(word) :
						  NULL;

		g_string_append_printf(text, "%s%s", text->len ? " " : "",
				       quoted ?: word);
	}
	return g_string_free(text, !text->len);
}

/* An abstract unix name starts with a NUL, which is shown as "@". */
static char *value_of(const struct provcap_field *field)
{
	const void *value = provcap_field_value(field);
	char *text;

	switch (provcap_field_info(field->id)->value) {
	case PROVCAP_VALUE_NODE:
		return g_strdup_printf(
			"%llu", ((const struct provcap_node *)value)->number);
	case PROVCAP_VALUE_LIST:
		return join_quoted(field);
	case PROVCAP_VALUE_FLAG:
		return g_strdup(*(const u64 *)value ? "yes" : "no");
	case PROVCAP_VALUE_OCTAL:
		return g_strdup_printf("%04llo", *(const u64 *)value);
	case PROVCAP_VALUE_ADDRESS:
		text = g_malloc(PROVCAP_ADDRESS_MAX);
		provcap_text_address(text, value);
		return text;
	case PROVCAP_VALUE_TEXT:
		text = memcpy(g_malloc0(field->size + 1), value, field->size);
		if (field->size && !*text)
			*text = '@';
		return text;
	default:
		return g_strdup_printf("%lld", *(const s64 *)value);
	}
}

/* A process chooses its own argv[0], so the real program is shown if that is another. */
static bool is_shown(const struct provcap_record *record, u16 id)
{
	g_autofree char *name = NULL, *path = NULL;

	if (id == PROVCAP_FIELD_COUNT)
		return provcap_record_number(record, id) != 1;
	if (id == PROVCAP_FIELD_PROTOCOL || id == PROVCAP_FIELD_LOCAL)
		return record->type != PROVCAP_EVENT_DNS_ANSWER;
	if (id != PROVCAP_FIELD_PATH)
		return true;
	name = provcap_record_dup_text(record, PROVCAP_FIELD_ARGV);
	path = provcap_record_dup_text(record, PROVCAP_FIELD_PATH);
	return !name || strcmp(basename(name), basename(path)) != 0;
}

char *provcap_summary_details(const struct provcap_described *described)
{
	const struct provcap_record *record = described->entry.record;
	bool has_command = provcap_record_find(record, PROVCAP_FIELD_ARGV);
	GString *text = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(details); i++) {
		const struct provcap_field *field =
			provcap_record_find(record, details[i].id);
		bool is_program = has_command &&
				  details[i].id == PROVCAP_FIELD_PATH;
		g_autofree char *value = field && is_shown(record, field->id) ?
						 value_of(field) :
						 NULL;

		if (value)
			g_string_append_printf(
				text, "%s%s%s%s", text->len ? " " : "",
				is_program ? "(runs " : details[i].before,
				value, is_program ? ")" : details[i].after);
	}
	if (described->container)
		g_string_append_printf(
			text, " [container %.64s]",
			described->container->details[PROVCAP_CONTAINER_NAME] ?:
				described->container->details[PROVCAP_CONTAINER_ID] ?:
				"");
	if (provcap_record_has_flag(record, PROVCAP_VALUE_TRUNCATED))
		g_string_append(text, " [truncated]");
	return g_string_free(text, FALSE);
}

char *provcap_summary_time(u64 time)
{
	char text[PROVCAP_TIME_MAX];

	provcap_text_time(text, time);
	return g_strdup_printf("%.19sZ", text);
}

static char *name_or_number(const struct provcap_record *record, u16 name_id,
			    u32 uid)
{
	return provcap_record_dup_text(record, name_id) ?:
		       g_strdup_printf("%u", uid);
}

/* The effective user follows in brackets if it is another. */
char *provcap_summary_user(const struct provcap_record *record)
{
	const struct provcap_process *process = &record->process;
	g_autofree char *real =
		name_or_number(record, PROVCAP_FIELD_USER, process->uid);
	g_autofree char *effective = name_or_number(
		record, PROVCAP_FIELD_EFFECTIVE_USER, process->euid);

	if (process->euid == process->uid)
		return g_steal_pointer(&real);
	return g_strdup_printf("%s(%s)", real, effective);
}

char *provcap_summary_login(const struct provcap_record *record)
{
	if (!record->session)
		return NULL;
	return name_or_number(record, PROVCAP_FIELD_LOGIN_USER,
			      provcap_record_number(record,
						    PROVCAP_FIELD_LOGIN_UID));
}

char *provcap_summary_session(const struct provcap_record *record)
{
	return record->session ? g_strdup_printf("%u", record->session) : NULL;
}

void provcap_summary_add(struct provcap_table_printer *table, FILE *out,
			 const struct provcap_described *described)
{
	const struct provcap_record *record = described->entry.record;
	const struct provcap_event_info *info =
		provcap_event_info(record->type);
	char *cells[] = {
		provcap_summary_time(record->time),
		provcap_summary_login(record),
		provcap_summary_session(record),
		record->process.pid ? provcap_summary_user(record) : NULL,
		record->process.pid ?
			g_strdup_printf("%u", record->process.pid) :
			NULL,
		g_strndup(record->process.comm, sizeof(record->process.comm)),
		info ? g_strdup(info->name) :
		       g_strdup_printf("unknown.%u", record->type),
		provcap_summary_details(described),
	};

	provcap_table_add(table, out, (const char *const *)cells);
	for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
		g_free(cells[i]);
}
