// SPDX-License-Identifier: GPL-2.0
/* Remembers recent programs, hashes and connections, in tables of a bounded size. */
#include "ocsf.h"
#include "util/recent.h"

#define REMEMBERED 65536

struct version {
	struct provcap_node file;
	s64 size;
	s64 changed;
};

/* Over loopback both ends have the same channel, and their sockets differ. */
struct end {
	struct provcap_node channel;
	u64 socket;
};

struct provcap_ocsf_memory {
	struct provcap_recent *programs; /* by process */
	struct provcap_recent *hashes; /* by version */
	struct provcap_recent *paths; /* the same */
	struct provcap_recent *initiators; /* by end */
	char *launcher;
};

struct provcap_ocsf_memory *provcap_ocsf_memory_new(void)
{
	struct provcap_ocsf_memory memory = {
		provcap_recent_new(sizeof(struct provcap_node), REMEMBERED),
		provcap_recent_new(sizeof(struct version), REMEMBERED),
		provcap_recent_new(sizeof(struct version), REMEMBERED),
		provcap_recent_new(sizeof(struct end), REMEMBERED),
		NULL,
	};

	return g_memdup2(&memory, sizeof(memory));
}

void provcap_ocsf_memory_free(struct provcap_ocsf_memory *memory)
{
	provcap_recent_free(memory->programs);
	provcap_recent_free(memory->hashes);
	provcap_recent_free(memory->paths);
	provcap_recent_free(memory->initiators);
	g_free(memory->launcher);
	g_free(memory);
}

/* The node of the field @id, or one that is all zero. */
static struct provcap_node node_in(const struct provcap_record *record, u16 id)
{
	const struct provcap_field *field = provcap_record_find(record, id);

	return field ? *(const struct provcap_node *)provcap_field_value(
			       field) :
		       (struct provcap_node){ 0 };
}

static struct version version_in(const struct provcap_record *record)
{
	return (struct version){
		node_in(record, PROVCAP_FIELD_FILE),
		provcap_record_number(record, PROVCAP_FIELD_SIZE),
		provcap_record_number(record, PROVCAP_FIELD_CHANGED),
	};
}

static void follow_program(struct provcap_ocsf_memory *memory,
			   const struct provcap_described *described,
			   struct provcap_ocsf_background *background)
{
	const struct provcap_record *record = described->entry.record;
	struct provcap_node previous = node_in(record, PROVCAP_FIELD_PREVIOUS);
	struct provcap_node process = provcap_process_node(&record->process);
	struct version version = version_in(record);

	g_free(memory->launcher);
	memory->launcher =
		g_strdup(provcap_recent_get(memory->programs, &previous));
	background->launcher = memory->launcher;
	background->hash = provcap_recent_get(memory->hashes, &version);
	provcap_recent_put(memory->programs, &process,
			   g_strdup(described->exe));
	provcap_recent_put(memory->paths, &version, g_strdup(described->exe));
}

/* A datagram's channel has no opening, so whoever sends first has begun it. */
static enum provcap_initiator follow_socket(struct provcap_ocsf_memory *memory,
					    const struct provcap_record *record)
{
	struct end end = { node_in(record, PROVCAP_FIELD_SOCKET),
			   provcap_record_number(record,
						 PROVCAP_FIELD_SOCKET_INODE) };
	const enum provcap_initiator *known =
		provcap_recent_get(memory->initiators, &end);
	bool is_first_datagram =
		!known &&
		provcap_record_has_text(record, PROVCAP_FIELD_PROTOCOL, "udp");
	enum provcap_initiator initiator;

	if (record->type == PROVCAP_EVENT_SOCKET_CONNECT ||
	    record->type == PROVCAP_EVENT_SOCKET_FAIL ||
	    (record->type == PROVCAP_EVENT_SOCKET_SEND && is_first_datagram))
		initiator = PROVCAP_INITIATOR_LOCAL;
	else if (record->type == PROVCAP_EVENT_SOCKET_ACCEPT ||
		 record->type == PROVCAP_EVENT_SOCKET_LISTEN ||
		 (record->type == PROVCAP_EVENT_SOCKET_RECEIVE &&
		  is_first_datagram))
		initiator = PROVCAP_INITIATOR_REMOTE;
	else
		return known ? *known : PROVCAP_INITIATOR_UNKNOWN;
	if (end.channel.kind)
		provcap_recent_put(memory->initiators, &end,
				   g_memdup2(&initiator, sizeof(initiator)));
	return initiator;
}

struct provcap_ocsf_background
provcap_ocsf_follow(struct provcap_ocsf_memory *memory,
		    const struct provcap_described *described)
{
	const struct provcap_record *record = described->entry.record;
	struct provcap_node child = node_in(record, PROVCAP_FIELD_CHILD);
	struct provcap_ocsf_background background = { 0 };
	struct version version = version_in(record);

	if (record->type == PROVCAP_EVENT_PROCESS_EXEC ||
	    record->type == PROVCAP_EVENT_PROCESS_PRESENT) {
		follow_program(memory, described, &background);
	} else if (record->type == PROVCAP_EVENT_PROCESS_FORK) {
		provcap_recent_put(memory->programs, &child,
				   g_strdup(described->exe));
	} else if (record->type == PROVCAP_EVENT_FILE_HASH) {
		provcap_recent_put(
			memory->hashes, &version,
			provcap_record_dup_text(record, PROVCAP_FIELD_SHA256));
		background.path = provcap_recent_get(memory->paths, &version);
	} else if (provcap_record_find(record, PROVCAP_FIELD_PROTOCOL)) {
		background.initiator = follow_socket(memory, record);
	}
	return background;
}
