// SPDX-License-Identifier: GPL-2.0
/*
 * Going backward, a vertex matters up to the latest moment at which data can
 * have left it for the target, and only arcs into it until then are followed.
 * Taking vertices latest first settles each one once, as in Dijkstra's
 * algorithm. Going forward is the mirror image.
 */
#include "trace.h"

struct search {
	struct provcap_trace *trace;
	struct provcap_step **steps; /* by vertex index */
	GTree *pending; /* steps that are not settled, the best first */
	GHashTable *arcs; /* those of the trace */
};

static int compare(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

/* Negative if @a leaves more of history open than @b. */
static int compare_moments(const struct provcap_trace *trace, u64 a, u64 b)
{
	return trace->backward ? compare(b, a) : compare(a, b);
}

static int compare_pending(const void *first, const void *second, void *trace)
{
	const struct provcap_step *a = first, *b = second;

	return compare_moments(trace, a->moment, b->moment) ?:
		       compare(a->vertex->index, b->vertex->index);
}

static int compare_arcs(const void *first, const void *second)
{
	const struct provcap_arc *a = *(void *const *)first;
	const struct provcap_arc *b = *(void *const *)second;

	return compare(a->begin, b->begin)		       ?:
		       compare(a->from->index, b->from->index) ?:
		       compare(a->to->index, b->to->index);
}

static int compare_links(const void *first, const void *second)
{
	const struct provcap_link *a = first, *b = second;

	return compare_arcs(&a->arc, &b->arc);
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

	g_array_unref(step->links);
	g_free(step);
}

/* Take @offer as the way to its vertex, if it is the first or the best yet. */
static void reach(struct search *search, struct provcap_step offer)
{
	struct provcap_step **step = &search->steps[offer.vertex->index];

	if (!*step) {
		*step = g_new(struct provcap_step, 1);
		offer.links =
			g_array_new(FALSE, FALSE, sizeof(struct provcap_link));
		g_ptr_array_add(search->trace->steps, *step);
	} else if (offer.followed &&
		   (!(*step)->followed ||
		    compare_moments(search->trace, offer.moment,
				    (*step)->moment) < 0)) {
		offer.links = (*step)->links;
		g_tree_remove(search->pending, *step);
	} else {
		return;
	}
	**step = offer;
	if (offer.followed)
		g_tree_insert(search->pending, *step, *step);
}

static void follow(struct search *search, struct provcap_step *step,
		   const struct provcap_arc *arc)
{
	bool backward = search->trace->backward;
	const struct provcap_arc *alike;

	if (backward ? arc->begin > step->moment : arc->end < step->moment)
		return;
	/* Who deleted the target is worth a line, but is no origin of anything. */
	if (backward && !arc->carries_data && step->via)
		return;

	alike = g_hash_table_lookup(search->arcs, arc);
	if (!alike || arc->begin < alike->begin)
		g_hash_table_add(search->arcs, (void *)arc);
	reach(search,
	      (struct provcap_step){
		      .vertex = backward ? arc->from : arc->to,
		      .moment = backward ? MIN(arc->end, step->moment) :
					   MAX(arc->begin, step->moment),
		      .via = arc,
		      .parent = step,
		      .followed = arc->carries_data,
	      });
}

static void settle_all(struct search *search)
{
	bool backward = search->trace->backward;
	GTreeNode *best;

	while ((best = g_tree_node_first(search->pending))) {
		struct provcap_step *step = g_tree_node_key(best);
		const struct provcap_arc *arc = backward ? step->vertex->in :
							   step->vertex->out;

		g_tree_remove(search->pending, step);
		for (; arc; arc = backward ? arc->next_in : arc->next_out)
			follow(search, step, arc);
	}
}

/* These only prepare for an arc that says more, such as a write or a send. */
static bool is_preamble(const struct provcap_arc *arc)
{
	return arc->type == PROVCAP_EVENT_FILE_CREATE ||
	       arc->type == PROVCAP_EVENT_FILE_TRUNCATE ||
	       arc->type == PROVCAP_EVENT_SOCKET_CONNECT ||
	       arc->type == PROVCAP_EVENT_SOCKET_ACCEPT;
}

/* Called newest first. Of the arcs between two steps, one in the tree is best. */
static void link_steps(struct search *search, const struct provcap_arc *arc,
		       GHashTable *linked)
{
	bool backward = search->trace->backward;
	struct provcap_step *near =
		search->steps[(backward ? arc->to : arc->from)->index];
	struct provcap_step *far =
		search->steps[(backward ? arc->from : arc->to)->index];
	/* GLib hashes a pointer by its lower half, so both ends go into that. */
	u64 pair = (u64)arc->from->index << 32 |
		   (arc->to->index + arc->from->index * 65599);
	struct provcap_link link = { arc, far, far->parent == near };

	if (link.is_child && !(is_preamble(far->via) && arc->carries_data))
		link.arc = far->via;

	if (far != near->parent && far != near &&
	    g_hash_table_add(linked, GSIZE_TO_POINTER(pair)))
		g_array_append_val(near->links, link);
}

static void arrange(struct search *search)
{
	g_autoptr(GHashTable) linked = g_hash_table_new(NULL, NULL);
	struct provcap_trace *trace = search->trace;
	GHashTableIter iterator;
	void *arc;

	g_hash_table_iter_init(&iterator, search->arcs);
	while (g_hash_table_iter_next(&iterator, &arc, NULL))
		g_ptr_array_add(trace->arcs, arc);
	g_ptr_array_sort(trace->arcs, compare_arcs);
	for (guint i = trace->arcs->len; i--;)
		link_steps(search, trace->arcs->pdata[i], linked);

	for (guint i = 0; i < trace->steps->len; i++) {
		struct provcap_step *step = trace->steps->pdata[i];

		g_array_sort(step->links, compare_links);
		if (!step->parent)
			g_ptr_array_add(trace->roots, step);
	}
}

/* A missing record could be any arc, so each gap in a target's time counts. */
static void count_gaps(struct provcap_trace *trace,
		       const struct provcap_graph *graph,
		       const GPtrArray *targets)
{
	u64 first = PROVCAP_NEVER, last = 0;

	for (guint i = 0; i < targets->len; i++) {
		const struct provcap_vertex *target = targets->pdata[i];

		first = MIN(first, target->born);
		last = MAX(last, target->ended);
	}
	for (guint i = 0; i < graph->gaps->len; i++) {
		const struct provcap_gap *gap =
			&g_array_index(graph->gaps, struct provcap_gap, i);

		if (trace->backward ? gap->begin <= last : gap->end >= first) {
			trace->gaps |= BIT(gap->cause);
			trace->lost += gap->lost;
		}
	}
}

/* The trace points into @graph, which must outlive it. */
struct provcap_trace *provcap_trace_run(const struct provcap_graph *graph,
					const GPtrArray *targets, bool backward)
{
	struct provcap_trace *trace = g_new0(struct provcap_trace, 1);
	struct search search = {
		.trace = trace,
		.steps = g_new0(struct provcap_step *, graph->vertices->len),
		.pending = g_tree_new_with_data(compare_pending, trace),
		.arcs = g_hash_table_new(hash_arc, arcs_alike),
	};

	trace->backward = backward;
	trace->roots = g_ptr_array_new();
	trace->steps = g_ptr_array_new_with_free_func(free_step);
	trace->arcs = g_ptr_array_new();

	for (guint i = 0; i < targets->len; i++)
		reach(&search, (struct provcap_step){
				       .vertex = targets->pdata[i],
				       .moment = backward ? PROVCAP_NEVER : 0,
				       .followed = true,
			       });
	settle_all(&search);
	arrange(&search);
	count_gaps(trace, graph, targets);

	g_hash_table_unref(search.arcs);
	g_tree_unref(search.pending);
	g_free(search.steps);
	return trace;
}

void provcap_trace_free(struct provcap_trace *trace)
{
	g_ptr_array_unref(trace->roots);
	g_ptr_array_unref(trace->steps);
	g_ptr_array_unref(trace->arcs);
	g_free(trace);
}

/* Why the trace may be incomplete, or NULL if @cause is no reason. */
char *provcap_trace_doubt(const struct provcap_trace *trace,
			  enum provcap_gap_cause cause)
{
	static const char *const reasons[] = {
		[PROVCAP_GAP_UNRECORDED] = "part of this time was not recorded",
		[PROVCAP_GAP_POLICY] = "a policy was hiding events",
		[PROVCAP_GAP_BLINDNESS] = "some hooks were not firing",
	};

	if (!(trace->gaps & BIT(cause)))
		return NULL;
	if (cause == PROVCAP_GAP_LOSS)
		return g_strdup_printf("%llu records were lost", trace->lost);
	return g_strdup(reasons[cause]);
}
