// SPDX-License-Identifier: GPL-2.0
#include "builder.h"
#include "channels.h"
#include "describe.h"
#include "gaps.h"
#include "lasting.h"

#define STATE "(tttbtbtt" PROVCAP_TIES_STATE PROVCAP_CONTAINERS_STATE "ay)"
#define STATE_FORMAT \
	"(tttbtbtt@" PROVCAP_TIES_STATE "@" PROVCAP_CONTAINERS_STATE "@ay)"

struct provcap_builder {
	struct provcap_graph *graph;
	struct provcap_ties *ties;
	struct provcap_containers *running;
	struct provcap_gaps gaps;
	u8 boot_id[PROVCAP_BOOT_ID_SIZE];
};

static void restore(struct provcap_builder *builder, GVariant *state)
{
	g_autoptr(GVariant) ties = NULL, running = NULL, boot_id = NULL;
	struct provcap_graph *graph = builder->graph;
	struct provcap_gaps *gaps = &builder->gaps;
	gboolean hiding, blind;
	u64 last_arc, last_gap;

	g_variant_get(state, STATE_FORMAT, &graph->moment, &gaps->load_id,
		      &gaps->policy.reported, &hiding,
		      &gaps->blindness.reported, &blind, &last_arc, &last_gap,
		      &ties, &running, &boot_id);
	gaps->policy.holds = hiding;
	gaps->blindness.holds = blind;
	provcap_db_run(graph->db, "DELETE FROM arc WHERE rowid > ?", "l",
		       last_arc);
	provcap_db_run(graph->db, "DELETE FROM gap WHERE rowid > ?", "l",
		       last_gap);
	provcap_ties_restore(builder->ties, ties);
	provcap_containers_restore(builder->running, running);
	if (g_variant_get_size(boot_id) == sizeof(builder->boot_id))
		g_variant_store(boot_id, builder->boot_id);
}

/* Go on from where the last builder of @graph was suspended, if there was one. */
struct provcap_builder *provcap_builder_resume(struct provcap_graph *graph)
{
	struct provcap_builder *builder = g_new0(struct provcap_builder, 1);

	builder->graph = builder->gaps.graph = graph;
	builder->ties = provcap_ties_new(graph);
	builder->running = provcap_containers_new();
	provcap_db_for_each(row, graph->db,
			    "SELECT value FROM state WHERE part = 'builder'",
			    "") {
		g_autoptr(GVariant) state = provcap_db_variant(row, 0, STATE);

		restore(builder, state);
	}
	return builder;
}

static GVariant *save(const struct provcap_builder *builder)
{
	const struct provcap_gaps *gaps = &builder->gaps;
	u64 last_arc = 0, last_gap = 0;

	provcap_db_for_each(
		row, builder->graph->db,
		"SELECT (SELECT max(rowid) FROM arc), (SELECT max(rowid) FROM gap)",
		"") {
		last_arc = provcap_db_number(row, 0);
		last_gap = provcap_db_number(row, 1);
	}
	return g_variant_new(
		STATE_FORMAT, builder->graph->moment, gaps->load_id,
		gaps->policy.reported, gaps->policy.holds,
		gaps->blindness.reported, gaps->blindness.holds, last_arc,
		last_gap, provcap_ties_save(builder->ties),
		provcap_containers_save(builder->running),
		g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, builder->boot_id,
					  sizeof(builder->boot_id), 1));
}

/*
 * Store the graph whole, as if the journal ended here: what still lasts gets arcs and
 * gaps that end now, which the next builder takes back.
 */
void provcap_builder_suspend(struct provcap_builder *builder)
{
	struct provcap_graph *graph = builder->graph;

	provcap_db_run(graph->db, "REPLACE INTO state VALUES('builder', ?)",
		       "v", save(builder));
	provcap_graph_store(graph);
	provcap_gaps_finish(&builder->gaps);
	provcap_ties_end_all(builder->ties);
	provcap_ties_free(builder->ties);
	provcap_graph_forget(graph);
	provcap_containers_free(builder->running);
	g_free(builder);
}

static const struct provcap_container *
find_container(struct provcap_builder *builder,
	       const struct provcap_entry *entry)
{
	const struct provcap_container *seen =
		provcap_containers_follow(builder->running, entry);

	return seen ? provcap_graph_container(
			      builder->graph,
			      seen->details[PROVCAP_CONTAINER_ID], seen) :
		      NULL;
}

static struct provcap_vertex *find_vertex(struct provcap_builder *builder,
					  const struct provcap_entry *entry,
					  const struct provcap_node *node)
{
	struct provcap_vertex *vertex;
	char id[PROVCAP_NODE_ID_MAX];

	provcap_node_id(id, node, entry->origin);
	if (node->kind == PROVCAP_NODE_SOCKET ||
	    node->kind == PROVCAP_NODE_TERMINAL)
		return provcap_channels_find(builder->graph, id, node->kind,
					     entry->record);

	vertex = provcap_graph_find(builder->graph, id);
	if (!vertex)
		vertex = provcap_graph_add_vertex(builder->graph, id,
						  node->kind);
	if (node->kind == PROVCAP_NODE_PROCESS)
		vertex->pid = node->number;
	return vertex;
}

static void set_scene(struct provcap_builder *builder,
		      const struct provcap_entry *entry,
		      struct provcap_scene *scene)
{
	const struct provcap_process *process = &entry->record->process;
	struct provcap_node node = provcap_process_node(process);
	const struct provcap_container *container =
		find_container(builder, entry);
	const struct provcap_field *field;

	*scene = (struct provcap_scene){
		.graph = builder->graph,
		.record = entry->record,
		.process = find_vertex(builder, entry, &node),
	};
	if (!*scene->process->name)
		scene->process->name = provcap_graph_keep(
			builder->graph, process->comm, sizeof(process->comm));
	scene->process->container = container ?: scene->process->container;

	provcap_for_each_field(field, entry->record) {
		const struct provcap_field_info *info =
			provcap_field_info(field->id);

		if (!info || info->value != PROVCAP_VALUE_NODE)
			continue;
		scene->nodes[field->id] =
			find_vertex(builder, entry, provcap_field_value(field));
		scene->object = scene->object ?: scene->nodes[field->id];
	}
}

static void join(const struct provcap_scene *scene, struct provcap_vertex *from,
		 struct provcap_vertex *to, bool carries_data)
{
	u64 now = scene->graph->moment, time = scene->record->time;
	struct provcap_arc arc = {
		from,	     to, now, now, time, time, scene->record->type,
		carries_data
	};

	if (!from || from == to)
		return;

	/* It happened before recording: nothing recorded came along with it. */
	if (scene->record->type == PROVCAP_EVENT_PROCESS_PRESENT)
		arc.begin = arc.end = 0;
	else if (carries_data)
		to->received = now;
	provcap_graph_add_arc(&arc);
}

static enum provcap_tie_kind tie_kind(const struct provcap_scene *scene)
{
	if (scene->object->kind == PROVCAP_NODE_PROCESS)
		return PROVCAP_TIE_TRACE;
	if (!g_strcmp0(provcap_scene_text(scene, PROVCAP_FIELD_SHARING),
		       "private"))
		return PROVCAP_TIE_PRIVATE;
	return PROVCAP_TIE_SHARED;
}

static void make_ties(struct provcap_builder *builder,
		      const struct provcap_scene *scene)
{
	struct provcap_tie in = { scene->object, scene->process,
				  tie_kind(scene), scene->record->time, false };
	struct provcap_tie out = { in.to, in.from, in.kind, in.time, false };
	void (*make)(struct provcap_ties *, struct provcap_tie) =
		in.kind == PROVCAP_TIE_TRACE ? provcap_ties_make :
					       provcap_ties_map;

	make(builder->ties, in);
	if (scene->record->flags & PROVCAP_RECORD_TWO_WAY)
		make(builder->ties, out);
}

static void add_arcs(struct provcap_builder *builder,
		     const struct provcap_scene *scene, enum provcap_edge edge)
{
	struct provcap_vertex *process = scene->process,
			      *object = scene->object;

	switch (edge) {
	case PROVCAP_EDGE_IN:
		for (int id = 0; id < PROVCAP_FIELD_LIMIT; id++)
			join(scene, scene->nodes[id], process, true);
		break;
	case PROVCAP_EDGE_OUT:
	case PROVCAP_EDGE_MARK:
		join(scene, process, object, edge == PROVCAP_EDGE_OUT);
		break;
	case PROVCAP_EDGE_COPY:
		join(scene, scene->nodes[PROVCAP_FIELD_SOURCE], object, true);
		break;
	case PROVCAP_EDGE_LASTING:
		make_ties(builder, scene);
		break;
	case PROVCAP_EDGE_ENDS:
		provcap_ties_undo(builder->ties, object, process,
				  tie_kind(scene));
		provcap_ties_undo(builder->ties, process, object,
				  tie_kind(scene));
		break;
	case PROVCAP_EDGE_NONE:
		break;
	}
}

static void imply_tie(struct provcap_builder *builder,
		      const struct provcap_scene *scene,
		      struct provcap_vertex *from, struct provcap_vertex *to,
		      enum provcap_tie_kind kind)
{
	if (from)
		provcap_ties_make(builder->ties,
				  (struct provcap_tie){ from, to, kind,
							scene->record->time,
							true });
}

/* Fork, exec and exit make and end ties that have no records of their own. */
static void follow_address_space(struct provcap_builder *builder,
				 const struct provcap_scene *scene)
{
	struct provcap_vertex *previous = scene->nodes[PROVCAP_FIELD_PREVIOUS];
	struct provcap_vertex *child = scene->nodes[PROVCAP_FIELD_CHILD];
	struct provcap_vertex *process = scene->process;

	if (child) {
		provcap_ties_fork(builder->ties, process, child,
				  scene->record->time);
		if (!provcap_record_find(scene->record, PROVCAP_FIELD_SHARING))
			return;
		imply_tie(builder, scene, process, child, PROVCAP_TIE_MEMORY);
		imply_tie(builder, scene, child, process, PROVCAP_TIE_MEMORY);
	} else if (previous) {
		provcap_ties_end(builder->ties, previous, process);
		imply_tie(builder, scene, scene->nodes[PROVCAP_FIELD_FILE],
			  process, PROVCAP_TIE_PRIVATE);
		imply_tie(builder, scene, scene->nodes[PROVCAP_FIELD_LOADER],
			  process, PROVCAP_TIE_PRIVATE);
	} else if (scene->record->type == PROVCAP_EVENT_PROCESS_EXIT) {
		provcap_ties_end(builder->ties, process, NULL);
	}
}

/* A record that is not @selected only tells about containers. */
void provcap_builder_add(struct provcap_builder *builder,
			 const struct provcap_entry *entry, bool selected)
{
	u16 type = entry->record->type;
	struct provcap_scene scene;

	if (provcap_entry_starts_boot(entry, builder->boot_id))
		provcap_ties_end_all(builder->ties);
	builder->graph->moment++;
	builder->graph->time = entry->record->time;
	if (provcap_gaps_follow(&builder->gaps, entry))
		return;
	if (!selected) {
		provcap_containers_follow(builder->running, entry);
		return;
	}

	set_scene(builder, entry, &scene);
	/* A process that the journal already knows needs no introduction. */
	if (type == PROVCAP_EVENT_PROCESS_PRESENT &&
	    (scene.process->born ||
	     scene.process->traits & PROVCAP_RAN_PROGRAM))
		return;

	provcap_scene_label(&scene);
	if (scene.object)
		add_arcs(builder, &scene, provcap_event_info(type)->edge);
	follow_address_space(builder, &scene);
}

/* Part of the journal, after the last record that was added, is unreadable. */
void provcap_builder_add_damage(struct provcap_builder *builder)
{
	builder->graph->moment++;
	provcap_gaps_add_damage(&builder->gaps);
}
