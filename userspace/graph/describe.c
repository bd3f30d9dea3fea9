// SPDX-License-Identifier: GPL-2.0
/* What a record says about its vertices, beyond its arcs: names and lifetimes. */
#include "common/text.h"
#include "describe.h"

/* The value of a text field, or NULL if it is missing or empty. */
const char *provcap_scene_text(const struct provcap_scene *scene, u16 id)
{
	const struct provcap_field *field =
		provcap_record_find(scene->record, id);

	if (!field || !field->size)
		return NULL;
	return provcap_graph_keep(scene->graph, provcap_field_value(field),
				  field->size);
}

static const char *keep_and_free(const struct provcap_scene *scene, char *text)
{
	const char *kept = provcap_graph_keep(scene->graph, text, strlen(text));

	g_free(text);
	return kept;
}

static void name_file(const struct provcap_scene *scene,
		      struct provcap_vertex *file, const char *path)
{
	const struct provcap_container *container = scene->process->container;

	file->name = path;
	file->container = *path == '/' ? container : NULL;
	/* A descriptor of a deleted file must not take its path from a new one. */
	if (!(file->traits & PROVCAP_UNLINKED) ||
	    !provcap_graph_at_path(scene->graph, container, path))
		provcap_graph_add_path(container, path, file);
}

static void name_from_field(const struct provcap_scene *scene, u16 node_id,
			    u16 path_id)
{
	struct provcap_vertex *file = scene->nodes[node_id];
	const char *path = file ? provcap_scene_text(scene, path_id) : NULL;

	if (!path || file->kind == PROVCAP_NODE_ENCLAVE)
		return;
	file->traits &= ~PROVCAP_UNLINKED;
	if (provcap_record_find(scene->record, path_id)->flags &
	    PROVCAP_VALUE_DELETED)
		file->traits |= PROVCAP_UNLINKED;
	name_file(scene, file, path);
}

/* An abstract name has "@" for each NUL, as other tools show it. */
static const char *end_of(const struct provcap_scene *scene, u16 address_id,
			  u16 name_id)
{
	const struct provcap_field *address =
		provcap_record_find(scene->record, address_id);
	const struct provcap_field *name =
		provcap_record_find(scene->record, name_id);
	char *text;

	if (address) {
		text = g_malloc(PROVCAP_ADDRESS_MAX);
		provcap_text_address(text, provcap_field_value(address));
		return keep_and_free(scene, text);
	}
	if (!name)
		return "";
	text = memcpy(g_malloc0(name->size + 1), provcap_field_value(name),
		      name->size);
	for (u32 i = 0; i < name->size; i++) {
		if (!text[i])
			text[i] = '@';
	}
	return keep_and_free(scene, text);
}

/* A channel reads from its client or first sender, and by the fullest record. */
static void name_socket(const struct provcap_scene *scene)
{
	struct provcap_vertex *socket = scene->nodes[PROVCAP_FIELD_SOCKET];
	bool incoming = provcap_event_info(scene->record->type)->edge ==
			PROVCAP_EDGE_IN;
	const char *protocol, *ends[2];

	if (!socket || (socket->addresses[0] && *socket->addresses[0] &&
			*socket->addresses[1]))
		return;
	ends[incoming] =
		end_of(scene, PROVCAP_FIELD_LOCAL, PROVCAP_FIELD_LOCAL_NAME);
	ends[!incoming] =
		end_of(scene, PROVCAP_FIELD_REMOTE, PROVCAP_FIELD_REMOTE_NAME);
	if (*socket->name && !*ends[0] && !*ends[1])
		return;

	memcpy(socket->addresses, ends, sizeof(ends));
	protocol = provcap_scene_text(scene, PROVCAP_FIELD_PROTOCOL) ?: "other";
	socket->name = keep_and_free(
		scene, *ends[0] && *ends[1] ?
			       g_strdup_printf("%s %s -> %s", protocol, ends[0],
					       ends[1]) :
			       g_strdup_printf("%s %s", protocol,
					       *ends[0] ? ends[0] :
					       *ends[1] ? ends[1] :
							  "socket"));
}

/* If only one end is this host's, another journal may have the other. */
static void note_own_end(const struct provcap_scene *scene)
{
	struct provcap_vertex *socket = scene->nodes[PROVCAP_FIELD_SOCKET];
	const char *own;

	if (!socket ||
	    !provcap_record_find(scene->record, PROVCAP_FIELD_LOCAL) ||
	    !provcap_record_find(scene->record, PROVCAP_FIELD_REMOTE))
		return;
	own = end_of(scene, PROVCAP_FIELD_LOCAL, PROVCAP_FIELD_LOCAL_NAME);
	socket->traits |= PROVCAP_OVER_IP | (own == socket->addresses[0] ?
						     PROVCAP_FIRST_IS_OURS :
						     PROVCAP_SECOND_IS_OURS);
}

static const char *command_of(const struct provcap_scene *scene)
{
	const struct provcap_field *argv =
		provcap_record_find(scene->record, PROVCAP_FIELD_ARGV);
	g_autoptr(GString) command = g_string_new(NULL);
	size_t offset = 0, length;
	const char *item;

	while (argv && (item = provcap_list_next(argv, &offset, &length))) {
		if (command->len)
			g_string_append_c(command, ' ');
		g_string_append_len(command, item, (gssize)length);
	}
	if (!command->len)
		return NULL;
	return provcap_graph_keep(scene->graph, command->str, command->len);
}

/* Its hash may be recorded before or after any process that runs it. */
static const char *version_of(const struct provcap_scene *scene)
{
	return keep_and_free(
		scene,
		g_strdup_printf("%u %lld %lld", scene->object->index,
				provcap_record_number(scene->record,
						      PROVCAP_FIELD_SIZE),
				provcap_record_number(scene->record,
						      PROVCAP_FIELD_CHANGED)));
}

static void follow_program(const struct provcap_scene *scene)
{
	struct provcap_vertex *previous = scene->nodes[PROVCAP_FIELD_PREVIOUS];
	struct provcap_vertex *process = scene->process;

	process->name = provcap_scene_text(scene, PROVCAP_FIELD_PATH) ?:
				process->name;
	process->command = command_of(scene);
	process->program = version_of(scene);
	process->traits |= PROVCAP_RAN_PROGRAM;
	scene->object->traits |= PROVCAP_EXECUTABLE;
	if (scene->nodes[PROVCAP_FIELD_SCRIPT])
		scene->nodes[PROVCAP_FIELD_SCRIPT]->traits |=
			PROVCAP_EXECUTABLE;
	if (previous) {
		previous->ended = scene->graph->moment;
		process->born = scene->graph->moment;
	}
}

static void follow_fork(const struct provcap_scene *scene)
{
	struct provcap_vertex *child = scene->object;

	child->name = scene->process->name;
	child->command = scene->process->command;
	child->program = scene->process->program;
	child->container = scene->process->container;
	child->born = scene->graph->moment;
}

static void follow_rename(const struct provcap_scene *scene)
{
	const char *from = provcap_scene_text(scene, PROVCAP_FIELD_OLD_PATH);
	const struct provcap_container *container = scene->process->container;
	struct provcap_vertex *file = scene->object;

	if (scene->nodes[PROVCAP_FIELD_REPLACED])
		scene->nodes[PROVCAP_FIELD_REPLACED]->traits |=
			PROVCAP_UNLINKED;
	if (!from)
		return;

	if (!provcap_graph_at_path(scene->graph, container, from))
		provcap_graph_add_path(container, from, file);
	if (file->kind == PROVCAP_NODE_DIRECTORY)
		provcap_graph_move_children(scene->graph, container, from,
					    file->name);
}

/* The copy takes over the path by which this container knew the original. */
static void follow_copy_up(const struct provcap_scene *scene)
{
	const struct provcap_vertex *source =
		scene->nodes[PROVCAP_FIELD_SOURCE];

	scene->object->born = scene->graph->moment;
	if (source && *source->name &&
	    source->container == scene->process->container)
		name_file(scene, scene->object, source->name);
}

static void follow_enclave(const struct provcap_scene *scene)
{
	const char *measurement =
		provcap_scene_text(scene, PROVCAP_FIELD_MRENCLAVE);

	if (scene->record->type == PROVCAP_EVENT_ENCLAVE_CREATE)
		scene->object->born = scene->graph->moment;
	scene->object->name = keep_and_free(
		scene, g_strdup_printf("%s enclave %s",
				       provcap_record_number(
					       scene->record,
					       PROVCAP_FIELD_ENCLAVE_DEBUG) ?
					       "debug" :
					       "production",
				       measurement ?: "(not initialised)"));
}

static void follow_event(const struct provcap_scene *scene)
{
	struct provcap_vertex *object = scene->object;
	const char *hash;

	switch (scene->record->type) {
	case PROVCAP_EVENT_PROCESS_PRESENT:
	case PROVCAP_EVENT_PROCESS_EXEC:
		follow_program(scene);
		break;
	case PROVCAP_EVENT_PROCESS_FORK:
		follow_fork(scene);
		break;
	case PROVCAP_EVENT_FILE_CREATE:
	case PROVCAP_EVENT_FILE_MKDIR:
	case PROVCAP_EVENT_FILE_MKNOD:
	case PROVCAP_EVENT_FILE_SYMLINK:
		object->born = scene->graph->moment;
		break;
	case PROVCAP_EVENT_FILE_RENAME:
		follow_rename(scene);
		break;
	case PROVCAP_EVENT_FILE_COPY_UP:
		follow_copy_up(scene);
		break;
	case PROVCAP_EVENT_FILE_UNLINK:
	case PROVCAP_EVENT_FILE_RMDIR:
		object->traits |= PROVCAP_UNLINKED;
		break;
	case PROVCAP_EVENT_FILE_CHMOD:
		if (provcap_record_number(scene->record, PROVCAP_FIELD_MODE) &
		    0111)
			object->traits |= PROVCAP_EXECUTABLE;
		break;
	case PROVCAP_EVENT_SOCKET_CONNECT:
	case PROVCAP_EVENT_SOCKET_ACCEPT:
		object->traits |= PROVCAP_OPENED;
		break;
	case PROVCAP_EVENT_ENCLAVE_CREATE:
	case PROVCAP_EVENT_ENCLAVE_INIT:
		follow_enclave(scene);
		break;
	case PROVCAP_EVENT_FILE_HASH:
		hash = provcap_scene_text(scene, PROVCAP_FIELD_SHA256);
		if (hash)
			provcap_db_run(scene->graph->db,
				       "REPLACE INTO program VALUES(?, ?)",
				       "tt", version_of(scene), hash);
		break;
	default:
		if (!*object->name)
			object->name =
				provcap_scene_text(scene, PROVCAP_FIELD_FS_PATH) ?:
					"";
	}
}

void provcap_scene_label(const struct provcap_scene *scene)
{
	name_from_field(scene, PROVCAP_FIELD_FILE, PROVCAP_FIELD_PATH);
	name_from_field(scene, PROVCAP_FIELD_SCRIPT, PROVCAP_FIELD_SCRIPT_PATH);
	name_from_field(scene, PROVCAP_FIELD_LOADER, PROVCAP_FIELD_LOADER_PATH);
	name_socket(scene);
	note_own_end(scene);
	if (scene->object)
		follow_event(scene);
	if (scene->record->type == PROVCAP_EVENT_PROCESS_EXIT)
		scene->process->ended = scene->graph->moment;
	if (scene->record->type == PROVCAP_EVENT_CREDENTIAL_CHANGE)
		scene->process->traits |= PROVCAP_NEW_CREDENTIALS;
}
