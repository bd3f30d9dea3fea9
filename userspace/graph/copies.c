// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps the families of files that may be copies of each other, and adds an inferred edge
 * to a new member from the one that it was copied from.
 *
 * A copy keeps the status change time that its original had. So it has the data that had
 * reached the original by that time, and the edge is put at that moment in the past.
 */
#include "copies.h"
#include "edges.h"

#define FAMILY_MAX 8
/* The kernel stamps files with a clock that only moves at each tick. */
#define COARSE_CLOCK_NS (50 * 1000 * 1000ULL)

/* The numbers of a family's nodes, and then zeros. The first stays when it is full. */
struct family {
	guint members[FAMILY_MAX];
};

/* The last edge that had brought data into any member by @time. */
struct search {
	u64 time;
	struct provcap_graph_node *original;
	u64 moment;
};

/* Add an edge at @moment that no record has made. */
void provcap_infer_edge(struct provcap_graph_node *from,
			struct provcap_graph_node *to,
			enum provcap_inference inference, u64 moment)
{
	struct provcap_graph *graph = to->graph;
	struct provcap_graph_edge edge = {
		.from = from,
		.to = to,
		.begin = moment,
		.end = moment,
		.time = graph->time,
		.end_time = graph->time,
		.type = PROVCAP_EVENT_FILE_COPY_UP,
		.carries_data = true,
		.inferred = inference,
	};

	if (from->received && moment)
		to->received = graph->moment;
	provcap_put_edge(&edge);
}

static bool find_last_write(void *context,
			    const struct provcap_graph_edge *edge, bool ending)
{
	struct search *search = context;

	if (!edge->carries_data || edge->time > search->time)
		return true;
	if (edge->begin > search->moment) {
		search->original = edge->to;
		search->moment = edge->begin;
	}
	return false;
}

static bool have_one_name(const char *path, const char *other)
{
	const char *name = path ? strrchr(path, '/') : NULL;

	return name && !g_strcmp0(name, strrchr(other, '/'));
}

/*
 * If the journal has no write that is early enough, the two files were alike before it
 * began. Unrelated subvolumes reuse numbers too, so the names must then agree as well.
 */
static void consider(struct search *search, struct provcap_graph_node *member,
		     const char *path)
{
	if (!member)
		return;
	provcap_scan_edges(member->graph, (struct provcap_edge_query){
						  .scan = PROVCAP_EDGES_INTO,
						  .node = member,
						  .moment = PROVCAP_NEVER,
						  .visit = find_last_write,
						  .context = search });
	if (!search->original && !member->born &&
	    have_one_name(path, member->name))
		search->original = member;
}

/* @plain is the member that has the family's own key, as an original on ext4 has, or NULL. */
static void join(const struct provcap_resolved *event, bool is_object,
		 struct provcap_graph_node *file, const struct family *family,
		 struct provcap_graph_node *plain)
{
	u64 changed = is_object ? provcap_record_number(event->record,
							PROVCAP_FIELD_CHANGED) :
				  0;
	const char *path =
		is_object ? provcap_resolved_text(event, PROVCAP_FIELD_PATH) :
			    NULL;
	struct search search = { changed ? changed + COARSE_CLOCK_NS : U64_MAX,
				 NULL, 0 };

	consider(&search, plain, path);
	for (int i = 0; i < FAMILY_MAX && family->members[i]; i++)
		consider(&search,
			 provcap_graph_surviving_node(file->graph,
						      family->members[i]),
			 path);
	if (search.original)
		provcap_infer_edge(search.original, file, PROVCAP_COPIED_FILE,
				   search.moment);
}

static void enrol(struct family *family, guint number)
{
	int count = 0;

	while (count < FAMILY_MAX && family->members[count])
		count++;
	if (count == FAMILY_MAX)
		memmove(family->members + 1, family->members + 2,
			(--count - 1) * sizeof(*family->members));
	family->members[count] = number;
}

/* @file is new to the graph, and is @field of the record, which may have @created it. */
void provcap_copies_add(const struct provcap_resolved *event,
			const struct provcap_field *field,
			struct provcap_graph_node *file, bool created)
{
	const struct provcap_node *identity = provcap_field_value(field);
	bool is_member = identity->flags & PROVCAP_NODE_MAY_BE_COPY;
	struct provcap_graph *graph = file->graph;
	struct provcap_node_key key = { .identity = *identity };
	struct family family = { 0 };

	if (file->kind != PROVCAP_NODE_FILE || !identity->flags ||
	    (created && !is_member))
		return;
	key.identity.flags = PROVCAP_NODE_PERSISTENT;
	key.identity.device = 0;
	key.identity.generation = (u32)identity->generation;
	provcap_store_copy(graph, PROVCAP_TABLE_FAMILIES, provcap_bytes_of(key),
			   &family, sizeof(family));

	if (!created) {
		struct provcap_graph_node *plain =
			provcap_graph_find(graph, &key);

		join(event, field->id == PROVCAP_FIELD_FILE, file, &family,
		     plain == file ? NULL : plain);
	}
	if (!is_member)
		return;
	enrol(&family, file->number);
	provcap_store_put(graph, PROVCAP_TABLE_FAMILIES, provcap_bytes_of(key),
			  provcap_bytes_of(family));
}
