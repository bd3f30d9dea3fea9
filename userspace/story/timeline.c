// SPDX-License-Identifier: GPL-2.0
/* Loads the edges of a node from its store, and finds one among them. */
#include "graph/edges.h"
#include "timeline.h"

/*
 * Of the edges that are further away than this many moments, only a tenth as many are loaded. Their
 * nodes lie all over the index, and a request does not last that long.
 */
#define NEAR 2000000
#define FAR_COST 10

struct loading {
	GArray *acts; /* NULL to count only */
	bool inward;
	int left;
	u64 until;
	u64 reached; /* the moment of the last edge */
	u64 around; /* the moment that the timeline is loaded for */
};

static bool take(void *context, const struct provcap_graph_edge *edge,
		 bool ending)
{
	struct loading *loading = context;
	struct provcap_act act = { .edge = *edge,
				   .inward = loading->inward,
				   .other = loading->inward ? edge->from :
							      edge->to };

	loading->reached = loading->inward ? edge->begin : edge->end;
	if (loading->acts && edge->begin <= loading->until)
		g_array_append_val(loading->acts, act);
	loading->left -= loading->reached + NEAR < loading->around ||
					 loading->reached >
						 loading->around + NEAR ?
				 FAR_COST :
				 1;
	return loading->left > 0;
}

/* Returns the moment at which the scan stopped, or @whole if it came to its end. */
static u64 scan(struct provcap_graph_node *node, struct loading loading,
		u64 moment, u64 whole)
{
	provcap_scan_edges(node->graph,
			   (struct provcap_edge_query){
				   .scan = loading.inward ?
						   PROVCAP_EDGES_INTO :
						   PROVCAP_EDGES_OUT_OF,
				   .node = node,
				   .moment = moment,
				   .with_repeats = true,
				   .without_nodes = !loading.acts,
				   .visit = take,
				   .context = &loading });
	return loading.left > 0 ? whole : loading.reached;
}

static bool take_lineage(void *acts, const struct provcap_graph_edge *edge,
			 bool ending)
{
	struct provcap_act act = { .edge = *edge,
				   .inward = true,
				   .other = edge->from };

	g_array_append_val(acts, act);
	return true;
}

static int compare_acts(const void *first, const void *second)
{
	const struct provcap_act *a = first, *b = second;

	return COMPARE(a->edge.begin, b->edge.begin) ?:
		       COMPARE(b->inward, a->inward) ?:
		       COMPARE(provcap_is_burst(&a->edge),
			       provcap_is_burst(&b->edge));
}

/* After such an act of a process, the module records the next use of each of its channels. */
static bool interrupts_bursts(const struct provcap_act *act)
{
	if (act->edge.lasting)
		return false;
	/* An edge from another process may have been made by that one. */
	if (act->other->kind == PROVCAP_NODE_PROCESS)
		return act->edge.type == PROVCAP_EVENT_PROCESS_FORK;
	return !provcap_is_stream(act->other) ||
	       act->edge.type == PROVCAP_EVENT_SOCKET_ACCEPT;
}

/* Give each burst the actor of the record that began it, and end it where it surely stopped. */
static void settle_bursts(const struct provcap_graph_node *node, GArray *acts)
{
	u64 limit = PROVCAP_NEVER;

	for (guint i = acts->len; i--;) {
		struct provcap_act *act =
			&g_array_index(acts, struct provcap_act, i);

		if (node->kind == PROVCAP_NODE_PROCESS &&
		    interrupts_bursts(act))
			limit = act->edge.begin - 1;
		if (!provcap_is_burst(&act->edge))
			continue;
		act->edge.end = MAX(MIN(act->edge.end, limit), act->edge.begin);
		if (i && act[-1].edge.begin == act->edge.begin &&
		    act[-1].other == act->other) {
			act[-1].begins_burst = true;
			act->edge.actor = act[-1].edge.actor;
		}
	}
}

/* However late the stretch that is loaded, the edges from a process's birth are in it too. */
struct provcap_timeline *provcap_timeline_load(struct provcap_graph_node *node,
					       u64 moment, int reach)
{
	struct provcap_timeline *timeline = g_new0(struct provcap_timeline, 1);
	GArray *acts = g_array_new(FALSE, FALSE, sizeof(struct provcap_act));
	u64 around = MIN(moment, node->graph->moment);
	u64 last = scan(node,
			(struct loading){ .left = reach, .around = around },
			moment, PROVCAP_NEVER);
	u64 first =
		scan(node,
		     (struct loading){ acts, true, 2 * reach, last, 0, around },
		     last, 0);

	/* A node that mostly receives can have filled the second scan before it got to @moment. */
	if (first > moment) {
		g_array_set_size(acts, 0);
		last = MIN(last, moment + reach);
		first = scan(node,
			     (struct loading){ acts, true, 2 * reach, last, 0,
					       around },
			     last, 0);
	}
	/* The same goes for one that mostly sends. */
	if (scan(node, (struct loading){ .left = 3 * reach, .around = around },
		 first, PROVCAP_NEVER) < MIN(moment, last))
		first = MAX(first, around - MIN(around, (u64)reach));
	scan(node, (struct loading){ acts, false, 3 * reach, last, 0, around },
	     first, 0);
	if (first > node->born)
		provcap_scan_edges(
			node->graph,
			(struct provcap_edge_query){ .scan = PROVCAP_EDGES_INTO,
						     .node = node,
						     .moment = node->born,
						     .visit = take_lineage,
						     .context = acts });
	g_array_sort(acts, compare_acts);
	settle_bursts(node, acts);
	*timeline = (struct provcap_timeline){ .node = node,
					       .acts = acts,
					       .first = first,
					       .last = last,
					       .reach = reach,
					       .bursts = g_ptr_array_new() };
	for (guint i = 0; i < acts->len; i++) {
		if (provcap_is_burst(&provcap_act_at(timeline, i)->edge))
			g_ptr_array_add(timeline->bursts,
					provcap_act_at(timeline, i));
	}
	return timeline;
}

void provcap_timeline_free(void *data)
{
	struct provcap_timeline *timeline = data;

	g_clear_pointer(&timeline->own_pipes, g_hash_table_unref);
	g_ptr_array_unref(timeline->bursts);
	g_array_unref(timeline->acts);
	g_free(timeline);
}

guint provcap_timeline_index(const struct provcap_timeline *timeline,
			     u64 moment)
{
	guint low = 0, high = timeline->acts->len;

	while (low < high) {
		guint middle = low + (high - low) / 2;

		if (provcap_act_at(timeline, middle)->edge.begin < moment)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

u64 provcap_timeline_time(const struct provcap_timeline *timeline, u64 moment)
{
	guint count = timeline->acts->len;

	return count ? provcap_act_at(timeline, MIN(provcap_timeline_index(
							    timeline, moment),
						    count - 1))
			       ->edge.time :
		       0;
}

const struct provcap_act *
provcap_timeline_find(const struct provcap_timeline *timeline,
		      const struct provcap_graph_edge *edge)
{
	for (guint i = provcap_timeline_index(timeline, edge->begin);
	     i < timeline->acts->len; i++) {
		const struct provcap_act *act = provcap_act_at(timeline, i);

		if (act->edge.begin != edge->begin)
			break;
		if (act->edge.from == edge->from && act->edge.to == edge->to &&
		    act->edge.type == edge->type &&
		    provcap_is_burst(&act->edge) == provcap_is_burst(edge))
			return act;
	}
	return NULL;
}

const struct provcap_act *
provcap_timeline_latest(const struct provcap_timeline *timeline, u32 thread,
			u64 moment)
{
	for (guint i = provcap_timeline_index(timeline, moment + 1); i--;) {
		const struct provcap_act *act = provcap_act_at(timeline, i);

		if (act->edge.actor.thread == thread)
			return act;
	}
	return NULL;
}

const struct provcap_act *
provcap_timeline_last_input(const struct provcap_timeline *timeline,
			    const struct provcap_act *output, u64 moment)
{
	for (guint i = provcap_timeline_index(timeline, moment + 1); i--;) {
		const struct provcap_act *act = provcap_act_at(timeline, i);

		if (act->inward && act->channel == output->channel)
			return act;
	}
	return NULL;
}
