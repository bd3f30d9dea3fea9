// SPDX-License-Identifier: GPL-2.0
#include "build.h"
#include "channels.h"
#include "shared/text.h"

struct provcap_builder {
	struct provcap_graph *graph;
	struct provcap_channels *channels;
	u64 load_id;

	/* The record in hand, and the vertex of each of its node fields. */
	const struct provcap_record *record;
	const struct provcap_origin *origin;
	struct provcap_vertex *process;
	struct provcap_vertex *object;
	struct provcap_vertex *nodes[PROVCAP_FIELD_LIMIT];
};

struct provcap_builder *provcap_builder_new(struct provcap_graph *graph)
{
	struct provcap_builder *builder = g_new0(struct provcap_builder, 1);

	builder->graph = graph;
	builder->channels = provcap_channels_new(graph);
	return builder;
}

void provcap_builder_free(struct provcap_builder *builder)
{
	provcap_channels_free(builder->channels);
	g_free(builder);
}

static struct provcap_vertex *find_vertex(struct provcap_builder *builder,
					  const struct provcap_node *node)
{
	struct provcap_vertex *vertex;
	char id[PROVCAP_NODE_ID_MAX];

	provcap_node_id(id, node, builder->origin);
	if (node->kind == PROVCAP_NODE_SOCKET)
		return provcap_channels_find(builder->channels, id, node->kind,
					     builder->record);

	vertex = g_hash_table_lookup(builder->graph->by_id, id);
	if (!vertex)
		vertex = provcap_graph_add_vertex(builder->graph, id,
						  node->kind);
	if (node->kind == PROVCAP_NODE_PROCESS)
		vertex->pid = node->number;
	return vertex;
}

static void find_vertices(struct provcap_builder *builder)
{
	const struct provcap_process *process = &builder->record->process;
	struct provcap_node node = provcap_process_node(process);
	const struct provcap_field *field;

	builder->process = find_vertex(builder, &node);
	if (!*builder->process->name)
		builder->process->name = provcap_graph_keep(
			builder->graph, process->comm, sizeof(process->comm));

	builder->object = NULL;
	memset(builder->nodes, 0, sizeof(builder->nodes));
	provcap_for_each_field(field, builder->record) {
		const struct provcap_field_info *info =
			provcap_field_info(field->id);

		if (!info || info->value != PROVCAP_VALUE_NODE)
			continue;
		builder->nodes[field->id] =
			find_vertex(builder, provcap_field_value(field));
		if (!builder->object)
			builder->object = builder->nodes[field->id];
	}
}

/* The value of a text field, or NULL if it is missing or empty. */
static const char *text_of(struct provcap_builder *builder, u16 id)
{
	const struct provcap_field *field =
		provcap_record_find(builder->record, id);

	if (!field || !field->size)
		return NULL;
	return provcap_graph_keep(builder->graph, provcap_field_value(field),
				  field->size);
}

static void name_file(struct provcap_builder *builder, u16 node_id, u16 path_id)
{
	struct provcap_vertex *file = builder->nodes[node_id];
	const char *path = text_of(builder, path_id);

	if (!file || !path)
		return;

	/* A descriptor of a deleted file must not take its path from a new one. */
	file->unlinked = provcap_record_find(builder->record, path_id)->flags &
			 PROVCAP_VALUE_DELETED;
	if (file->unlinked && g_tree_lookup(builder->graph->by_path, path))
		file->name = path;
	else
		provcap_graph_set_path(builder->graph, file, path);
}

static const char *address_of(struct provcap_builder *builder, u16 id)
{
	const struct provcap_field *field =
		provcap_record_find(builder->record, id);
	char text[PROVCAP_ADDRESS_MAX];

	if (!field)
		return "";
	provcap_text_address(text, provcap_field_value(field));
	return provcap_graph_keep(builder->graph, text, strlen(text));
}

/* A connection reads from its client to its server, where that is known. */
static void name_socket(struct provcap_builder *builder)
{
	struct provcap_vertex *socket = builder->nodes[PROVCAP_FIELD_SOCKET];
	bool served = builder->record->type == PROVCAP_EVENT_SOCKET_ACCEPT;
	g_autofree char *name = NULL;

	if (!socket || *socket->name)
		return;
	socket->addresses[served] = address_of(builder, PROVCAP_FIELD_LOCAL);
	socket->addresses[!served] = address_of(builder, PROVCAP_FIELD_REMOTE);
	name = g_strdup_printf("%s %s -> %s",
			       text_of(builder, PROVCAP_FIELD_PROTOCOL) ?:
				       "socket",
			       socket->addresses[0], socket->addresses[1]);
	socket->name = provcap_graph_keep(builder->graph, name, strlen(name));
}

static const char *command_of(struct provcap_builder *builder)
{
	const struct provcap_field *argv =
		provcap_record_find(builder->record, PROVCAP_FIELD_ARGV);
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
	return provcap_graph_keep(builder->graph, command->str, command->len);
}

static void follow_program(struct provcap_builder *builder)
{
	struct provcap_vertex *previous =
		builder->nodes[PROVCAP_FIELD_PREVIOUS];
	struct provcap_vertex *process = builder->process;

	process->name = text_of(builder, PROVCAP_FIELD_PATH) ?: process->name;
	process->command = command_of(builder);
	process->ran_program = true;
	if (previous) {
		previous->ended = builder->graph->moment;
		process->born = builder->graph->moment;
	}
}

static void follow_fork(struct provcap_builder *builder)
{
	struct provcap_vertex *child = builder->object;

	child->name = builder->process->name;
	child->command = builder->process->command;
	child->born = builder->graph->moment;
}

static void follow_rename(struct provcap_builder *builder)
{
	const char *from = text_of(builder, PROVCAP_FIELD_OLD_PATH);
	struct provcap_vertex *file = builder->object;

	if (builder->nodes[PROVCAP_FIELD_REPLACED])
		builder->nodes[PROVCAP_FIELD_REPLACED]->unlinked = true;
	if (!from)
		return;

	if (!g_tree_lookup(builder->graph->by_path, from))
		g_tree_insert(builder->graph->by_path, (void *)from, file);
	if (file->kind == PROVCAP_NODE_DIRECTORY)
		provcap_graph_move_children(builder->graph, from, file->name);
}

/* What a record says about its vertices, beyond its arcs. */
static void follow_event(struct provcap_builder *builder)
{
	u16 type = builder->record->type;

	if (type == PROVCAP_EVENT_PROCESS_EXIT)
		builder->process->ended = builder->graph->moment;
	if (!builder->object)
		return;

	switch (type) {
	case PROVCAP_EVENT_PROCESS_PRESENT:
	case PROVCAP_EVENT_PROCESS_EXEC:
		follow_program(builder);
		break;
	case PROVCAP_EVENT_PROCESS_FORK:
		follow_fork(builder);
		break;
	case PROVCAP_EVENT_FILE_CREATE:
		builder->object->born = builder->graph->moment;
		break;
	case PROVCAP_EVENT_FILE_RENAME:
		follow_rename(builder);
		break;
	case PROVCAP_EVENT_FILE_UNLINK:
		builder->object->unlinked = true;
		break;
	default:
		break;
	}
}

static struct provcap_arc *join(struct provcap_builder *builder,
				struct provcap_vertex *from,
				struct provcap_vertex *to)
{
	struct provcap_arc *arc = provcap_graph_add_arc(builder->graph, from,
							to, builder->record);

	/* It happened before recording: nothing recorded came along with it. */
	if (builder->record->type == PROVCAP_EVENT_PROCESS_PRESENT)
		arc->begin = arc->end = 0;
	return arc;
}

static void add_arcs(struct provcap_builder *builder, enum provcap_edge edge)
{
	switch (edge) {
	case PROVCAP_EDGE_IN:
		for (int id = 0; id < PROVCAP_FIELD_LIMIT; id++) {
			if (builder->nodes[id])
				join(builder, builder->nodes[id],
				     builder->process);
		}
		break;
	case PROVCAP_EDGE_OUT:
		join(builder, builder->process, builder->object);
		break;
	case PROVCAP_EDGE_MARK:
		join(builder, builder->process, builder->object)->carries_data =
			false;
		break;
	case PROVCAP_EDGE_NONE:
		break;
	}
}

void provcap_builder_add(struct provcap_builder *builder,
			 const struct provcap_entry *entry)
{
	const struct provcap_record *record = entry->record;
	const struct provcap_event_info *info =
		provcap_event_info(record->type);
	struct provcap_graph *graph = builder->graph;
	bool started = graph->vertices->len;

	builder->record = record;
	builder->origin = entry->origin;
	graph->moment++;

	/* Between two loads of the module, nothing was watching. */
	if (started && builder->load_id != entry->origin->load_id)
		provcap_graph_add_gap(graph, 0);
	builder->load_id = entry->origin->load_id;

	if (record->type == PROVCAP_EVENT_SENSOR_LOST) {
		/* What is missing before the first event is history. */
		if (started)
			provcap_graph_add_gap(
				graph, provcap_record_number(
					       record, PROVCAP_FIELD_COUNT));
		return;
	}
	/* An event that is newer than this program may have been a flow. */
	if (!info) {
		provcap_graph_add_gap(graph, 1);
		return;
	}

	find_vertices(builder);
	/* A process that the journal already knows needs no introduction. */
	if (record->type == PROVCAP_EVENT_PROCESS_PRESENT &&
	    (builder->process->born || builder->process->ran_program))
		return;

	name_file(builder, PROVCAP_FIELD_FILE, PROVCAP_FIELD_PATH);
	name_file(builder, PROVCAP_FIELD_SCRIPT, PROVCAP_FIELD_SCRIPT_PATH);
	name_socket(builder);
	follow_event(builder);
	if (builder->object)
		add_arcs(builder, info->edge);
}

/* Part of the journal, after the last record that was added, is unreadable. */
void provcap_builder_add_damage(struct provcap_builder *builder)
{
	builder->graph->moment++;
	provcap_graph_add_gap(builder->graph, 0);
}
