// SPDX-License-Identifier: GPL-2.0
/* Decides which events a record gives. */
#include <sys/stat.h>

#include "events.h"

#define TYPE(name) PROVCAP_EVENT_##name
#define APPEARS                                                \
	TYPE(FILE_CREATE), TYPE(FILE_RENAME), TYPE(FILE_LINK), \
		TYPE(FILE_SYMLINK)
#define TYPES_MAX 16

/* Each list ends with a zero. */
static const u16 types[PROVCAP_SOURCES][TYPES_MAX] = {
	[PROVCAP_FROM_PROCESS_CREATION] = { TYPE(PROCESS_EXEC) },
	[PROVCAP_FROM_FILE_EVENT] = { APPEARS, TYPE(FILE_MKNOD),
				      TYPE(FILE_TRUNCATE) },
	[PROVCAP_FROM_FILE_WRITE] = { TYPE(FILE_WRITE), TYPE(FILE_RENAME),
				      TYPE(FILE_LINK), TYPE(FILE_SYMLINK),
				      TYPE(FILE_MAP) },
	[PROVCAP_FROM_FILE_ACCESS] = { TYPE(FILE_READ), TYPE(FILE_MAP) },
	[PROVCAP_FROM_FILE_DELETE] = { TYPE(FILE_UNLINK) },
	[PROVCAP_FROM_FILE_RENAME] = { TYPE(FILE_RENAME) },
	[PROVCAP_FROM_NETWORK_CONNECTION] = { TYPE(SOCKET_CONNECT),
					      TYPE(SOCKET_ACCEPT),
					      TYPE(SOCKET_FAIL) },
	[PROVCAP_FROM_DNS_QUERY] = { TYPE(DNS_ANSWER) },
	[PROVCAP_FROM_CODE_EXECUTION] = { TYPE(PROCESS_EXEC), TYPE(FILE_MAP),
					  TYPE(FILE_READ), TYPE(PIPE_READ),
					  TYPE(SOCKET_RECEIVE) },
	[PROVCAP_FROM_AUDIT_EXECVE] = { TYPE(PROCESS_EXEC) },
	[PROVCAP_FROM_AUDIT_PATH] = { APPEARS, TYPE(PROCESS_EXEC),
				      TYPE(FILE_OPEN), TYPE(FILE_MKNOD),
				      TYPE(FILE_MKDIR), TYPE(FILE_RMDIR),
				      TYPE(FILE_UNLINK), TYPE(FILE_CHMOD),
				      TYPE(FILE_CHOWN), TYPE(FILE_SETXATTR),
				      TYPE(FILE_UTIME), TYPE(ACCESS_DENIED) },
	[PROVCAP_FROM_AUDIT_READ] = { TYPE(FILE_OPEN), TYPE(ACCESS_DENIED) },
	[PROVCAP_FROM_AUDIT_ACCOUNT] = { TYPE(FILE_RENAME) },
};

bool provcap_source_takes(enum provcap_source source, u16 type)
{
	if (source == PROVCAP_FROM_RECORD)
		return true;
	if (source == PROVCAP_FROM_AUDIT_SYSCALL)
		return type == TYPE(ACCESS_DENIED) ||
		       provcap_system_calls(
			       &(struct provcap_record){ .type = type });
	for (const u16 *taken = types[source]; *taken; taken++) {
		if (*taken == type)
			return true;
	}
	return false;
}

/* A version may follow each of these names, as in python3.11. */
static const struct interpreter {
	const char *name;
	const char *code_options; /* with one of these, it runs no file */
	const char *value_options; /* these take the next argument */
	bool is_shell;
} interpreters[] = {
	{ "dash", "cs", "o", true },	{ "bash", "cs", "oO", true },
	{ "sh", "cs", "o", true },	{ "ash", "cs", "o", true },
	{ "zsh", "cs", "o", true },	{ "ksh", "cs", "o", true },
	{ "mksh", "cs", "o", true },	{ "tcsh", "cs", "", true },
	{ "fish", "c", "", true },	{ "python", "cm", "WX", false },
	{ "perl", "eE", "", false },	{ "ruby", "e", "Ir", false },
	{ "php", "rS", "cd", false },	{ "node", "ep", "r", false },
	{ "nodejs", "ep", "r", false }, { "lua", "e", "l", false },
};

static const struct interpreter *interpreter_named(const char *path)
{
	const char *name = basename(path);

	for (size_t i = 0; i < G_N_ELEMENTS(interpreters); i++) {
		const char *known = interpreters[i].name;

		if (*known == *name && g_str_has_prefix(name, known) &&
		    (!name[strlen(known)] ||
		     g_ascii_isdigit(name[strlen(known)])))
			return &interpreters[i];
	}
	return NULL;
}

/* What an interpreter was told to run. */
struct invocation {
	const struct interpreter *interpreter; /* NULL if the program is none */
	char *script; /* or NULL */
	bool runs_input;
};

/* Returns a new copy of the next argument, or NULL. */
static char *next_argument(const struct provcap_field *argv, size_t *offset)
{
	size_t length;
	const char *item = provcap_list_next(argv, offset, &length);

	return item ? g_strndup(item, length) : NULL;
}

static void read_options(struct invocation *invocation,
			 const struct provcap_field *argv, size_t offset)
{
	const struct interpreter *interpreter = invocation->interpreter;

	for (;;) {
		g_autofree char *word = next_argument(argv, &offset);

		if (!word || !strcmp(word, "-")) {
			invocation->runs_input = true;
			return;
		}
		if (*word != '-') {
			invocation->script = g_steal_pointer(&word);
			return;
		}
		if (word[1] == '-')
			continue;
		if (strpbrk(word, interpreter->code_options)) {
			invocation->runs_input = interpreter->is_shell &&
						 !strchr(word, 'c');
			return;
		}
		if (strchr(interpreter->value_options, word[strlen(word) - 1]))
			g_free(next_argument(argv, &offset));
	}
}

/* BusyBox is the program that its first argument names, or else its second. */
static struct invocation
invocation_of(const struct provcap_described *described)
{
	bool is_busybox = !strcmp(basename(described->exe), "busybox");
	struct invocation invocation = { 0 };
	const struct provcap_field *argv;
	g_autofree char *name = NULL;
	size_t offset = 0;

	invocation.interpreter = interpreter_named(described->exe);
	if ((!invocation.interpreter && !is_busybox) ||
	    !described->process->start)
		return (struct invocation){ 0 };
	argv = provcap_record_find(described->process->start,
				   PROVCAP_FIELD_ARGV);
	name = argv ? next_argument(argv, &offset) : NULL;
	if (name && is_busybox && !strcmp(basename(name), "busybox")) {
		g_free(name);
		name = next_argument(argv, &offset);
	}
	if (!name || is_busybox)
		invocation.interpreter = name ? interpreter_named(name) : NULL;
	if (invocation.interpreter)
		read_options(&invocation, argv, offset);
	return invocation;
}

/* A script that the kernel has run was an event at its exec. */
static bool reads_own_script(const struct provcap_described *described,
			     const char *script)
{
	g_autofree char *path = provcap_record_dup_text(described->entry.record,
							PROVCAP_FIELD_PATH);

	return path && !strcmp(basename(path), basename(script)) &&
	       !provcap_record_find(described->process->start,
				    PROVCAP_FIELD_SCRIPT);
}

/* A shell that has forked, and a subshell, may be reading a pipe of their own. */
static const char *method_of_read(const struct provcap_described *described)
{
	const struct provcap_record *record = described->entry.record;
	struct invocation invocation = invocation_of(described);
	g_autofree char *script = invocation.script;

	if (record->type == TYPE(FILE_READ))
		return script && reads_own_script(described, script) ?
			       "script" :
			       NULL;
	if (!invocation.runs_input)
		return NULL;
	if (record->type == TYPE(PIPE_READ))
		return described->process->has_forked ||
				       described->process->start->process.pid !=
					       record->process.pid ?
			       NULL :
			       "pipe";
	return invocation.interpreter->is_shell &&
			       provcap_record_has_text(
				       record, PROVCAP_FIELD_PROTOCOL, "tcp") ?
		       "socket" :
		       NULL;
}

static bool has_access(const struct provcap_record *record, char letter)
{
	const struct provcap_field *access =
		provcap_record_find(record, PROVCAP_FIELD_ACCESS);

	return access &&
	       memchr(provcap_field_value(access), letter, access->size);
}

static bool opens_to_read(const struct provcap_record *record)
{
	return (record->type == TYPE(FILE_OPEN) ||
		provcap_record_has_text(record, PROVCAP_FIELD_OPERATION,
					"open")) &&
	       !has_access(record, 'w');
}

/* The loader first maps a library for reading, and only that mapping is recorded. */
static bool maps_library(const struct provcap_record *record)
{
	g_autofree char *path =
		provcap_record_dup_text(record, PROVCAP_FIELD_PATH);
	const char *suffix = path ? g_strrstr(basename(path), ".so") : NULL;

	return has_access(record, 'x') ||
	       (suffix && !suffix[3 + strspn(suffix + 3, ".0123456789")]);
}

static int find_code(struct provcap_event *events)
{
	const struct provcap_record *record = events->described->entry.record;

	if (record->type == TYPE(FILE_MAP))
		events->detail = maps_library(record) ? "library" : NULL;
	else if (record->type != TYPE(PROCESS_EXEC))
		events->detail = method_of_read(events->described);
	else
		events->detail = "program";
	if (record->type != TYPE(PROCESS_EXEC) ||
	    !provcap_record_find(record, PROVCAP_FIELD_SCRIPT))
		return !!events->detail;
	events[1] = events[0];
	events[1].detail = "script";
	events[1].object = PROVCAP_FIELD_SCRIPT;
	events[1].path = PROVCAP_RULE_SCRIPT_PATH;
	return 2;
}

static int find_audit_paths(struct provcap_event *events)
{
	switch (events->described->entry.record->type) {
	case TYPE(FILE_RENAME):
		events[1] = events[0];
		events[1].detail = "DELETE";
		events[1].path = PROVCAP_RULE_OLD_PATH;
		events[0].detail = "CREATE";
		return 2;
	case TYPE(FILE_CREATE):
	case TYPE(FILE_MKNOD):
	case TYPE(FILE_MKDIR):
	case TYPE(FILE_LINK):
	case TYPE(FILE_SYMLINK):
		events->detail = "CREATE";
		return 1;
	case TYPE(FILE_UNLINK):
	case TYPE(FILE_RMDIR):
		events->detail = "DELETE";
		return 1;
	case TYPE(PROCESS_EXEC):
		events->path = PROVCAP_RULE_IMAGE;
		break;
	default:
		break;
	}
	events->detail = "NORMAL";
	return !!provcap_record_find(events->described->entry.record,
				     PROVCAP_FIELD_PATH);
}

/* These programs send their message to auditd when they have changed the list of accounts. */
static const char *account_change(const struct provcap_described *described)
{
	if (!provcap_record_has_text(described->entry.record,
				     PROVCAP_FIELD_PATH, "/etc/passwd"))
		return NULL;
	if (!strcmp(basename(described->exe), "useradd"))
		return "ADD_USER";
	return strcmp(basename(described->exe), "userdel") ? NULL : "DEL_USER";
}

int provcap_events_find(struct provcap_event events[PROVCAP_EVENTS_MAX])
{
	const struct provcap_record *record = events->described->entry.record;

	events->path = PROVCAP_RULE_PATH;
	events->object = PROVCAP_FIELD_FILE;
	if (record->type == TYPE(SOCKET_RECEIVE))
		events->object = PROVCAP_FIELD_SOCKET;
	switch (events->source) {
	case PROVCAP_FROM_FILE_EVENT:
		return record->type != TYPE(FILE_TRUNCATE) ||
		       !provcap_record_number(record, PROVCAP_FIELD_SIZE);
	case PROVCAP_FROM_FILE_WRITE:
		return record->type != TYPE(FILE_MAP) ||
		       record->flags & PROVCAP_RECORD_TWO_WAY;
	case PROVCAP_FROM_NETWORK_CONNECTION:
		return !!provcap_record_find(record, PROVCAP_FIELD_REMOTE);
	case PROVCAP_FROM_CODE_EXECUTION:
		return find_code(events);
	case PROVCAP_FROM_AUDIT_PATH:
		return opens_to_read(record) ? 0 : find_audit_paths(events);
	case PROVCAP_FROM_AUDIT_READ:
		return opens_to_read(record) ? find_audit_paths(events) : 0;
	case PROVCAP_FROM_AUDIT_SYSCALL:
		/* The file of a unix socket is made by bind(). */
		if (record->type == TYPE(FILE_MKNOD))
			return !S_ISSOCK(provcap_record_number(
				record, PROVCAP_FIELD_MODE));
		return record->type != TYPE(ACCESS_DENIED) ||
		       provcap_system_calls(record);
	case PROVCAP_FROM_AUDIT_ACCOUNT:
		events->detail = account_change(events->described);
		return !!events->detail;
	default:
		return 1;
	}
}

struct provcap_event *provcap_event_copy(const struct provcap_event *event)
{
	struct provcap_event *copy = g_memdup2(event, sizeof(*event));

	copy->described = provcap_described_copy(event->described);
	return copy;
}

void provcap_event_free(void *copy)
{
	if (copy)
		provcap_described_free(
			(void *)((struct provcap_event *)copy)->described);
	g_free(copy);
}
