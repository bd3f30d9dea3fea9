// SPDX-License-Identifier: GPL-2.0
/*
 * Searches a graph for all that data can have come from, or gone to, in time order.
 *
 * Going backward, a node matters up to the last moment at which data can have left it
 * for the target, so only the edges that began to lead into it by then are followed.
 * Nodes are taken latest first. As in Dijkstra's algorithm, the first visit to a node then
 * has its best moment, and no other is needed. Going forward is the mirror image.
 *
 * There are two exceptions. With a limit on the depth, the nearest nodes are taken first.
 * And a path through another host can lead back to this one. In both cases a node can be
 * reached again with a better moment, and its edges are then followed again.
 */
#include "graph/edges.h"
#include "peer_match.h"
#include "records/repeats.h"
#include "trace.h"

struct visit {
	struct provcap_step *step;
	u64 moment;
	guint depth;
	bool from_other_end;
};

struct search {
	struct provcap_trace *trace;
	const struct provcap_trace_query *query;
	const struct provcap_trace *guide; /* see provcap_trace_search() */
	GSequence *pending; /* visits, the best first */
	GHashTable *
		edges; /* those of the trace, by their two nodes and their type */
	struct visit visit; /* the one whose edges are being followed */
};

/* Returns a negative number if @a is the better moment, which lets more edges be followed. */
static int compare_moments(const struct search *search, u64 a, u64 b)
{
	return search->query->backward ? COMPARE(b, a) : COMPARE(a, b);
}

static int compare_visits(const void *first, const void *second, void *context)
{
	const struct visit *a = first, *b = second;
	const struct search *search = context;

	if (search->query->depth && a->depth != b->depth)
		return COMPARE(a->depth, b->depth);
	return compare_moments(search, a->moment, b->moment) ?:
		       COMPARE(a->step->node->number, b->step->node->number);
}

static guint hash_edge(const void *key)
{
	const struct provcap_graph_edge *edge = key;

	return (edge->from->number * 65599 + edge->to->number) * 31 +
	       edge->type;
}

static gboolean edges_alike(const void *first, const void *second)
{
	const struct provcap_graph_edge *a = first, *b = second;

	return a->from == b->from && a->to == b->to && a->type == b->type;
}

/* Returns an empty set of edges, in which those with the same ends and type count as one. */
GHashTable *provcap_edge_set_new(GDestroyNotify free_edge)
{
	return g_hash_table_new_full(hash_edge, edges_alike, free_edge, NULL);
}

static void free_step(void *data)
{
	struct provcap_step *step = data;

	g_clear_pointer(&step->links, g_array_unref);
	g_free(step);
}

/* Take @offer as the way to its node, if it is the first way or has a better moment. */
static void reach(struct search *search, struct provcap_step offer, guint depth)
{
	struct provcap_trace *trace = search->trace;
	struct provcap_step *step =
		g_hash_table_lookup(trace->step_of, offer.node);
	struct visit visit = { step, offer.moment, depth,
			       offer.parent &&
				       offer.via.type == PROVCAP_NETWORK_EDGE };

	if (step)
		step->repeats_until = offer.repeats_until =
			MAX(step->repeats_until, offer.repeats_until);
	if (!step) {
		visit.step = step = g_new0(struct provcap_step, 1);
		g_ptr_array_add(trace->steps, step);
		g_hash_table_insert(trace->step_of, offer.node, step);
		trace->too_large |= trace->steps->len >
				    search->query->most_steps;
	} else if (!offer.followed ||
		   (step->followed &&
		    compare_moments(search, offer.moment, step->moment) >= 0)) {
		return;
	}
	if (step->settled)
		step->moment = offer.moment;
	else
		*step = offer;
	if (offer.followed)
		g_sequence_insert_sorted(search->pending,
					 g_memdup2(&visit, sizeof(visit)),
					 compare_visits, search);
}

/* Whether @node, at @moment, lies on a path between our targets and those of the guide. */
static bool is_on_the_way(const struct search *search,
			  const struct provcap_graph_node *node, u64 moment)
{
	const struct provcap_step *step =
		search->guide ?
			g_hash_table_lookup(search->guide->step_of, node) :
			NULL;

	if (!search->guide)
		return true;
	return step && (step->followed ? compare_moments(search, moment,
							 step->moment) <= 0 :
					 !search->query->backward);
}

/* Of two edges alike, a trace shows the earlier, but prefers one within its window. */
static bool says_more(const struct provcap_trace_query *query,
		      const struct provcap_graph_edge *edge,
		      const struct provcap_graph_edge *other)
{
	bool stale = provcap_edge_predates(edge, query);

	if (stale != provcap_edge_predates(other, query))
		return !stale;
	return edge->begin < other->begin;
}

static void follow(struct search *search, const struct visit *visit,
		   const struct provcap_graph_edge *edge, u64 moment)
{
	const struct provcap_trace_query *query = search->query;
	struct provcap_graph_node *far = query->backward ? edge->from :
							   edge->to;
	struct provcap_graph_edge *alike;

	/*
	 * An edge that carries no data, such as a deletion, is shown where it leads to the
	 * target itself. Further back it is of no interest, as nothing came along it.
	 */
	if ((query->backward && !edge->carries_data && visit->depth) ||
	    (query->excluded && g_hash_table_contains(query->excluded, far)) ||
	    !is_on_the_way(search, far, moment))
		return;
	if (query->depth && visit->depth == query->depth) {
		search->trace->cut_short |=
			!g_hash_table_contains(search->trace->step_of, far);
		return;
	}
	alike = g_hash_table_lookup(search->edges, edge);
	if (!alike) {
		alike = g_memdup2(edge, sizeof(*edge));
		g_hash_table_add(search->edges, alike);
		g_ptr_array_add(search->trace->edges, alike);
	} else if (says_more(query, edge, alike)) {
		*alike = *edge;
	}
	reach(search,
	      (struct provcap_step){
		      .node = far,
		      .moment = moment,
		      .via = *edge,
		      .repeats_until = provcap_type_repeats(edge->type) ?
					       provcap_coverage_repeats_until(
						       provcap_trace_coverage(
							       search->trace,
							       far->graph),
						       edge) :
					       0,
		      .parent = visit->step,
		      .followed = edge->carries_data },
	      visit->depth + 1);
}

/*
 * Go on from a connection to its other end, behind NAT or in the journal of another host.
 * Moments of two hosts cannot be compared. Across NAT, the module does not see that a send
 * reaches a reader, so that may be recorded first. So the whole life of the connection
 * counts at the other end.
 */
static void cross_network(struct search *search, const struct visit *visit)
{
	const struct provcap_trace_query *query = search->query;
	struct provcap_graph_node *socket = visit->step->node;
	g_autoptr(GPtrArray) matches = provcap_find_other_ends(socket, query);

	for (guint i = 0; i < matches->len; i++) {
		struct provcap_graph_edge edge = { socket, matches->pdata[i],
						   .time = socket->time,
						   .type = PROVCAP_NETWORK_EDGE,
						   .carries_data = true };

		if (query->backward) {
			edge.from = edge.to;
			edge.to = socket;
		}
		follow(search, visit, &edge,
		       query->backward ? PROVCAP_NEVER : 0);
	}
}

/* A search for the paths to an end stops there, as any longer path would only loop back. */
static bool is_end(const struct search *search, const struct visit *visit)
{
	const struct provcap_step *step =
		search->guide ? g_hash_table_lookup(search->guide->step_of,
						    visit->step->node) :
				NULL;

	return step && !step->parent && visit->depth;
}

/* An edge from before the window is in it too if its flow may have been repeated there. */
static bool is_in_window(struct provcap_trace *trace,
			 const struct provcap_graph_edge *edge)
{
	const struct provcap_trace_query *query = &trace->query;

	if (edge->time > query->until) {
		trace->after_window++;
		return false;
	}
	if (edge->time < query->since &&
	    provcap_coverage_repeats_until(
		    provcap_trace_coverage(trace, edge->to->graph), edge) <
		    query->since) {
		trace->before_window++;
		return false;
	}
	return true;
}

static bool follow_if_in_window(void *context,
				const struct provcap_graph_edge *edge,
				bool ending)
{
	struct search *search = context;
	const struct provcap_trace_query *query = search->query;
	const struct visit *visit = &search->visit;

	if (is_in_window(search->trace, edge))
		follow(search, visit, edge,
		       query->backward ? MIN(edge->end, visit->moment) :
					 MAX(edge->begin, visit->moment));
	if (++search->trace->edges_seen == query->most_edges)
		search->trace->too_large = true;
	return !search->trace->too_large;
}

static void follow_edges(struct search *search)
{
	const struct provcap_trace_query *query = search->query;
	const struct visit *visit = &search->visit;
	struct provcap_graph_node *node = visit->step->node;
	const struct provcap_times times = {
		provcap_coverage_reaches_back(
			provcap_trace_coverage(search->trace, node->graph),
			query->since),
		query->until,
	};
	struct provcap_edge_query edges = {
		.times = query->counts_outside ? NULL : &times,
		.scan = query->backward ? PROVCAP_EDGES_INTO :
					  PROVCAP_EDGES_OUT_OF,
		.node = node,
		.moment = visit->moment,
		.visit = follow_if_in_window,
		.context = search,
	};

	visit->step->settled = true;
	if (is_end(search, visit))
		return;
	provcap_scan_edges(node->graph, edges);
	if (node->kind == PROVCAP_NODE_SOCKET && !visit->from_other_end)
		cross_network(search, visit);
}

/*
 * Fill in the steps and edges of a new trace. @guide is NULL, or a trace in the opposite
 * direction, and then the search keeps to the paths that lead to the guide's targets.
 */
struct provcap_trace *
provcap_trace_search(const struct provcap_trace_query *query,
		     GPtrArray *coverages, const struct provcap_trace *guide)
{
	struct provcap_trace *trace = g_new0(struct provcap_trace, 1);
	g_autoptr(GSequence) pending = g_sequence_new(g_free);
	g_autoptr(GHashTable) edges = provcap_edge_set_new(NULL);
	struct search search = { .trace = trace,
				 .query = query,
				 .guide = guide,
				 .pending = pending,
				 .edges = edges };

	trace->query = *query;
	trace->coverages = g_ptr_array_ref(coverages);
	trace->steps = g_ptr_array_new_with_free_func(free_step);
	trace->step_of = g_hash_table_new(NULL, NULL);
	trace->edges = g_ptr_array_new_with_free_func(g_free);
	for (guint i = 0; i < query->targets->len; i++)
		reach(&search,
		      (struct provcap_step){
			      .node = query->targets->pdata[i],
			      .moment = query->backward ? PROVCAP_NEVER : 0,
			      .followed = true },
		      0);
	while (!trace->too_large && !g_sequence_is_empty(pending)) {
		GSequenceIter *best = g_sequence_get_begin_iter(pending);

		search.visit = *(struct visit *)g_sequence_get(best);
		g_sequence_remove(best);
		/* A visit is out of date if its node has since got a better moment. */
		if (query->depth ||
		    search.visit.moment == search.visit.step->moment)
			follow_edges(&search);
	}
	return trace;
}
