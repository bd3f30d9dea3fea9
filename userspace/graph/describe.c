// SPDX-License-Identifier: GPL-2.0
/*
 * Sets the lifetimes and traits of nodes from the records that mention them, and the names
 * of all but files.
 */
#include "common/text.h"
#include "commands.h"
#include "describe.h"
#include "hashes.h"

/* Returns the graph's copy of a text field, or NULL if it is missing or empty. */
const char *provcap_resolved_text(const struct provcap_resolved *event, u16 id)
{
	const struct provcap_field *field =
		provcap_record_find(event->record, id);

	if (!field || !field->size)
		return NULL;
	/* Most records only repeat the name that their object has. */
	if (id == PROVCAP_FIELD_PATH && event->object && *event->object->name &&
	    strlen(event->object->name) == field->size &&
	    !memcmp(event->object->name, provcap_field_value(field),
		    field->size))
		return event->object->name;
	return provcap_graph_intern(event->graph, provcap_field_value(field),
				    field->size);
}

static const char *intern_and_free(const struct provcap_resolved *event,
				   char *text)
{
	const char *kept =
		provcap_graph_intern(event->graph, text, strlen(text));

	g_free(text);
	return kept;
}

/* One end of a socket as text. An abstract name has "@" for each NUL, as ss shows it. */
static const char *end_of(const struct provcap_resolved *event, u16 address_id,
			  u16 name_id)
{
	const struct provcap_field *address =
		provcap_record_find(event->record, address_id);
	const struct provcap_field *name =
		provcap_record_find(event->record, name_id);
	char plain[PROVCAP_ADDRESS_MAX], *text;

	if (address) {
		provcap_text_address(plain, provcap_field_value(address));
		return provcap_graph_intern(event->graph, plain, sizeof(plain));
	}
	if (!name)
		return "";
	text = memcpy(g_malloc0(name->size + 1), provcap_field_value(name),
		      name->size);
	for (u32 i = 0; i < name->size; i++) {
		if (!text[i])
			text[i] = '@';
	}
	return intern_and_free(event, text);
}

/*
 * A socket is called "PROTOCOL FROM -> TO", where FROM is its client or first sender. A
 * name that lacks an end is replaced when a later record has more to say.
 */
static void name_socket(const struct provcap_resolved *event,
			struct provcap_graph_node *socket, u16 local_id,
			u16 remote_id)
{
	bool incoming = provcap_event_info(event->record->type)->edge ==
			PROVCAP_EDGE_IN;
	const char *protocol, *ends[2];

	if (!socket || (socket->addresses[0] && *socket->addresses[0] &&
			*socket->addresses[1]))
		return;
	ends[incoming] = end_of(event, local_id, PROVCAP_FIELD_LOCAL_NAME);
	ends[!incoming] = end_of(event, remote_id, PROVCAP_FIELD_REMOTE_NAME);
	if (*socket->name && !*ends[0] && !*ends[1])
		return;

	memcpy(socket->addresses, ends, sizeof(ends));
	protocol = provcap_resolved_text(event, PROVCAP_FIELD_PROTOCOL) ?:
									  "other";
	socket->name = intern_and_free(
		event, *ends[0] && *ends[1] ?
			       g_strconcat(protocol, " ", ends[0], " -> ",
					   ends[1], NULL) :
			       g_strdup_printf("%s %s", protocol,
					       *ends[0] ? ends[0] :
					       *ends[1] ? ends[1] :
							  "socket"));
}

/* Remember which end is this host's. If only one is, another journal may have the other. */
static void mark_own_end(const struct provcap_resolved *event,
			 struct provcap_graph_node *socket, u16 own_id,
			 u16 other_id)
{
	const char *own;

	if (!socket || !provcap_record_find(event->record, own_id) ||
	    !provcap_record_find(event->record, other_id))
		return;
	own = end_of(event, own_id, PROVCAP_FIELD_LOCAL_NAME);
	socket->traits |= PROVCAP_OVER_IP | (own == socket->addresses[0] ?
						     PROVCAP_FIRST_IS_OURS :
						     PROVCAP_SECOND_IS_OURS);
}

/* A hash may be recorded before or after the exec, so the two are joined by version. */
static struct provcap_program_version
version_of(const struct provcap_resolved *event)
{
	return (struct provcap_program_version){
		.file = event->object->number,
		.size = provcap_record_number(event->record,
					      PROVCAP_FIELD_SIZE),
		.changed = provcap_record_number(event->record,
						 PROVCAP_FIELD_CHANGED),
	};
}

static void follow_hash(const struct provcap_resolved *event)
{
	const char *hash = provcap_resolved_text(event, PROVCAP_FIELD_SHA256);
	struct provcap_program_version version = version_of(event);

	if (hash)
		provcap_hash_put(event->graph, &version, hash);
}

static void end_process(struct provcap_graph_node *process)
{
	process->ended = process->graph->moment;
	process->ended_time = process->graph->time;
}

static void follow_program(const struct provcap_resolved *event)
{
	struct provcap_graph_node *previous =
		event->nodes[PROVCAP_FIELD_PREVIOUS];
	struct provcap_graph_node *process = event->process;
	char *command = provcap_command_keep(event->graph, event->record);

	process->name = provcap_resolved_text(event, PROVCAP_FIELD_PATH) ?:
				process->name;
	process->command = command ? intern_and_free(event, command) : NULL;
	process->program = version_of(event);
	process->traits |= PROVCAP_RAN_PROGRAM;
	event->object->traits |= PROVCAP_EXECUTABLE;
	if (event->nodes[PROVCAP_FIELD_SCRIPT])
		event->nodes[PROVCAP_FIELD_SCRIPT]->traits |=
			PROVCAP_EXECUTABLE;
	if (previous) {
		end_process(previous);
		process->born = event->graph->moment;
	}
}

static void follow_fork(const struct provcap_resolved *event)
{
	struct provcap_graph_node *child = event->object;

	child->name = event->process->name;
	child->command = event->process->command;
	child->program = event->process->program;
	child->container = event->process->container;
	child->born = event->graph->moment;
}

static void follow_enclave(const struct provcap_resolved *event)
{
	const char *measurement =
		provcap_resolved_text(event, PROVCAP_FIELD_MRENCLAVE);

	if (event->record->type == PROVCAP_EVENT_ENCLAVE_CREATE)
		event->object->born = event->graph->moment;
	event->object->name = intern_and_free(
		event, g_strdup_printf("%s enclave %s",
				       provcap_record_number(
					       event->record,
					       PROVCAP_FIELD_ENCLAVE_DEBUG) ?
					       "debug" :
					       "production",
				       measurement ?: "(not initialised)"));
}

static void follow_event(const struct provcap_resolved *event)
{
	struct provcap_graph_node *object = event->object;

	switch (event->record->type) {
	case PROVCAP_EVENT_PROCESS_PRESENT:
	case PROVCAP_EVENT_PROCESS_EXEC:
		follow_program(event);
		break;
	case PROVCAP_EVENT_PROCESS_FORK:
		follow_fork(event);
		break;
	case PROVCAP_EVENT_FILE_CREATE:
	case PROVCAP_EVENT_FILE_MKDIR:
	case PROVCAP_EVENT_FILE_MKNOD:
	case PROVCAP_EVENT_FILE_SYMLINK:
	case PROVCAP_EVENT_FILE_COPY_UP:
		object->born = object->born ?: event->graph->moment;
		break;
	case PROVCAP_EVENT_FILE_CHMOD:
		if (provcap_record_number(event->record, PROVCAP_FIELD_MODE) &
		    0111)
			object->traits |= PROVCAP_EXECUTABLE;
		break;
	case PROVCAP_EVENT_SOCKET_CONNECT:
	case PROVCAP_EVENT_SOCKET_ACCEPT:
		object->traits |= PROVCAP_OPENED;
		break;
	case PROVCAP_EVENT_ENCLAVE_CREATE:
	case PROVCAP_EVENT_ENCLAVE_INIT:
		follow_enclave(event);
		break;
	case PROVCAP_EVENT_FILE_HASH:
		follow_hash(event);
		break;
	default:
		if (!*object->name)
			object->name =
				provcap_resolved_text(event, PROVCAP_FIELD_FS_PATH) ?:
					"";
	}
}

/* A record that gives a file's status change time shows that it has not changed since. */
static void follow_change_time(const struct provcap_resolved *event,
			       u16 node_id, u16 time_id)
{
	struct provcap_graph_node *file = event->nodes[node_id];
	u64 since = file ? provcap_record_number(event->record, time_id) : 0;
	u64 now = event->graph->time;

	/* A hash is recorded some time after the version was seen. */
	if (since && since <= now && now - since >= file->unchanged.duration &&
	    event->record->type != PROVCAP_EVENT_FILE_HASH)
		file->unchanged =
			(struct provcap_unchanged){ since, event->graph->moment,
						    now - since };
}

/* A host that translates is the receiver to the sender, and the sender to the receiver. */
static void describe_sockets(const struct provcap_resolved *event)
{
	struct provcap_graph_node *socket = event->nodes[PROVCAP_FIELD_SOCKET];
	struct provcap_graph_node *translated =
		event->nodes[PROVCAP_FIELD_TRANSLATED];

	name_socket(event, socket, PROVCAP_FIELD_LOCAL, PROVCAP_FIELD_REMOTE);
	if (!translated) {
		mark_own_end(event, socket, PROVCAP_FIELD_LOCAL,
			     PROVCAP_FIELD_REMOTE);
		return;
	}
	mark_own_end(event, socket, PROVCAP_FIELD_REMOTE, PROVCAP_FIELD_LOCAL);
	name_socket(event, translated, PROVCAP_FIELD_TRANSLATED_LOCAL,
		    PROVCAP_FIELD_TRANSLATED_REMOTE);
	mark_own_end(event, translated, PROVCAP_FIELD_TRANSLATED_LOCAL,
		     PROVCAP_FIELD_TRANSLATED_REMOTE);
}

void provcap_describe_nodes(const struct provcap_resolved *event)
{
	describe_sockets(event);
	follow_change_time(event, PROVCAP_FIELD_FILE, PROVCAP_FIELD_CHANGED);
	follow_change_time(event, PROVCAP_FIELD_LOADER,
			   PROVCAP_FIELD_LOADER_CHANGED);
	if (event->object)
		follow_event(event);
	if (event->record->type == PROVCAP_EVENT_PROCESS_EXIT)
		end_process(event->process);
	if (event->record->type == PROVCAP_EVENT_CREDENTIAL_CHANGE)
		event->process->traits |= PROVCAP_NEW_CREDENTIALS;
}
