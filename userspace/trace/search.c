// SPDX-License-Identifier: GPL-2.0
/*
 * Going backward, a vertex matters up to the latest moment at which data can
 * have left it for the target, and only arcs into it until then are followed.
 * Taking vertices latest first settles each one once, as in Dijkstra's
 * algorithm. Going forward is the mirror image.
 *
 * With a depth, the nearest are taken first. Then, or by way of another host, a vertex
 * can be reached again at a better moment, and is followed again.
 */
#include "peer_match.h"
#include "trace.h"

struct visit {
	struct provcap_step *step;
	u64 moment;
	guint depth;
	bool from_twin;
};

struct search {
	struct provcap_trace *trace;
	const struct provcap_question *question;
	const struct provcap_trace *guide; /* a trace the other way, or NULL */
	GSequence *pending; /* visits, the best first */
	GHashTable *arcs; /* those of the trace */
};

/* Negative if @a leaves more of history open than @b. */
static int compare_moments(const struct search *search, u64 a, u64 b)
{
	return search->question->backward ? COMPARE(b, a) : COMPARE(a, b);
}

static int compare_visits(const void *first, const void *second, void *context)
{
	const struct visit *a = first, *b = second;
	const struct search *search = context;

	if (search->question->depth && a->depth != b->depth)
		return COMPARE(a->depth, b->depth);
	return compare_moments(search, a->moment, b->moment) ?:
		       COMPARE(a->step->vertex->index, b->step->vertex->index);
}

static guint hash_arc(const void *key)
{
	const struct provcap_arc *arc = key;

	return (arc->from->index * 65599 + arc->to->index) * 31 + arc->type;
}

static gboolean arcs_alike(const void *first, const void *second)
{
	const struct provcap_arc *a = first, *b = second;

	return a->from == b->from && a->to == b->to && a->type == b->type;
}

static void free_step(void *data)
{
	struct provcap_step *step = data;

	g_clear_pointer(&step->links, g_array_unref);
	g_free(step);
}

/* Take @offer as the way to its vertex, if it is the first or the best yet. */
static void reach(struct search *search, struct provcap_step offer, guint depth)
{
	struct provcap_trace *trace = search->trace;
	struct provcap_step *step =
		g_hash_table_lookup(trace->step_of, offer.vertex);
	struct visit visit = { step, offer.moment, depth,
			       offer.parent &&
				       offer.via.type == PROVCAP_ARC_NETWORK };

	if (!step) {
		visit.step = step = g_new0(struct provcap_step, 1);
		g_ptr_array_add(trace->steps, step);
		g_hash_table_insert(trace->step_of, offer.vertex, step);
		trace->too_large = trace->steps->len >
				   search->question->most_steps;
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

/* Whether data can go on between @vertex, at @moment, and the guide's targets. */
static bool is_on_the_way(const struct search *search,
			  const struct provcap_vertex *vertex, u64 moment)
{
	const struct provcap_step *step =
		search->guide ?
			g_hash_table_lookup(search->guide->step_of, vertex) :
			NULL;

	if (!search->guide)
		return true;
	return step && (step->followed ? compare_moments(search, moment,
							 step->moment) <= 0 :
					 !search->question->backward);
}

static void follow(struct search *search, const struct visit *visit,
		   const struct provcap_arc *arc, u64 moment)
{
	const struct provcap_question *question = search->question;
	struct provcap_vertex *far = question->backward ? arc->from : arc->to;
	struct provcap_arc *alike;

	/* Who deleted the target is worth a line, but is no origin of anything. */
	if ((question->backward && !arc->carries_data && visit->depth) ||
	    !is_on_the_way(search, far, moment))
		return;
	if (question->depth && visit->depth == question->depth) {
		search->trace->cut_short |=
			!g_hash_table_contains(search->trace->step_of, far);
		return;
	}
	alike = g_hash_table_lookup(search->arcs, arc);
	if (!alike) {
		alike = g_memdup2(arc, sizeof(*arc));
		g_hash_table_add(search->arcs, alike);
		g_ptr_array_add(search->trace->arcs, alike);
	} else if (arc->begin < alike->begin) {
		*alike = *arc;
	}
	reach(search,
	      (struct provcap_step){ .vertex = far,
				     .moment = moment,
				     .via = *arc,
				     .parent = visit->step,
				     .followed = arc->carries_data },
	      visit->depth + 1);
}

/* Two hosts have no moments in common, so all of a connection counts at its other end. */
static void cross_network(struct search *search, const struct visit *visit)
{
	const struct provcap_question *question = search->question;
	struct provcap_vertex *socket = visit->step->vertex;
	g_autoptr(GPtrArray) twins = g_ptr_array_new();

	for (guint i = 0; i < question->graphs->len; i++) {
		if (question->graphs->pdata[i] != socket->graph)
			provcap_twins_find(socket, question->graphs->pdata[i],
					   twins);
	}
	for (guint i = 0; i < twins->len; i++) {
		struct provcap_arc arc = { socket, twins->pdata[i],
					   .time = socket->time,
					   .type = PROVCAP_ARC_NETWORK,
					   .carries_data = true };

		if (question->backward) {
			arc.from = arc.to;
			arc.to = socket;
		}
		follow(search, visit, &arc,
		       question->backward ? PROVCAP_NEVER : 0);
	}
}

/* Beyond an end there are only loops back to it. */
static bool is_end(const struct search *search, const struct visit *visit)
{
	const struct provcap_step *step =
		search->guide ? g_hash_table_lookup(search->guide->step_of,
						    visit->step->vertex) :
				NULL;

	return step && !step->parent && visit->depth;
}

static void settle(struct search *search, const struct visit *visit)
{
	const struct provcap_question *question = search->question;
	struct provcap_vertex *vertex = visit->step->vertex;
	sqlite3_stmt *arcs = provcap_graph_arcs_at(vertex, question->backward,
						   visit->moment);
	struct provcap_arc arc;

	visit->step->settled = true;
	if (is_end(search, visit))
		return;
	while (!search->trace->too_large &&
	       provcap_graph_next_arc(vertex->graph, arcs, &arc)) {
		if (arc.time <= question->until &&
		    MAX(arc.time, arc.end_time) >= question->since)
			follow(search, visit, &arc,
			       question->backward ?
				       MIN(arc.end, visit->moment) :
				       MAX(arc.begin, visit->moment));
	}
	if (vertex->kind == PROVCAP_NODE_SOCKET && !visit->from_twin &&
	    question->graphs->len > 1)
		cross_network(search, visit);
}

struct provcap_trace *
provcap_trace_search(const struct provcap_question *question,
		     const struct provcap_trace *guide)
{
	struct provcap_trace *trace = g_new0(struct provcap_trace, 1);
	g_autoptr(GSequence) pending = g_sequence_new(g_free);
	g_autoptr(GHashTable) arcs = g_hash_table_new(hash_arc, arcs_alike);
	struct search search = { trace, question, guide, pending, arcs };

	trace->question = *question;
	trace->steps = g_ptr_array_new_with_free_func(free_step);
	trace->step_of = g_hash_table_new(NULL, NULL);
	trace->arcs = g_ptr_array_new_with_free_func(g_free);
	for (guint i = 0; i < question->targets->len; i++)
		reach(&search,
		      (struct provcap_step){
			      .vertex = question->targets->pdata[i],
			      .moment = question->backward ? PROVCAP_NEVER : 0,
			      .followed = true },
		      0);
	while (!trace->too_large && !g_sequence_is_empty(pending)) {
		GSequenceIter *best = g_sequence_get_begin_iter(pending);
		struct visit visit = *(struct visit *)g_sequence_get(best);

		g_sequence_remove(best);
		if (question->depth || visit.moment == visit.step->moment)
			settle(&search, &visit);
	}
	return trace;
}
