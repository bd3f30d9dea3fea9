// SPDX-License-Identifier: GPL-2.0
/* Runs a search, arranges what it found as a tree, and judges whether it is complete. */
#include "completeness.h"
#include "trace.h"

static int compare_edges(const void *first, const void *second)
{
	const struct provcap_graph_edge *a = *(void *const *)first;
	const struct provcap_graph_edge *b = *(void *const *)second;

	return COMPARE(a->to->graph->position, b->to->graph->position) ?:
		       COMPARE(a->begin, b->begin)		       ?:
		       COMPARE(a->from->number, b->from->number)       ?:
		       COMPARE(a->to->number, b->to->number)	       ?:
		       COMPARE(a->type, b->type);
}

static int compare_links(const void *first, const void *second)
{
	const struct provcap_link *a = first, *b = second;

	return compare_edges(&a->edge, &b->edge);
}

/* These edges usually come before one that says more, such as a write or a send. */
static bool is_preamble(const struct provcap_graph_edge *edge)
{
	return edge->type == PROVCAP_EVENT_FILE_CREATE ||
	       edge->type == PROVCAP_EVENT_FILE_TRUNCATE ||
	       edge->type == PROVCAP_EVENT_SOCKET_CONNECT ||
	       edge->type == PROVCAP_EVENT_SOCKET_ACCEPT;
}

static guint hash_ends(const void *key)
{
	const struct provcap_graph_edge *edge = key;

	return edge->from->number * 65599 + edge->to->number;
}

static gboolean same_ends(const void *first, const void *second)
{
	const struct provcap_graph_edge *a = first, *b = second;

	return a->from == b->from && a->to == b->to;
}

/*
 * Link the two steps that @edge joins, unless they already are. This is called for the
 * newest edge first. A child is linked by the edge that the search reached it by, unless
 * that is only a preamble.
 */
static void link_steps(struct provcap_trace *trace,
		       struct provcap_graph_edge *edge, GHashTable *linked)
{
	bool backward = trace->query.backward;
	struct provcap_step *near = g_hash_table_lookup(
		trace->step_of, backward ? edge->to : edge->from);
	struct provcap_step *far = g_hash_table_lookup(
		trace->step_of, backward ? edge->from : edge->to);
	struct provcap_link link = { edge, far, far->parent == near };

	if (link.is_child && !(is_preamble(&far->via) && edge->carries_data))
		link.edge = &far->via;
	if (far != near->parent && far != near &&
	    g_hash_table_add(linked, edge))
		g_array_append_val(near->links, link);
}

static void arrange(struct provcap_trace *trace)
{
	g_autoptr(GHashTable) linked = g_hash_table_new(hash_ends, same_ends);

	for (guint i = 0; i < trace->steps->len; i++) {
		struct provcap_step *step = trace->steps->pdata[i];

		step->links =
			g_array_new(FALSE, FALSE, sizeof(struct provcap_link));
		provcap_graph_describe(step->node);
	}
	g_ptr_array_sort(trace->edges, compare_edges);
	for (guint i = trace->edges->len; i--;)
		link_steps(trace, trace->edges->pdata[i], linked);
	for (guint i = 0; i < trace->steps->len; i++) {
		struct provcap_step *step = trace->steps->pdata[i];

		g_array_sort(step->links, compare_links);
	}
}

/*
 * Reduce @wide to the paths between its targets and its ends. A search back from the ends
 * finds what lies on those paths, and then guides a new search from the targets.
 */
static struct provcap_trace *narrow(struct provcap_trace *wide)
{
	struct provcap_trace_query reverse = wide->query;
	struct provcap_trace *guide, *trace;

	reverse.targets = reverse.ends;
	reverse.backward = !reverse.backward;
	reverse.depth = 0;
	guide = provcap_trace_search(&reverse, wide->coverages, wide);
	trace = provcap_trace_search(&wide->query, wide->coverages, guide);
	trace->cut_short = wide->cut_short;
	/* A missing edge could have made a new path from anywhere in the wide trace. */
	trace->caveats = g_steal_pointer(&wide->caveats);
	provcap_trace_free(guide);
	provcap_trace_free(wide);
	return trace;
}

/* The trace points into @query's arrays and graphs, which must outlive it. */
struct provcap_trace *provcap_trace_run(const struct provcap_trace_query *query)
{
	g_autoptr(GPtrArray) coverages =
		g_ptr_array_new_with_free_func(provcap_coverage_free);
	struct provcap_trace *trace;

	for (guint i = 0; i < query->graphs->len; i++)
		g_ptr_array_add(coverages,
				provcap_coverage_new(query->graphs->pdata[i]));
	trace = provcap_trace_search(query, coverages, NULL);
	/* To say why a window has nothing, the edges around it are needed. */
	if (!trace->edges->len && (query->since || query->until != U64_MAX)) {
		struct provcap_trace_query wider = *query;

		wider.counts_outside = true;
		provcap_trace_free(trace);
		trace = provcap_trace_search(&wider, coverages, NULL);
	}
	if (trace->too_large)
		return trace;
	trace->caveats = provcap_trace_find_caveats(trace);
	if (query->ends)
		trace = narrow(trace);
	arrange(trace);
	return trace;
}

void provcap_trace_free(struct provcap_trace *trace)
{
	g_clear_pointer(&trace->caveats, g_ptr_array_unref);
	g_ptr_array_unref(trace->coverages);
	g_hash_table_unref(trace->step_of);
	g_ptr_array_unref(trace->steps);
	g_ptr_array_unref(trace->edges);
	g_free(trace);
}
