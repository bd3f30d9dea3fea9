/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lists the sources of events that a rule's "logsource" can name, and the fields that each has.
 * docs/rules.md says what they mean. events.c finds the events, and values.c their values.
 */
#ifndef PROVCAP_RULES_SOURCES_H
#define PROVCAP_RULES_SOURCES_H

#include <glib.h>

#include "common/record.h"

enum provcap_source {
	PROVCAP_FROM_PROCESS_CREATION,
	PROVCAP_FROM_FILE_EVENT,
	PROVCAP_FROM_FILE_WRITE,
	PROVCAP_FROM_FILE_ACCESS,
	PROVCAP_FROM_FILE_DELETE,
	PROVCAP_FROM_FILE_RENAME,
	PROVCAP_FROM_NETWORK_CONNECTION,
	PROVCAP_FROM_DNS_QUERY,
	PROVCAP_FROM_CODE_EXECUTION,
	PROVCAP_FROM_SENSOR,
	PROVCAP_FROM_RECORD,
	/* A rule for auditd has all of the rest, and tells them apart by the field "type". */
	PROVCAP_FROM_AUDIT_EXECVE,
	PROVCAP_FROM_AUDIT_PATH,
	PROVCAP_FROM_AUDIT_READ, /* a PATH of an open that cannot write */
	PROVCAP_FROM_AUDIT_SYSCALL,
	PROVCAP_FROM_AUDIT_ACCOUNT,
	PROVCAP_SOURCES
};

#define PROVCAP_AUDIT_SOURCES \
	(BIT(PROVCAP_SOURCES) - BIT(PROVCAP_FROM_AUDIT_EXECVE))
#define PROVCAP_ARGUMENT_FIELDS 64

/* A party is an end of a story: a peer, or a container. Each detail of one is a field. */
enum provcap_party_detail {
	PROVCAP_PARTY_KIND,
	PROVCAP_PARTY_IP,
	PROVCAP_PARTY_PORT,
	PROVCAP_PARTY_HOSTNAME,
	PROVCAP_PARTY_IMAGE,
	PROVCAP_PARTY_CONTAINER,
	PROVCAP_PARTY_IS_DATA,
	PROVCAP_PARTY_DETAILS
};

enum provcap_rule_field {
	/* These depend only on the record, and so are worked out once for all of its events. */
	PROVCAP_RULE_IMAGE,
	PROVCAP_RULE_EXE,
	PROVCAP_RULE_COMM,
	PROVCAP_RULE_COMMAND_LINE,
	PROVCAP_RULE_DIRECTORY,
	PROVCAP_RULE_PID,
	PROVCAP_RULE_PARENT_IMAGE,
	PROVCAP_RULE_PARENT_COMMAND_LINE,
	PROVCAP_RULE_PARENT_PID,
	PROVCAP_RULE_ANCESTOR_IMAGE,
	PROVCAP_RULE_SERVICE_IMAGE,
	PROVCAP_RULE_USER,
	PROVCAP_RULE_UID,
	PROVCAP_RULE_EUID,
	PROVCAP_RULE_LOGON_ID,
	PROVCAP_RULE_AUID,
	PROVCAP_RULE_SESSION,
	PROVCAP_RULE_LOGIN_USER,
	PROVCAP_RULE_LOGIN_IP,
	PROVCAP_RULE_UNIT,
	PROVCAP_RULE_CONTAINER_ID,
	PROVCAP_RULE_CONTAINER_NAME,
	PROVCAP_RULE_CONTAINER_IMAGE,
	PROVCAP_RULE_HOST,
	PROVCAP_RULE_TIME,
	PROVCAP_RULE_PATH,
	PROVCAP_RULE_OLD_PATH,
	PROVCAP_RULE_SCRIPT_PATH,
	PROVCAP_RULE_HOST_PATH,
	PROVCAP_RULE_HOME_USER,
	PROVCAP_RULE_PROTOCOL,
	PROVCAP_RULE_INITIATED,
	PROVCAP_RULE_SOURCE_IP,
	PROVCAP_RULE_SOURCE_PORT,
	PROVCAP_RULE_DESTINATION_IP,
	PROVCAP_RULE_DESTINATION_PORT,
	PROVCAP_RULE_DESTINATION_HOSTNAME,
	PROVCAP_RULE_IS_IPV6,
	PROVCAP_RULE_QUERY_NAME,
	PROVCAP_RULE_RECORD_TYPE,
	PROVCAP_RULE_SYSCALL,
	PROVCAP_RULE_SUCCESS,
	PROVCAP_RULE_ARGC,
	PROVCAP_RULE_KEYWORDS,
	PROVCAP_RULE_ARGUMENT,
	/* A field of the record itself is this plus its id. */
	PROVCAP_RULE_OF_RECORD =
		PROVCAP_RULE_ARGUMENT + PROVCAP_ARGUMENT_FIELDS,

	/* These differ between the events of one record. */
	PROVCAP_RULE_TARGET = PROVCAP_RULE_OF_RECORD + PROVCAP_FIELD_LIMIT,
	PROVCAP_RULE_AUDIT_TYPE,
	PROVCAP_RULE_NAME_TYPE,
	PROVCAP_RULE_METHOD,
	PROVCAP_RULE_PROBLEM,
	/* These need the story. Each is the first of a field for each detail of a party. */
	PROVCAP_RULE_ORIGIN,
	PROVCAP_RULE_REACHED = PROVCAP_RULE_ORIGIN + PROVCAP_PARTY_DETAILS,
	PROVCAP_RULE_FIELDS = PROVCAP_RULE_REACHED + PROVCAP_PARTY_DETAILS
};

/* Returns a mask of sources, or zero if the log source is not served. A name may be NULL. */
u32 provcap_sources_named(const char *product, const char *category,
			  const char *service);
/* Returns the field of this @name that all of @sources have, or -1. */
int provcap_rule_field_named(const char *name, u32 sources);
bool provcap_rule_field_is_path(int field);
/* Returns a new list of all the values that @field can have, or NULL if it can have any. */
char **provcap_rule_field_choices(int field);
/* The calls that can have made @record, with spaces between them, or NULL. */
const char *provcap_system_calls(const struct provcap_record *record);

#endif
