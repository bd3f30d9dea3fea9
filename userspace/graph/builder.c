// SPDX-License-Identifier: GPL-2.0
/*
 * Turns each record into edges. It finds the record's nodes, has them named and described,
 * and adds the edge that the event table gives for the record's type.
 */
#include "actors.h"
#include "builder.h"
#include "bursts.h"
#include "cache.h"
#include "channels.h"
#include "commands.h"
#include "edges.h"
#include "files.h"
#include "joins.h"
#include "lasting.h"
#include "lookups.h"
#include "names.h"
#include "nodes.h"
#include "open_lists.h"
#include "sensor_log.h"
#include "util/variant.h"
#include "waits.h"

/* What the builder remembers is the only value of the table STATE. */
#define STATE                                             \
	"(tayay" PROVCAP_BURSTS_STATE PROVCAP_WAITS_STATE \
		PROVCAP_CONTAINERS_STATE ")"
#define STATE_FORMAT                                             \
	"(t@ay@ay@" PROVCAP_BURSTS_STATE "@" PROVCAP_WAITS_STATE \
	"@" PROVCAP_CONTAINERS_STATE ")"

struct provcap_builder {
	struct provcap_graph *graph;
	struct provcap_containers *running;
	struct provcap_bursts *bursts;
	struct provcap_waits *waits;
	struct provcap_domains *domains;
	struct provcap_sensor_state sensor;
	u8 boot_id[PROVCAP_BOOT_ID_SIZE];
	u64 segment_start; /* the first moment of the current segment */
	/* The current record. Only its own fields have nodes, and the rest stay NULL. */
	struct provcap_resolved event;
};

static void restore(struct provcap_builder *builder, struct provcap_bytes bytes)
{
	g_autoptr(GBytes) copy = g_bytes_new(bytes.data, bytes.size);
	g_autoptr(GVariant) state = g_variant_ref_sink(
		g_variant_new_from_bytes(G_VARIANT_TYPE(STATE), copy, FALSE));
	g_autoptr(GVariant) sensor = NULL, boot_id = NULL;
	g_autoptr(GVariant) bursts = NULL, waits = NULL, running = NULL;

	g_variant_get(state, STATE_FORMAT, &builder->segment_start, &sensor,
		      &boot_id, &bursts, &waits, &running);
	if (!provcap_variant_copy(sensor, builder->sensor) ||
	    !provcap_variant_copy(boot_id, builder->boot_id))
		builder->graph->damaged = true;
	provcap_bursts_restore(builder->bursts, bursts);
	provcap_waits_restore(builder->waits, waits);
	provcap_containers_restore(builder->running, running);
}

static void save(const struct provcap_builder *builder)
{
	g_autoptr(GVariant) state = g_variant_ref_sink(
		g_variant_new(STATE_FORMAT, builder->segment_start,
			      provcap_variant_of(builder->sensor),
			      provcap_variant_of(builder->boot_id),
			      provcap_bursts_save(builder->bursts),
			      provcap_waits_save(builder->waits),
			      provcap_containers_save(builder->running)));

	provcap_store_put(builder->graph, PROVCAP_TABLE_STATE, PROVCAP_NO_BYTES,
			  provcap_bytes_at(g_variant_get_data(state),
					   g_variant_get_size(state)));
}

struct provcap_builder *provcap_builder_new(struct provcap_graph *graph)
{
	struct provcap_builder *builder = g_new0(struct provcap_builder, 1);
	struct provcap_bytes state;

	builder->graph = builder->event.graph = graph;
	builder->running = provcap_containers_new();
	builder->bursts = provcap_bursts_new();
	builder->waits = provcap_waits_new();
	builder->domains = provcap_lookups_new(graph, builder->boot_id);
	if (provcap_store_get(graph, PROVCAP_TABLE_STATE, PROVCAP_NO_BYTES,
			      &state))
		restore(builder, state);
	return builder;
}

void provcap_builder_free(struct provcap_builder *builder)
{
	provcap_containers_free(builder->running);
	provcap_bursts_free(builder->bursts);
	provcap_waits_free(builder->waits);
	provcap_lookups_free(builder->domains);
	g_free(builder);
}

/*
 * Bring the store up to date with the records added so far, so that it can be searched.
 * Pointers to nodes become invalid. More records may be added afterwards.
 */
void provcap_builder_flush(struct provcap_builder *builder)
{
	provcap_open_lists_write_back(builder->graph);
	provcap_nodes_write_back(builder->graph);
	provcap_cache_empty(builder->graph);
	builder->event.process = NULL;
	save(builder);
}

/*
 * Each segment announces a running container again. The graph keeps the first value of each
 * detail, and takes those that it lacked.
 */
static void add_late_details(struct provcap_graph *graph,
			     const struct provcap_container *announced)
{
	struct provcap_container *known = (void *)provcap_graph_container(
		graph, announced->details[PROVCAP_CONTAINER_ID]);

	if (known && provcap_container_merge(known, announced))
		provcap_container_put(graph, known);
}

static const struct provcap_container *
find_container(struct provcap_builder *builder,
	       const struct provcap_entry *entry)
{
	const struct provcap_container *running =
		provcap_containers_follow(builder->running, entry);
	const char *id = running ? running->details[PROVCAP_CONTAINER_ID] :
				   NULL;
	const struct provcap_container *announced =
		provcap_containers_announced(builder->running);

	if (announced)
		add_late_details(builder->graph, announced);
	if (id && !provcap_graph_container(builder->graph, id))
		provcap_container_put(builder->graph, running);
	return provcap_graph_container(builder->graph, id);
}

static struct provcap_graph_node *find_or_add(struct provcap_graph *graph,
					      struct provcap_node_key key)
{
	return provcap_graph_find(graph, &key) ?:
		       provcap_graph_add_node(graph, &key);
}

static struct provcap_graph_node *
find_node(const struct provcap_resolved *event,
	  const struct provcap_entry *entry, const struct provcap_field *field)
{
	struct provcap_node_key key =
		provcap_node_key(provcap_field_value(field), entry->origin);

	switch (key.identity.kind) {
	case PROVCAP_NODE_SOCKET:
	case PROVCAP_NODE_TERMINAL:
		return provcap_channel_node(event->graph, &key, entry->record);
	case PROVCAP_NODE_FILE:
	case PROVCAP_NODE_DIRECTORY:
	case PROVCAP_NODE_PIPE:
		return provcap_file_node(event, field, &key);
	default:
		return find_or_add(event->graph, key);
	}
}

/* Most records are by the same process as the one before, which is of the same boot. */
static bool is_process_of(const struct provcap_graph_node *node,
			  const struct provcap_process *process)
{
	return node->pid == process->pid &&
	       node->key.identity.volume == process->start_time &&
	       node->key.identity.generation == process->exec_count;
}

static void list_field(struct provcap_resolved *event, u16 id)
{
	int at = event->node_count++;

	for (; at && event->node_fields[at - 1] > id; at--)
		event->node_fields[at] = event->node_fields[at - 1];
	event->node_fields[at] = id;
}

/* Find, or add, the node of the record's process and that of each of its node fields. */
static void resolve(struct provcap_builder *builder,
		    const struct provcap_entry *entry)
{
	struct provcap_resolved *event = &builder->event;
	const struct provcap_process *process = &entry->record->process;
	struct provcap_node identity = provcap_process_node(process);
	const struct provcap_container *container =
		find_container(builder, entry);
	struct provcap_graph *graph = builder->graph;
	const struct provcap_field *field;

	while (event->node_count)
		event->nodes[event->node_fields[--event->node_count]] = NULL;
	event->record = entry->record;
	event->object = NULL;
	event->before_recording = builder->sensor.load.moment > 1 ?
					  builder->sensor.load.moment :
					  0;
	if (!event->process || !is_process_of(event->process, process))
		event->process = find_or_add(
			graph, provcap_node_key(&identity, entry->origin));
	if (!*event->process->name)
		event->process->name = provcap_graph_intern(
			graph, process->comm, sizeof(process->comm));
	event->process->container = container ?: event->process->container;

	provcap_for_each_field(field, entry->record) {
		const struct provcap_field_info *info =
			provcap_field_info(field->id);

		if (!info || info->value != PROVCAP_VALUE_NODE)
			continue;
		if (!event->nodes[field->id])
			list_field(event, field->id);
		event->nodes[field->id] = find_node(event, entry, field);
		event->object = event->object ?: event->nodes[field->id];
	}
}

/* Add an edge that takes only this moment. @from may be NULL. */
static void add_edge(const struct provcap_resolved *event,
		     struct provcap_graph_node *from,
		     struct provcap_graph_node *to, bool carries_data)
{
	struct provcap_graph *graph = event->graph;
	struct provcap_graph_edge edge = {
		.from = from,
		.to = to,
		.begin = graph->moment,
		.end = graph->moment,
		.time = graph->time,
		.end_time = graph->time,
		.type = event->record->type,
		.carries_data = carries_data,
		.actor = provcap_actor_of(event),
	};

	if (!from || from == to)
		return;
	if (edge.type == PROVCAP_EVENT_PROCESS_PRESENT)
		edge.begin = edge.end = event->before_recording;
	else if (carries_data)
		to->received = graph->moment;
	provcap_put_edge(&edge);
}

static enum provcap_lasting lasting_kind(const struct provcap_resolved *event)
{
	if (event->object->kind == PROVCAP_NODE_PROCESS)
		return PROVCAP_PTRACE;
	if (!g_strcmp0(provcap_resolved_text(event, PROVCAP_FIELD_SHARING),
		       "private"))
		return PROVCAP_PRIVATE_MAPPING;
	return PROVCAP_SHARED_MAPPING;
}

/* Add the edges that the event table gives for the record's type. */
static void add_edges(const struct provcap_resolved *event)
{
	enum provcap_edge edge = provcap_event_info(event->record->type)->edge;
	struct provcap_graph_node *process = event->process;
	struct provcap_graph_node *object = event->object;

	switch (edge) {
	case PROVCAP_EDGE_IN:
		for (int i = 0; i < event->node_count; i++)
			add_edge(event, event->nodes[event->node_fields[i]],
				 process, true);
		break;
	case PROVCAP_EDGE_OUT:
	case PROVCAP_EDGE_MARK:
		add_edge(event, process, object, edge == PROVCAP_EDGE_OUT);
		break;
	case PROVCAP_EDGE_COPY:
		add_edge(event, event->nodes[PROVCAP_FIELD_SOURCE], object,
			 true);
		break;
	case PROVCAP_EDGE_LASTING:
		provcap_lasting_open(object, process, lasting_kind(event));
		if (event->record->flags & PROVCAP_RECORD_TWO_WAY)
			provcap_lasting_open(process, object,
					     lasting_kind(event));
		break;
	case PROVCAP_EDGE_ENDS:
		provcap_lasting_close(object, process, lasting_kind(event));
		provcap_lasting_close(process, object, lasting_kind(event));
		break;
	case PROVCAP_EDGE_NONE:
		break;
	}
}

/* Fork, exec and exit open and close lasting edges that have no records of their own. */
static void follow_address_space(const struct provcap_resolved *event)
{
	struct provcap_graph_node *previous =
		event->nodes[PROVCAP_FIELD_PREVIOUS];
	struct provcap_graph_node *child = event->nodes[PROVCAP_FIELD_CHILD];
	struct provcap_graph_node *process = event->process;

	if (child) {
		provcap_lasting_fork(process, child);
		if (!provcap_record_find(event->record, PROVCAP_FIELD_SHARING))
			return;
		provcap_lasting_imply(process, child,
				      PROVCAP_SHARED_ADDRESS_SPACE);
		provcap_lasting_imply(child, process,
				      PROVCAP_SHARED_ADDRESS_SPACE);
	} else if (previous) {
		provcap_lasting_end_process(previous, process);
		provcap_lasting_imply(event->nodes[PROVCAP_FIELD_FILE], process,
				      PROVCAP_PRIVATE_MAPPING);
		provcap_lasting_imply(event->nodes[PROVCAP_FIELD_LOADER],
				      process, PROVCAP_PRIVATE_MAPPING);
	} else if (event->record->type == PROVCAP_EVENT_PROCESS_EXIT) {
		provcap_lasting_end_process(process, NULL);
	}
}

/* Returns the name that the process of @record has looked up for its peer, or NULL. */
static const char *find_domain(struct provcap_builder *builder,
			       const struct provcap_record *record)
{
	struct provcap_dns_answer answer;

	if (provcap_event_info(record->type)->class != PROVCAP_CLASS_NETWORK)
		return NULL;
	if (!provcap_dns_parse(&answer, record))
		return provcap_domains_follow(builder->domains, record, NULL);
	provcap_domains_learn(builder->domains, record, &answer);
	g_array_unref(answer.addresses);
	return NULL;
}

/* An attempt has changed nothing, so its object must not become a node or be renamed by it. */
static bool is_outside_graph(const struct provcap_record *record)
{
	return record->type == PROVCAP_EVENT_ACCESS_DENIED ||
	       record->type == PROVCAP_EVENT_SOCKET_FAIL ||
	       record->type == PROVCAP_EVENT_DNS_ANSWER ||
	       record->type == PROVCAP_EVENT_USER_NAME ||
	       record->type == PROVCAP_EVENT_SESSION_START ||
	       record->type == PROVCAP_EVENT_SESSION_PRESENT;
}

/* Keep what the record would add if the graph began with its segment, as one day it will. */
static void restate_process(const struct provcap_resolved *event,
			    u64 segment_start)
{
	struct provcap_graph_edge edge = {
		.to = event->process,
		.time = event->graph->time,
		.end_time = event->graph->time,
		.type = event->record->type,
		.carries_data = true,
		.actor = provcap_actor_of(event),
		.restated = segment_start,
	};

	g_free(provcap_command_keep(event->graph, event->record));
	for (int i = 0; segment_start > 1 && i < event->node_count; i++) {
		edge.from = event->nodes[event->node_fields[i]];
		if (edge.from != edge.to)
			provcap_put_edge(&edge);
	}
}

static void advance(struct provcap_graph *graph)
{
	graph->moment++;
	graph->puts = graph->path_puts = 0;
}

/*
 * Call this where a part of the store begins that can outlive all before it, and then add its
 * @first record.
 */
void provcap_builder_begin_segment(struct provcap_builder *builder,
				   const struct provcap_entry *first)
{
	builder->segment_start = builder->graph->moment + 1;
	provcap_sensor_begin_segment(&builder->sensor, builder->graph, first);
}

/*
 * Add the next record of the journal. One that is not @selected adds no node or edge,
 * but still tells of the sensor and of which containers are running.
 */
void provcap_builder_add(struct provcap_builder *builder,
			 const struct provcap_entry *entry, bool selected)
{
	struct provcap_graph *graph = builder->graph;
	struct provcap_resolved *event = &builder->event;
	const char *domain;

	if (entry->origin->load_id != builder->sensor.load_id)
		provcap_bursts_end_all(builder->bursts, graph);
	if (provcap_entry_starts_boot(entry, builder->boot_id)) {
		provcap_lasting_close_all(graph);
		event->process = NULL;
	}
	advance(graph);
	graph->time = entry->record->time;
	memcpy(graph->host, entry->origin->host, sizeof(graph->host));
	if (entry->record->type == PROVCAP_EVENT_SENSOR_BURST_END)
		provcap_bursts_end_all(builder->bursts, graph);
	if (provcap_sensor_follow(&builder->sensor, graph, entry))
		return;
	if (entry->record->type == PROVCAP_EVENT_USER_NAME)
		provcap_actors_name_user(graph, entry->record);
	domain = find_domain(builder, entry->record);
	if (!selected || is_outside_graph(entry->record)) {
		provcap_containers_follow(builder->running, entry);
		return;
	}

	resolve(builder, entry);
	if (builder->sensor.repeat_seconds)
		provcap_waits_follow(builder->waits, event,
				     builder->sensor.repeat_seconds);
	/* Each segment lists the running processes, most of which are already known. */
	if (entry->record->type == PROVCAP_EVENT_PROCESS_PRESENT &&
	    (event->process->born ||
	     event->process->traits & PROVCAP_RAN_PROGRAM)) {
		restate_process(event, builder->segment_start);
		return;
	}

	provcap_name_files(event);
	provcap_describe_nodes(event);
	provcap_actors_follow(event);
	if (domain && event->nodes[PROVCAP_FIELD_SOCKET])
		event->nodes[PROVCAP_FIELD_SOCKET]->domain =
			provcap_graph_intern(graph, domain, strlen(domain));
	if (event->nodes[PROVCAP_FIELD_SOCKET])
		provcap_joins_follow(event);
	if (event->object) {
		add_edges(event);
		provcap_bursts_follow(builder->bursts, event);
	}
	follow_address_space(event);
}

/* The part of the journal that follows the last record added cannot be read. */
void provcap_builder_add_damage(struct provcap_builder *builder)
{
	advance(builder->graph);
	provcap_sensor_log(&builder->sensor, builder->graph,
			   PROVCAP_JOURNAL_DAMAGED);
}

/* The journal has lost its first segments. Call this before adding the first record. */
void provcap_builder_add_expiry(struct provcap_builder *builder)
{
	provcap_sensor_log(&builder->sensor, builder->graph,
			   PROVCAP_HISTORY_EXPIRED);
}
