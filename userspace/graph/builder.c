// SPDX-License-Identifier: GPL-2.0
/*
 * Turns each record into edges. It finds the record's nodes, has them named and described,
 * and adds the edge that the event table gives for the record's type.
 */
#include "actors.h"
#include "builder.h"
#include "channels.h"
#include "describe.h"
#include "files.h"
#include "joins.h"
#include "names.h"
#include "records/domains.h"
#include "store.h"
#include "util/variant.h"

#define STATE_FORMAT                                             \
	"(@ay@ay@" PROVCAP_WAITS_STATE "@" PROVCAP_LASTING_STATE \
	"@" PROVCAP_CONTAINERS_STATE ")"

struct provcap_builder {
	struct provcap_graph *graph;
	struct provcap_lasting_edges *lasting;
	struct provcap_containers *running;
	struct provcap_waits *waits;
	/* This is not saved, so a lookup from before the index was extended names nothing. */
	struct provcap_domains *domains;
	struct provcap_sensor_state sensor;
	u8 boot_id[PROVCAP_BOOT_ID_SIZE];
};

struct provcap_builder *provcap_builder_new(struct provcap_graph *graph)
{
	struct provcap_builder *builder = g_new0(struct provcap_builder, 1);

	builder->graph = graph;
	builder->lasting = provcap_lasting_new(graph);
	builder->running = provcap_containers_new();
	builder->waits = provcap_waits_new();
	builder->domains = provcap_domains_new();
	return builder;
}

void provcap_builder_free(struct provcap_builder *builder)
{
	provcap_lasting_free(builder->lasting);
	provcap_containers_free(builder->running);
	provcap_waits_free(builder->waits);
	provcap_domains_free(builder->domains);
	g_free(builder);
}

/*
 * Bring the store up to date with the records added so far, so that it can be searched.
 * Pointers to nodes become invalid. More records may be added afterwards.
 */
void provcap_builder_flush(struct provcap_builder *builder)
{
	provcap_lasting_flush(builder->lasting);
	provcap_graph_write_back(builder->graph);
}

/*
 * Returns a floating value of type PROVCAP_BUILDER_STATE, with which another builder can
 * go on with the same store. Flush first.
 */
GVariant *provcap_builder_save(const struct provcap_builder *builder)
{
	return g_variant_new(STATE_FORMAT, provcap_variant_of(builder->sensor),
			     provcap_variant_of(builder->boot_id),
			     provcap_waits_save(builder->waits),
			     provcap_lasting_save(builder->lasting),
			     provcap_containers_save(builder->running));
}

void provcap_builder_restore(struct provcap_builder *builder, GVariant *state)
{
	g_autoptr(GVariant) sensor = NULL, boot_id = NULL, waits = NULL;
	g_autoptr(GVariant) lasting = NULL, running = NULL;

	g_variant_get(state, STATE_FORMAT, &sensor, &boot_id, &waits, &lasting,
		      &running);
	if (!provcap_variant_copy(sensor, builder->sensor) ||
	    !provcap_variant_copy(boot_id, builder->boot_id))
		builder->graph->damaged = true;
	provcap_waits_restore(builder->waits, waits);
	provcap_lasting_restore(builder->lasting, lasting);
	provcap_containers_restore(builder->running, running);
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
		provcap_store_call(graph, put_container, known);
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
		provcap_store_call(builder->graph, put_container, running);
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

/* Find, or add, the node of the record's process and that of each of its node fields. */
static void resolve(struct provcap_builder *builder,
		    const struct provcap_entry *entry,
		    struct provcap_resolved *event)
{
	const struct provcap_process *process = &entry->record->process;
	struct provcap_node identity = provcap_process_node(process);
	const struct provcap_container *container =
		find_container(builder, entry);
	struct provcap_graph *graph = builder->graph;
	const struct provcap_field *field;

	*event = (struct provcap_resolved){
		.graph = graph,
		.record = entry->record,
		.before_recording = builder->sensor.load.moment > 1 ?
					    builder->sensor.load.moment :
					    0,
		.process = find_or_add(graph, provcap_node_key(&identity,
							       entry->origin)),
	};
	if (!*event->process->name)
		event->process->name = provcap_graph_intern(
			graph, process->comm, sizeof(process->comm));
	event->process->container = container ?: event->process->container;

	provcap_for_each_field(field, entry->record) {
		const struct provcap_field_info *info =
			provcap_field_info(field->id);

		if (!info || info->value != PROVCAP_VALUE_NODE)
			continue;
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
	provcap_store_call(graph, put_edge, &edge);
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
static void add_edges(struct provcap_builder *builder,
		      const struct provcap_resolved *event)
{
	enum provcap_edge edge = provcap_event_info(event->record->type)->edge;
	struct provcap_graph_node *process = event->process;
	struct provcap_graph_node *object = event->object;

	switch (edge) {
	case PROVCAP_EDGE_IN:
		for (int id = 0; id < PROVCAP_FIELD_LIMIT; id++)
			add_edge(event, event->nodes[id], process, true);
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
		provcap_lasting_open(builder->lasting, object, process,
				     lasting_kind(event));
		if (event->record->flags & PROVCAP_RECORD_TWO_WAY)
			provcap_lasting_open(builder->lasting, process, object,
					     lasting_kind(event));
		break;
	case PROVCAP_EDGE_ENDS:
		provcap_lasting_close(builder->lasting, object, process,
				      lasting_kind(event));
		provcap_lasting_close(builder->lasting, process, object,
				      lasting_kind(event));
		break;
	case PROVCAP_EDGE_NONE:
		break;
	}
}

/* Fork, exec and exit open and close lasting edges that have no records of their own. */
static void follow_address_space(struct provcap_lasting_edges *lasting,
				 const struct provcap_resolved *event)
{
	const struct provcap_graph_node *previous =
		event->nodes[PROVCAP_FIELD_PREVIOUS];
	const struct provcap_graph_node *child =
		event->nodes[PROVCAP_FIELD_CHILD];
	const struct provcap_graph_node *process = event->process;

	if (child) {
		provcap_lasting_fork(lasting, process, child);
		if (!provcap_record_find(event->record, PROVCAP_FIELD_SHARING))
			return;
		provcap_lasting_imply(lasting, process, child,
				      PROVCAP_SHARED_ADDRESS_SPACE);
		provcap_lasting_imply(lasting, child, process,
				      PROVCAP_SHARED_ADDRESS_SPACE);
	} else if (previous) {
		provcap_lasting_end_process(lasting, previous, process);
		provcap_lasting_imply(lasting, event->nodes[PROVCAP_FIELD_FILE],
				      process, PROVCAP_PRIVATE_MAPPING);
		provcap_lasting_imply(lasting,
				      event->nodes[PROVCAP_FIELD_LOADER],
				      process, PROVCAP_PRIVATE_MAPPING);
	} else if (event->record->type == PROVCAP_EVENT_PROCESS_EXIT) {
		provcap_lasting_end_process(lasting, process, NULL);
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

/*
 * Add the next record of the journal. One that is not @selected adds no node or edge,
 * but still tells of the sensor and of which containers are running.
 */
void provcap_builder_add(struct provcap_builder *builder,
			 const struct provcap_entry *entry, bool selected)
{
	struct provcap_graph *graph = builder->graph;
	struct provcap_resolved event;
	const char *domain;

	if (provcap_entry_starts_boot(entry, builder->boot_id)) {
		provcap_lasting_close_all(builder->lasting);
		provcap_domains_clear(builder->domains);
	}
	graph->moment++;
	graph->time = entry->record->time;
	memcpy(graph->host, entry->origin->host, sizeof(graph->host));
	if (provcap_sensor_follow(&builder->sensor, graph, entry))
		return;
	if (entry->record->type == PROVCAP_EVENT_USER_NAME)
		provcap_actors_name_user(graph, entry->record);
	domain = find_domain(builder, entry->record);
	if (!selected || is_outside_graph(entry->record)) {
		provcap_containers_follow(builder->running, entry);
		return;
	}

	resolve(builder, entry, &event);
	if (builder->sensor.repeat_seconds)
		provcap_waits_follow(builder->waits, &event,
				     builder->sensor.repeat_seconds);
	/* Each segment lists the running processes, most of which are already known. */
	if (entry->record->type == PROVCAP_EVENT_PROCESS_PRESENT &&
	    (event.process->born ||
	     event.process->traits & PROVCAP_RAN_PROGRAM))
		return;

	provcap_name_files(&event);
	provcap_describe_nodes(&event);
	provcap_actors_follow(&event);
	if (domain && event.nodes[PROVCAP_FIELD_SOCKET])
		event.nodes[PROVCAP_FIELD_SOCKET]->domain =
			provcap_graph_intern(graph, domain, strlen(domain));
	if (event.nodes[PROVCAP_FIELD_SOCKET])
		provcap_joins_follow(&event);
	if (event.object)
		add_edges(builder, &event);
	follow_address_space(builder->lasting, &event);
}

/* The part of the journal that follows the last record added cannot be read. */
void provcap_builder_add_damage(struct provcap_builder *builder)
{
	builder->graph->moment++;
	provcap_sensor_log(&builder->sensor, builder->graph,
			   PROVCAP_JOURNAL_DAMAGED);
}

/* The journal has lost its first segments. Call this before adding the first record. */
void provcap_builder_add_expiry(struct provcap_builder *builder)
{
	provcap_sensor_log(&builder->sensor, builder->graph,
			   PROVCAP_HISTORY_EXPIRED);
}
