// SPDX-License-Identifier: GPL-2.0
/* Has the names by which rules know the sources, their fields and the system calls. */
#include "records/entry.h"
#include "sources.h"

#define FROM(source) BIT(PROVCAP_FROM_##source)
#define ALL (BIT(PROVCAP_SOURCES) - 1)
#define AUDIT PROVCAP_AUDIT_SOURCES
#define NETWORK FROM(NETWORK_CONNECTION)
#define FILES                                                      \
	(FROM(FILE_EVENT) | FROM(FILE_WRITE) | FROM(FILE_ACCESS) | \
	 FROM(FILE_DELETE) | FROM(FILE_RENAME) | FROM(CODE_EXECUTION))
#define ORIGIN(detail) (PROVCAP_RULE_ORIGIN + PROVCAP_PARTY_##detail)
#define REACHED(detail) (PROVCAP_RULE_REACHED + PROVCAP_PARTY_##detail)

static const char *const categories[] = {
	[PROVCAP_FROM_PROCESS_CREATION] = "process_creation",
	[PROVCAP_FROM_FILE_EVENT] = "file_event",
	[PROVCAP_FROM_FILE_WRITE] = "file_write",
	[PROVCAP_FROM_FILE_ACCESS] = "file_access",
	[PROVCAP_FROM_FILE_DELETE] = "file_delete",
	[PROVCAP_FROM_FILE_RENAME] = "file_rename",
	[PROVCAP_FROM_NETWORK_CONNECTION] = "network_connection",
	[PROVCAP_FROM_DNS_QUERY] = "dns_query",
	[PROVCAP_FROM_CODE_EXECUTION] = "code_execution",
	[PROVCAP_FROM_SENSOR] = "sensor",
	[PROVCAP_FROM_RECORD] = "record",
};

static const struct {
	const char *name;
	int field;
	u32 sources;
} fields[] = {
	/* Sigma's taxonomy, which follows Sysmon */
	{ "Image", PROVCAP_RULE_IMAGE, ALL },
	{ "CommandLine", PROVCAP_RULE_COMMAND_LINE, ALL },
	{ "CurrentDirectory", PROVCAP_RULE_DIRECTORY, ALL },
	{ "ProcessId", PROVCAP_RULE_PID, ALL },
	{ "ParentImage", PROVCAP_RULE_PARENT_IMAGE, ALL },
	{ "ParentCommandLine", PROVCAP_RULE_PARENT_COMMAND_LINE, ALL },
	{ "ParentProcessId", PROVCAP_RULE_PARENT_PID, ALL },
	{ "User", PROVCAP_RULE_USER, ALL },
	{ "LogonId", PROVCAP_RULE_LOGON_ID, ALL },
	{ "TerminalSessionId", PROVCAP_RULE_SESSION, ALL },
	{ "Computer", PROVCAP_RULE_HOST, ALL },
	{ "ComputerName", PROVCAP_RULE_HOST, ALL },
	{ "UtcTime", PROVCAP_RULE_TIME, ALL },
	{ "TargetFilename", PROVCAP_RULE_TARGET, FILES },
	{ "FileName", PROVCAP_RULE_TARGET, FROM(FILE_ACCESS) },
	{ "SourceFilename", PROVCAP_RULE_OLD_PATH, FROM(FILE_RENAME) },
	{ "Protocol", PROVCAP_RULE_PROTOCOL, NETWORK },
	{ "Initiated", PROVCAP_RULE_INITIATED, NETWORK },
	{ "SourceIp", PROVCAP_RULE_SOURCE_IP, NETWORK },
	{ "SourcePort", PROVCAP_RULE_SOURCE_PORT, NETWORK },
	{ "SourceIsIpv6", PROVCAP_RULE_IS_IPV6, NETWORK },
	{ "DestinationIp", PROVCAP_RULE_DESTINATION_IP, NETWORK },
	{ "DestinationPort", PROVCAP_RULE_DESTINATION_PORT, NETWORK },
	{ "DestinationHostname", PROVCAP_RULE_DESTINATION_HOSTNAME, NETWORK },
	{ "DestinationIsIpv6", PROVCAP_RULE_IS_IPV6, NETWORK },
	{ "QueryName", PROVCAP_RULE_QUERY_NAME, FROM(DNS_QUERY) },

	/* auditd's */
	{ "type", PROVCAP_RULE_AUDIT_TYPE, AUDIT },
	{ "syscall", PROVCAP_RULE_SYSCALL, AUDIT },
	{ "success", PROVCAP_RULE_SUCCESS, AUDIT },
	{ "name", PROVCAP_RULE_TARGET, AUDIT },
	{ "nametype", PROVCAP_RULE_NAME_TYPE, AUDIT },
	{ "exe", PROVCAP_RULE_EXE, AUDIT },
	{ "comm", PROVCAP_RULE_COMM, AUDIT },
	{ "proctitle", PROVCAP_RULE_COMMAND_LINE, AUDIT },
	{ "argc", PROVCAP_RULE_ARGC, AUDIT },
	{ "pid", PROVCAP_RULE_PID, AUDIT },
	{ "ppid", PROVCAP_RULE_PARENT_PID, AUDIT },
	{ "uid", PROVCAP_RULE_UID, AUDIT },
	{ "euid", PROVCAP_RULE_EUID, AUDIT },
	{ "auid", PROVCAP_RULE_AUID, AUDIT },
	{ "ses", PROVCAP_RULE_SESSION, AUDIT },

	/* provcap's own */
	{ "UserId", PROVCAP_RULE_UID, ALL },
	{ "LoginUser", PROVCAP_RULE_LOGIN_USER, ALL },
	{ "LoginIp", PROVCAP_RULE_LOGIN_IP, ALL },
	{ "SystemdUnit", PROVCAP_RULE_UNIT, ALL },
	{ "AncestorImage", PROVCAP_RULE_ANCESTOR_IMAGE, ALL },
	{ "ServiceImage", PROVCAP_RULE_SERVICE_IMAGE, ALL },
	{ "ContainerId", PROVCAP_RULE_CONTAINER_ID, ALL },
	{ "ContainerName", PROVCAP_RULE_CONTAINER_NAME, ALL },
	{ "ContainerImage", PROVCAP_RULE_CONTAINER_IMAGE, ALL },
	{ "TargetHostFilename", PROVCAP_RULE_HOST_PATH, FILES },
	{ "TargetHomeUser", PROVCAP_RULE_HOME_USER, FILES },
	{ "Method", PROVCAP_RULE_METHOD, FROM(CODE_EXECUTION) },
	{ "Problem", PROVCAP_RULE_PROBLEM, FROM(SENSOR) },
	{ "type", PROVCAP_RULE_RECORD_TYPE, FROM(RECORD) },
	{ "OriginKind", ORIGIN(KIND), ALL },
	{ "OriginIp", ORIGIN(IP), ALL },
	{ "OriginPort", ORIGIN(PORT), ALL },
	{ "OriginHostname", ORIGIN(HOSTNAME), ALL },
	{ "OriginImage", ORIGIN(IMAGE), ALL },
	{ "OriginContainer", ORIGIN(CONTAINER), ALL },
	{ "OriginIsData", ORIGIN(IS_DATA), ALL },
	{ "ReachedKind", REACHED(KIND), FROM(FILE_ACCESS) },
	{ "ReachedIp", REACHED(IP), FROM(FILE_ACCESS) },
	{ "ReachedPort", REACHED(PORT), FROM(FILE_ACCESS) },
	{ "ReachedHostname", REACHED(HOSTNAME), FROM(FILE_ACCESS) },
	{ "ReachedImage", REACHED(IMAGE), FROM(FILE_ACCESS) },
};

/* A record does not say which of these calls made it, so it counts as each. */
static const struct {
	u16 type;
	const char *refused; /* the "operation" of an access.denied, or NULL */
	const char *names;
} calls[] = {
	{ PROVCAP_EVENT_FILE_OPEN, "open", "open openat openat2" },
	{ PROVCAP_EVENT_PROCESS_EXEC, "exec", "execve execveat" },
	{ PROVCAP_EVENT_FILE_CREATE, NULL, "creat open openat openat2" },
	{ PROVCAP_EVENT_FILE_OPEN_BY_HANDLE, NULL, "open_by_handle_at" },
	{ PROVCAP_EVENT_FILE_UNLINK, "unlink", "unlink unlinkat" },
	{ PROVCAP_EVENT_FILE_RENAME, "rename", "rename renameat renameat2" },
	{ PROVCAP_EVENT_FILE_TRUNCATE, "truncate", "truncate ftruncate" },
	{ PROVCAP_EVENT_FILE_MKDIR, "mkdir", "mkdir mkdirat" },
	{ PROVCAP_EVENT_FILE_RMDIR, "rmdir", "rmdir" },
	{ PROVCAP_EVENT_FILE_MKNOD, "mknod", "mknod mknodat" },
	{ PROVCAP_EVENT_FILE_LINK, "link", "link linkat" },
	{ PROVCAP_EVENT_FILE_SYMLINK, "symlink", "symlink symlinkat" },
	{ PROVCAP_EVENT_FILE_CHMOD, "chmod", "chmod fchmod fchmodat" },
	{ PROVCAP_EVENT_FILE_CHOWN, "chown", "chown fchown lchown fchownat" },
	{ PROVCAP_EVENT_FILE_SETXATTR, NULL, "setxattr lsetxattr fsetxattr" },
	{ PROVCAP_EVENT_FILE_UTIME, "utime", "utime utimes utimensat" },
	{ PROVCAP_EVENT_SOCKET_CREATE, NULL, "socket" },
	{ PROVCAP_EVENT_SOCKET_BIND, NULL, "bind" },
	{ PROVCAP_EVENT_SOCKET_LISTEN, NULL, "listen" },
	{ PROVCAP_EVENT_SOCKET_CONNECT, NULL, "connect" },
	{ PROVCAP_EVENT_SOCKET_FAIL, NULL, "connect" },
	{ PROVCAP_EVENT_SOCKET_ACCEPT, NULL, "accept accept4" },
	{ PROVCAP_EVENT_PROCESS_TRACE, "ptrace", "ptrace" },
	{ PROVCAP_EVENT_PROCESS_SIGNAL, "signal", "kill tkill tgkill" },
	{ PROVCAP_EVENT_PROCESS_SETNS, NULL, "setns" },
	{ PROVCAP_EVENT_PROCESS_UNSHARE, NULL, "unshare" },
	{ PROVCAP_EVENT_PROCESS_CHROOT, NULL, "chroot" },
	{ PROVCAP_EVENT_FILESYSTEM_MOUNT, "mount", "mount" },
	{ PROVCAP_EVENT_FILESYSTEM_UMOUNT, "umount", "umount umount2" },
	{ PROVCAP_EVENT_FILESYSTEM_PIVOT_ROOT, NULL, "pivot_root" },
	{ PROVCAP_EVENT_MODULE_LOAD, "module", "init_module finit_module" },
	{ PROVCAP_EVENT_MODULE_UNLOAD, "module_unload", "delete_module" },
	{ PROVCAP_EVENT_KERNEL_KEXEC, NULL, "kexec_load kexec_file_load" },
	{ PROVCAP_EVENT_MEMORY_USERFAULTFD, NULL, "userfaultfd" },
	{ PROVCAP_EVENT_CLOCK_SET, "clock", "settimeofday clock_settime" },
};

const char *provcap_system_calls(const struct provcap_record *record)
{
	bool denied = record->type == PROVCAP_EVENT_ACCESS_DENIED;

	for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
		if (record->type == calls[i].type ||
		    (denied && calls[i].refused &&
		     provcap_record_has_text(record, PROVCAP_FIELD_OPERATION,
					     calls[i].refused)))
			return calls[i].names;
	}
	return NULL;
}

static bool is(const char *text, const char *name)
{
	return text && !g_ascii_strcasecmp(text, name);
}

u32 provcap_sources_named(const char *product, const char *category,
			  const char *service)
{
	if (product && !is(product, "linux") && !is(product, "provcap"))
		return 0;
	if (is(service, "auditd") && !category)
		return AUDIT;
	for (size_t i = 0; !service && i < G_N_ELEMENTS(categories); i++) {
		if (is(category, categories[i]))
			return BIT(i);
	}
	return 0;
}

/* The name is that in JSON. The id of a node says nothing to a rule. */
static int record_field_named(const char *name)
{
	for (int id = 1; id < PROVCAP_FIELD_LIMIT; id++) {
		const struct provcap_field_info *info = provcap_field_info(id);
		g_autofree char *full = g_strconcat(
			info->group, *info->group ? "." : "", info->key, NULL);

		if (is(name, full) && info->value != PROVCAP_VALUE_NODE &&
		    info->value != PROVCAP_VALUE_BYTES)
			return PROVCAP_RULE_OF_RECORD + id;
	}
	return -1;
}

int provcap_rule_field_named(const char *name, u32 sources)
{
	guint64 number;

	for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
		if (is(name, fields[i].name) && !(sources & ~fields[i].sources))
			return fields[i].field;
	}
	if (sources == AUDIT && *name == 'a' &&
	    g_ascii_string_to_unsigned(name + 1, 10, 0,
				       PROVCAP_ARGUMENT_FIELDS - 1, &number,
				       NULL))
		return PROVCAP_RULE_ARGUMENT + (int)number;
	return sources == FROM(RECORD) ? record_field_named(name) : -1;
}

bool provcap_rule_field_is_path(int field)
{
	switch (field) {
	case PROVCAP_RULE_IMAGE:
	case PROVCAP_RULE_EXE:
	case PROVCAP_RULE_DIRECTORY:
	case PROVCAP_RULE_PARENT_IMAGE:
	case PROVCAP_RULE_ANCESTOR_IMAGE:
	case PROVCAP_RULE_SERVICE_IMAGE:
	case PROVCAP_RULE_OLD_PATH:
	case PROVCAP_RULE_HOST_PATH:
	case PROVCAP_RULE_TARGET:
	case PROVCAP_RULE_OF_RECORD + PROVCAP_FIELD_PATH:
	case ORIGIN(IMAGE):
	case REACHED(IMAGE):
		return true;
	default:
		return false;
	}
}

char **provcap_rule_field_choices(int field)
{
	static const char *const choices[PROVCAP_RULE_FIELDS] = {
		[PROVCAP_RULE_AUDIT_TYPE] =
			"EXECVE PATH SYSCALL ADD_USER DEL_USER",
		[PROVCAP_RULE_NAME_TYPE] = "NORMAL CREATE DELETE",
		[PROVCAP_RULE_METHOD] = "program script library pipe socket",
		[PROVCAP_RULE_PROBLEM] =
			"lost damaged blind restarted silent hidden missing_sites overloaded",
		[ORIGIN(KIND)] = "request download login container",
		[REACHED(KIND)] = "client server login terminal",
	};
	g_autoptr(GString) text = g_string_new(choices[field]);

	for (size_t i = 0;
	     field == PROVCAP_RULE_SYSCALL && i < G_N_ELEMENTS(calls); i++)
		g_string_append_printf(text, " %s", calls[i].names);
	for (int type = 1;
	     field == PROVCAP_RULE_RECORD_TYPE && type < PROVCAP_EVENT_LIMIT;
	     type++)
		g_string_append_printf(text, " %s",
				       provcap_event_info(type)->name);
	return text->len ? g_strsplit(g_strchug(text->str), " ", -1) : NULL;
}
