// SPDX-License-Identifier: GPL-2.0
/* Takes the value of each field from the record, or from what is known of its process. */
#include "common/text.h"
#include "values.h"

/* auditd's number for no login and no session. */
#define UNSET 4294967295LL

struct filling {
	struct provcap_event_values *values;
	struct provcap_field_values *field;
	const struct provcap_described *described;
	const struct provcap_record *record;
};

char *provcap_lower_case(const char *text, size_t size)
{
	return g_utf8_validate_len(text, size, NULL) ?
		       g_utf8_strdown(text, (gssize)size) :
		       g_ascii_strdown(text, (gssize)size);
}

/* This takes ownership of @text, and returns a copy that lasts as long as the record. */
static const char *keep(struct filling *filling, char *text)
{
	g_autofree char *given = text;
	size_t size = strlen(given) + 1;

	return memcpy(provcap_arena_take(&filling->values->arena, size), given,
		      size);
}

/* Most values are paths in lower case, which need no copy. */
static void add_bytes(struct filling *filling, const char *text, size_t size)
{
	struct provcap_text_value value = { text, size, text, size };
	u8 is_upper = 0, high_bits = 0;
	char *lower;

	if (filling->field->count == PROVCAP_VALUES_MAX)
		return;
	for (size_t i = 0; i < size; i++) {
		is_upper |= (u8)(text[i] - 'A') <= 'Z' - 'A';
		high_bits |= text[i];
	}
	if (high_bits & 0x80) {
		value.lower = keep(filling, provcap_lower_case(text, size));
		value.lower_size = strlen(value.lower);
	} else if (is_upper) {
		value.lower = lower =
			provcap_arena_take(&filling->values->arena, size);
		for (size_t i = 0; i < size; i++)
			lower[i] = g_ascii_tolower(text[i]);
	}
	filling->field->at[filling->field->count++] = value;
}

/* Like the functions below, this adds nothing for what is NULL or absent. */
static void add_text(struct filling *filling, const char *text)
{
	if (text)
		add_bytes(filling, text, strlen(text));
}

static void add_new(struct filling *filling, char *text)
{
	if (text)
		add_text(filling, keep(filling, text));
}

static void add_number(struct filling *filling, s64 number)
{
	add_new(filling, g_strdup_printf("%lld", number));
}

static void add_flag(struct filling *filling, bool flag)
{
	add_text(filling, flag ? "true" : "false");
}

static void add_field(struct filling *filling,
		      const struct provcap_record *record, u16 id)
{
	const struct provcap_field *field =
		record ? provcap_record_find(record, id) : NULL;
	const u64 *value = field ? provcap_field_value(field) : NULL;
	char address[PROVCAP_ADDRESS_MAX];

	switch (field ? provcap_field_info(id)->value : PROVCAP_VALUE_BYTES) {
	case PROVCAP_VALUE_TEXT:
		return add_bytes(filling, (const char *)value, field->size);
	case PROVCAP_VALUE_LIST:
		return add_new(filling,
			       provcap_record_join(record, id) ?: g_strdup(""));
	case PROVCAP_VALUE_NUMBER:
		return add_number(filling, (s64)*value);
	case PROVCAP_VALUE_FLAG:
		return add_flag(filling, *value);
	case PROVCAP_VALUE_OCTAL:
		return add_new(filling, g_strdup_printf("%04llo", *value));
	case PROVCAP_VALUE_HEX:
		return add_new(filling, g_strdup_printf("0x%llx", *value));
	case PROVCAP_VALUE_ADDRESS:
		provcap_text_address(address, (const void *)value);
		return add_new(filling, g_strdup(address));
	default:
		return;
	}
}

/* The path that was given to exec. Release 1 has only its last part, as the process's name. */
static char *executed_as(const struct provcap_record *exec)
{
	g_autofree char *given =
		provcap_record_dup_text(exec, PROVCAP_FIELD_EXECUTED_AS);
	g_autofree char *base = provcap_record_dup_text(
		exec, given ? PROVCAP_FIELD_CWD : PROVCAP_FIELD_PATH);
	const char *comm = exec->process.comm;

	if (!base || *base != '/')
		return g_steal_pointer(&given);
	if (given)
		return g_canonicalize_filename(given, base);
	if (provcap_record_find(exec, PROVCAP_FIELD_SCRIPT) ||
	    !memchr(comm, '\0', sizeof(exec->process.comm) - 1))
		return NULL;
	return g_strdup_printf("%.*s%s", (int)(basename(base) - base), base,
			       comm);
}

/*
 * A program is called by its real path and by the one that was given to exec, so /bin/sh is both
 * that and dash. A script is called by its own path too, and by the interpreter that it names.
 * The kernel has put that into argv[0].
 */
static void add_names(struct filling *filling,
		      const struct provcap_record *start)
{
	g_autofree char *given = NULL;

	add_field(filling, start, PROVCAP_FIELD_PATH);
	if (!start || start->type != PROVCAP_EVENT_PROCESS_EXEC)
		return;
	given = executed_as(start);
	if (given && !provcap_record_has_text(start, PROVCAP_FIELD_PATH, given))
		add_new(filling, g_steal_pointer(&given));
	if (!provcap_record_find(start, PROVCAP_FIELD_SCRIPT))
		return;
	add_field(filling, start, PROVCAP_FIELD_SCRIPT_PATH);
	add_new(filling, provcap_record_dup_text(start, PROVCAP_FIELD_ARGV));
}

/* A journal that was tampered with can make a process its own ancestor. */
static void add_ancestors(struct filling *filling,
			  const struct provcap_known_process *process)
{
	for (int i = 0; process && i < PROVCAP_ANCESTORS_MAX; i++) {
		add_names(filling, process->start);
		process = process->parent;
	}
}

static void add_user(struct filling *filling)
{
	u32 uid = filling->record->process.uid;

	add_field(filling, filling->record, PROVCAP_FIELD_USER);
	if (!filling->field->count)
		add_new(filling,
			uid ? g_strdup_printf("%u", uid) : g_strdup("root"));
}

static void add_login_uid(struct filling *filling, s64 otherwise)
{
	add_number(filling,
		   filling->record->session ?
			   provcap_record_number(filling->record,
						 PROVCAP_FIELD_LOGIN_UID) :
			   otherwise);
}

static void add_container(struct filling *filling,
			  enum provcap_container_detail detail)
{
	if (filling->described->container)
		add_text(filling,
			 filling->described->container->details[detail]);
}

static void add_home_user(struct filling *filling)
{
	g_autofree char *path =
		provcap_record_dup_text(filling->record, PROVCAP_FIELD_PATH);
	const char *name;

	if (path && g_str_has_prefix(path, "/root/"))
		add_text(filling, "root");
	if (!path || !g_str_has_prefix(path, "/home/"))
		return;
	name = path + strlen("/home/");
	add_new(filling, g_strndup(name, strcspn(name, "/")));
}

static void add_host_path(struct filling *filling)
{
	const struct provcap_field *path =
		provcap_record_find(filling->record, PROVCAP_FIELD_PATH);

	add_field(filling, filling->record, PROVCAP_FIELD_HOST_PATH);
	if (path && (path->flags & PROVCAP_VALUE_ON_HOST ||
		     (!filling->described->container &&
		      !(path->flags & PROVCAP_VALUE_OTHER_ROOT))))
		add_field(filling, filling->record, PROVCAP_FIELD_PATH);
}

static void add_address(struct filling *filling, u16 id, bool port)
{
	const struct provcap_field *field =
		provcap_record_find(filling->record, id);
	const struct provcap_address *address =
		field ? provcap_field_value(field) : NULL;
	char text[INET6_ADDRSTRLEN];

	if (address && port)
		add_number(filling, address->port);
	else if (address)
		add_new(filling, g_strdup(provcap_address_host(text, address)));
}

/* The source of a connection is the end that has opened it. */
static void add_connection(struct filling *filling, int field)
{
	bool ours = filling->record->type != PROVCAP_EVENT_SOCKET_ACCEPT;
	bool is_source = field == PROVCAP_RULE_SOURCE_IP ||
			 field == PROVCAP_RULE_SOURCE_PORT;
	const struct provcap_field *remote =
		provcap_record_find(filling->record, PROVCAP_FIELD_REMOTE);
	const struct provcap_address *address =
		remote ? provcap_field_value(remote) : NULL;

	if (field == PROVCAP_RULE_INITIATED)
		add_flag(filling, ours);
	else if (field == PROVCAP_RULE_IS_IPV6)
		add_flag(filling, address && address->family == AF_INET6);
	else
		add_address(filling,
			    is_source == ours ? PROVCAP_FIELD_LOCAL :
						PROVCAP_FIELD_REMOTE,
			    field == PROVCAP_RULE_SOURCE_PORT ||
				    field == PROVCAP_RULE_DESTINATION_PORT);
}

static void add_words(struct filling *filling, const char *words)
{
	while (words && *words) {
		size_t size = strcspn(words, " ");

		add_bytes(filling, words, size);
		words += size + !!words[size];
	}
}

/* With a negative @wanted, add the number of arguments. */
static void add_argument(struct filling *filling, int wanted)
{
	const struct provcap_field *argv =
		provcap_record_find(filling->record, PROVCAP_FIELD_ARGV);
	size_t offset = 0, length;
	const char *item;
	int count = 0;

	while (argv && (item = provcap_list_next(argv, &offset, &length))) {
		if (count++ == wanted)
			return add_bytes(filling, item, length);
	}
	if (argv && wanted < 0)
		add_number(filling, count);
}

/* As in auditd's record of an exec, the real path is not among the words of that. */
static void add_keywords(struct filling *filling)
{
	add_field(filling, filling->record, PROVCAP_FIELD_ARGV);
	if (filling->field->count)
		return;
	add_text(filling, filling->described->exe);
	add_field(filling, filling->record, PROVCAP_FIELD_PATH);
	add_field(filling, filling->record, PROVCAP_FIELD_REMOTE);
	add_field(filling, filling->record, PROVCAP_FIELD_DOMAIN);
	add_field(filling, filling->record, PROVCAP_FIELD_DNS_NAME);
}

static void fill_from_process(struct filling *filling, int field)
{
	static const struct provcap_known_process nobody;
	const struct provcap_known_process *process =
		filling->described->process ?: &nobody;
	const struct provcap_known_process *parent = process->parent ?: &nobody;

	switch (field) {
	case PROVCAP_RULE_IMAGE:
		return add_names(filling, process->start);
	case PROVCAP_RULE_EXE:
		return add_field(filling, process->start, PROVCAP_FIELD_PATH);
	case PROVCAP_RULE_COMMAND_LINE:
		return add_field(filling, process->start, PROVCAP_FIELD_ARGV);
	case PROVCAP_RULE_DIRECTORY:
		return add_field(filling, process->start, PROVCAP_FIELD_CWD);
	case PROVCAP_RULE_PARENT_IMAGE:
		return add_names(filling, parent->start);
	case PROVCAP_RULE_PARENT_COMMAND_LINE:
		return add_field(filling, parent->start, PROVCAP_FIELD_ARGV);
	case PROVCAP_RULE_ANCESTOR_IMAGE:
		return add_ancestors(filling, process->parent);
	default:
		return add_names(filling, process->service);
	}
}

static void fill(struct filling *filling, int field)
{
	static const u16 copied[PROVCAP_RULE_ARGUMENT][2] = {
		[PROVCAP_RULE_PARENT_PID] = { PROVCAP_FIELD_PARENT_PID },
		[PROVCAP_RULE_LOGIN_USER] = { PROVCAP_FIELD_LOGIN_USER },
		[PROVCAP_RULE_UNIT] = { PROVCAP_FIELD_UNIT },
		[PROVCAP_RULE_PATH] = { PROVCAP_FIELD_PATH,
					PROVCAP_FIELD_HOST_PATH },
		[PROVCAP_RULE_OLD_PATH] = { PROVCAP_FIELD_OLD_PATH,
					    PROVCAP_FIELD_OLD_HOST_PATH },
		[PROVCAP_RULE_SCRIPT_PATH] = { PROVCAP_FIELD_SCRIPT_PATH,
					       PROVCAP_FIELD_SCRIPT_HOST_PATH },
		[PROVCAP_RULE_PROTOCOL] = { PROVCAP_FIELD_PROTOCOL },
		[PROVCAP_RULE_DESTINATION_HOSTNAME] = { PROVCAP_FIELD_DOMAIN },
		[PROVCAP_RULE_QUERY_NAME] = { PROVCAP_FIELD_DNS_NAME },
	};
	const struct provcap_record *record = filling->record;
	char time[PROVCAP_TIME_MAX];

	switch (field) {
	case PROVCAP_RULE_IMAGE:
	case PROVCAP_RULE_EXE:
	case PROVCAP_RULE_COMMAND_LINE:
	case PROVCAP_RULE_DIRECTORY:
	case PROVCAP_RULE_PARENT_IMAGE:
	case PROVCAP_RULE_PARENT_COMMAND_LINE:
	case PROVCAP_RULE_ANCESTOR_IMAGE:
	case PROVCAP_RULE_SERVICE_IMAGE:
		return fill_from_process(filling, field);
	case PROVCAP_RULE_COMM:
		return add_bytes(filling, record->process.comm,
				 strnlen(record->process.comm,
					 sizeof(record->process.comm)));
	case PROVCAP_RULE_PID:
		return add_number(filling, record->process.pid);
	case PROVCAP_RULE_USER:
		return add_user(filling);
	case PROVCAP_RULE_UID:
		return add_number(filling, record->process.uid);
	case PROVCAP_RULE_EUID:
		return add_number(filling, record->process.euid);
	case PROVCAP_RULE_LOGON_ID:
		return add_login_uid(filling, record->process.uid);
	case PROVCAP_RULE_AUID:
		return add_login_uid(filling, UNSET);
	case PROVCAP_RULE_SESSION:
		return add_number(filling, record->session ?: UNSET);
	case PROVCAP_RULE_LOGIN_IP:
		return add_address(filling, PROVCAP_FIELD_LOGIN_FROM, false);
	case PROVCAP_RULE_CONTAINER_ID ... PROVCAP_RULE_CONTAINER_IMAGE:
		return add_container(filling,
				     field - PROVCAP_RULE_CONTAINER_ID);
	case PROVCAP_RULE_HOST:
		return add_text(filling,
				filling->described->entry.origin->host);
	case PROVCAP_RULE_TIME:
		provcap_text_time(time, record->time);
		return add_new(filling, g_strdup(time));
	case PROVCAP_RULE_HOST_PATH:
		return add_host_path(filling);
	case PROVCAP_RULE_HOME_USER:
		return add_home_user(filling);
	case PROVCAP_RULE_INITIATED ... PROVCAP_RULE_DESTINATION_PORT:
	case PROVCAP_RULE_IS_IPV6:
		return add_connection(filling, field);
	case PROVCAP_RULE_RECORD_TYPE:
		return add_text(filling,
				provcap_event_info(record->type)->name);
	case PROVCAP_RULE_SYSCALL:
		return add_words(filling, provcap_system_calls(record));
	case PROVCAP_RULE_SUCCESS:
		return add_text(filling, provcap_record_find(
						 record, PROVCAP_FIELD_ERROR) ?
						 "no" :
						 "yes");
	case PROVCAP_RULE_ARGC:
		return add_argument(filling, -1);
	case PROVCAP_RULE_KEYWORDS:
		return add_keywords(filling);
	case PROVCAP_RULE_ARGUMENT ... PROVCAP_RULE_OF_RECORD - 1:
		return add_argument(filling, field - PROVCAP_RULE_ARGUMENT);
	case PROVCAP_RULE_OF_RECORD ... PROVCAP_RULE_TARGET - 1:
		return add_field(filling, record,
				 field - PROVCAP_RULE_OF_RECORD);
	default:
		for (int i = 0; i < 2 && copied[field][i]; i++)
			add_field(filling, record, copied[field][i]);
	}
}

/* The value of a field that differs between the events of one record, or NULL. */
static const char *value_of_event(const struct provcap_event_values *values,
				  int field)
{
	static const char *const audit_types[PROVCAP_SOURCES] = {
		[PROVCAP_FROM_AUDIT_EXECVE] = "EXECVE",
		[PROVCAP_FROM_AUDIT_PATH] = "PATH",
		[PROVCAP_FROM_AUDIT_READ] = "PATH",
		[PROVCAP_FROM_AUDIT_SYSCALL] = "SYSCALL",
	};
	const struct provcap_event *event = values->event;

	if (field >= PROVCAP_RULE_ORIGIN)
		return values->party[(field - PROVCAP_RULE_ORIGIN) %
				     PROVCAP_PARTY_DETAILS];
	if (field == PROVCAP_RULE_AUDIT_TYPE)
		return audit_types[event->source] ?: event->detail;
	if (field == PROVCAP_RULE_NAME_TYPE &&
	    event->source == PROVCAP_FROM_AUDIT_ACCOUNT)
		return NULL;
	return event->detail;
}

static bool is_known(const struct provcap_event_values *values, int field)
{
	const struct provcap_event *event = values->event;

	if (!values->is_outline)
		return field < PROVCAP_RULE_ORIGIN || values->party;
	if (field == PROVCAP_RULE_SYSCALL)
		return event->described->entry.record->type !=
		       PROVCAP_EVENT_ACCESS_DENIED;
	if (field == PROVCAP_RULE_AUDIT_TYPE)
		return event->source != PROVCAP_FROM_AUDIT_ACCOUNT;
	return field == PROVCAP_RULE_RECORD_TYPE;
}

const struct provcap_field_values *
provcap_values_work_out(struct provcap_event_values *values, int field)
{
	const struct provcap_described *described = values->event->described;
	struct filling filling = { values, &values->fields[field], described,
				   described->entry.record };

	if (!is_known(values, field))
		return NULL;
	filling.field->count = 0;
	if (field >= PROVCAP_RULE_TARGET) {
		add_text(&filling, value_of_event(values, field));
	} else {
		fill(&filling, field);
		filling.field->round = values->round;
	}
	return filling.field;
}

void provcap_values_forget(struct provcap_event_values *values)
{
	values->round++;
	if (values->arena.size)
		provcap_arena_clear(&values->arena);
}

struct provcap_event_values *provcap_values_new(void)
{
	struct provcap_event_values *values =
		g_new0(struct provcap_event_values, 1);

	values->round = 1;
	return values;
}

void provcap_values_free(struct provcap_event_values *values)
{
	provcap_arena_clear(&values->arena);
	g_free(values);
}
