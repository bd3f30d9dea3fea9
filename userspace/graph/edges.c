// SPDX-License-Identifier: GPL-2.0
/* Goes through the edges of a node or of a graph, merging those that have ended with the open. */
#include "edges.h"
#include "open_lists.h"

struct scanning {
	struct provcap_graph *graph;
	const struct provcap_edge_query *query;
	enum provcap_table table;
	GArray *held; /* of struct provcap_stored_edge, which wait for their turn */
	bool stopped;
};

#define held_at(scanning, index) \
	(&g_array_index((scanning)->held, struct provcap_stored_edge, index))

static bool is_wanted(const struct scanning *scanning,
		      const struct provcap_stored_edge *stored)
{
	const struct provcap_graph *graph = scanning->graph;

	if (stored->edge.restated)
		return stored->edge.restated == graph->first_moment &&
		       stored->to < graph->first_node;
	return stored->edge.inferred != PROVCAP_REPEATED_READ ||
	       scanning->query->with_repeats;
}

static bool visit(struct scanning *scanning,
		  const struct provcap_stored_edge *stored, bool ending)
{
	const struct provcap_edge_query *query = scanning->query;
	struct provcap_graph *graph = scanning->graph;
	struct provcap_graph_edge edge = stored->edge;

	if (scanning->stopped)
		return false;
	if (!query->without_nodes) {
		edge.from = provcap_graph_node(graph, stored->from);
		edge.to = provcap_graph_node(graph, stored->to);
	}
	graph->damaged |= MAX(stored->from, stored->to) > graph->node_count;
	scanning->stopped = graph->damaged ||
			    !query->visit(query->context, &edge, ending);
	return !scanning->stopped;
}

static bool unpack(struct scanning *scanning,
		   struct provcap_stored_edge *stored, struct provcap_bytes key,
		   struct provcap_bytes value)
{
	bool whole =
		provcap_stored_edge_unpack(stored, scanning->table, key, value);

	scanning->graph->damaged |= !whole;
	return whole && is_wanted(scanning, stored);
}

/*
 * Hold the open edges into @sink that had begun by @moment, and that come from @source unless
 * that is NULL. Whether an implied edge counts is worked out only here and when it closes. To
 * do that for each record would cost a walk through all the processes that share memory.
 */
static void hold_open(struct scanning *scanning,
		      const struct provcap_graph_node *source,
		      struct provcap_graph_node *sink, u64 moment)
{
	const struct provcap_open_ends *ends;

	if (!sink || !provcap_has_open_list(sink))
		return;
	ends = &provcap_open_list(sink)->into;
	for (guint i = 0; i < ends->count; i++) {
		const struct provcap_open_end *end = &ends->at[i];
		struct provcap_stored_edge stored = { .from = end->other,
						      .to = sink->number,
						      .put = PROVCAP_NEVER,
						      .order = i };

		if (end->begin > moment ||
		    (source && source->number != end->other) ||
		    (end->implied &&
		     !provcap_open_has_carried(provcap_graph_node(sink->graph,
								  end->other),
					       sink, end->begin)))
			continue;
		stored.edge = provcap_open_edge(NULL, sink, end);
		g_array_append_val(scanning->held, stored);
	}
}

static int compare_beginnings(const void *first, const void *second)
{
	const struct provcap_stored_edge *a = first, *b = second;

	if (a->edge.begin != b->edge.begin || a->put != b->put)
		return COMPARE(a->edge.begin, b->edge.begin) ?:
			       COMPARE(a->put, b->put);
	return (a->edge.open ? COMPARE(a->to, b->to) : 0) ?:
		       COMPARE(a->order, b->order);
}

/* Visit the held edges that began at @moment or later, from the last on. */
static void release_since(struct scanning *scanning, u64 moment)
{
	GArray *held = scanning->held;

	while (held->len &&
	       held_at(scanning, held->len - 1)->edge.begin >= moment) {
		visit(scanning, held_at(scanning, held->len - 1), false);
		g_array_set_size(held, held->len - 1);
	}
}

static bool visit_entry(void *context, struct provcap_bytes key,
			struct provcap_bytes value)
{
	struct scanning *scanning = context;
	struct provcap_stored_edge stored;

	if (!unpack(scanning, &stored, key, value))
		return true;
	release_since(scanning, stored.edge.begin);
	return visit(scanning, &stored, false);
}

static void scan_node(struct scanning *scanning, u64 start)
{
	u8 key[PROVCAP_NUMBER_SIZE + PROVCAP_MOMENT_SIZE];

	provcap_pack_fixed(provcap_pack_number(key,
					       scanning->query->node->number),
			   start, PROVCAP_MOMENT_SIZE);
	provcap_store_scan(
		scanning->graph,
		(struct provcap_scan){
			.table = scanning->table,
			.prefix = provcap_bytes_at(key, PROVCAP_NUMBER_SIZE),
			.start = provcap_bytes_of(key),
			.times = scanning->query->times,
			.visit = visit_entry,
			.context = scanning });
}

static void scan_into(struct scanning *scanning)
{
	const struct provcap_edge_query *query = scanning->query;

	hold_open(scanning, NULL, (struct provcap_graph_node *)query->node,
		  query->moment);
	g_array_sort(scanning->held, compare_beginnings);
	scan_node(scanning, ~MIN(query->moment, PROVCAP_MOMENT_MAX));
	release_since(scanning, 0);
}

static void scan_out_of(struct scanning *scanning)
{
	struct provcap_graph_node *node = (void *)scanning->query->node;
	u64 moment = MIN(scanning->query->moment, PROVCAP_MOMENT_MAX);
	g_autoptr(GArray) sinks = NULL;

	scanning->table = PROVCAP_TABLE_EDGES_OUT_OF;
	scan_node(scanning, moment);
	if (scanning->stopped)
		return;
	sinks = provcap_open_sinks(node->graph, node);
	for (guint i = 0; i < sinks->len && !scanning->stopped; i++) {
		hold_open(scanning, node,
			  provcap_graph_surviving_node(
				  node->graph, g_array_index(sinks, guint, i)),
			  PROVCAP_NEVER);
		for (guint j = 0; j < scanning->held->len; j++)
			visit(scanning, held_at(scanning, j), false);
		g_array_set_size(scanning->held, 0);
	}
}

static bool hold_entry(void *context, struct provcap_bytes key,
		       struct provcap_bytes value)
{
	struct scanning *scanning = context;
	struct provcap_stored_edge stored;

	if (unpack(scanning, &stored, key, value))
		g_array_append_val(scanning->held, stored);
	return true;
}

static void hold_all(struct scanning *scanning)
{
	struct provcap_graph *graph = scanning->graph;
	g_autoptr(GArray) sinks = provcap_open_sinks(graph, NULL);

	provcap_store_scan(graph,
			   (struct provcap_scan){ .table = scanning->table,
						  .visit = hold_entry,
						  .context = scanning });
	for (guint i = 0; i < sinks->len; i++)
		hold_open(scanning, NULL,
			  provcap_graph_node(graph,
					     g_array_index(sinks, guint, i)),
			  PROVCAP_NEVER);
	g_array_sort(scanning->held, compare_beginnings);
}

static int compare_ends(const void *first, const void *second)
{
	const struct provcap_stored_edge *a = *(void *const *)first;
	const struct provcap_stored_edge *b = *(void *const *)second;

	return COMPARE(a->edge.end, b->edge.end);
}

static void scan_all(struct scanning *scanning, bool with_endings)
{
	g_autoptr(GPtrArray) endings = g_ptr_array_new();
	guint ended = 0;

	hold_all(scanning);
	for (guint i = 0; with_endings && i < scanning->held->len; i++) {
		if (held_at(scanning, i)->edge.end >
		    held_at(scanning, i)->edge.begin)
			g_ptr_array_add(endings, held_at(scanning, i));
	}
	g_ptr_array_sort(endings, compare_ends);
	for (guint i = 0; i < scanning->held->len || ended < endings->len;) {
		const struct provcap_stored_edge *ending =
			ended < endings->len ? endings->pdata[ended] : NULL;

		if (ending &&
		    (i == scanning->held->len ||
		     ending->edge.end < held_at(scanning, i)->edge.begin))
			visit(scanning, endings->pdata[ended++], true);
		else
			visit(scanning, held_at(scanning, i++), false);
	}
}

void provcap_scan_edges(struct provcap_graph *graph,
			struct provcap_edge_query query)
{
	g_autoptr(GArray) held =
		g_array_new(FALSE, FALSE, sizeof(struct provcap_stored_edge));
	struct scanning scanning = { graph, &query, PROVCAP_TABLE_EDGES_INTO,
				     held, false };

	if (query.scan == PROVCAP_EDGES_INTO)
		scan_into(&scanning);
	else if (query.scan == PROVCAP_EDGES_OUT_OF)
		scan_out_of(&scanning);
	else
		scan_all(&scanning, query.scan == PROVCAP_EDGES_HISTORY);
}
