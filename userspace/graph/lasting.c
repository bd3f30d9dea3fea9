// SPDX-License-Identifier: GPL-2.0
/* Follows lasting edges through mappings, ptrace, forks, execs and exits. */
#include "lasting.h"
#include "open_edges.h"
#include "store.h"

struct lasting_edge {
	struct provcap_open_edge open;
	/* How often it was opened. ptrace attaches to each thread, and detaches from each. */
	guint holds;
	bool implied;
	bool stored;
};

struct provcap_lasting_edges {
	struct provcap_graph *graph;
	struct provcap_open_edges *open;
	guint shared_address_spaces; /* how many open edges are of that kind */
};

struct provcap_lasting_edges *provcap_lasting_new(struct provcap_graph *graph)
{
	struct provcap_lasting_edges *edges =
		g_new0(struct provcap_lasting_edges, 1);

	edges->graph = graph;
	edges->open = provcap_open_edges_new(sizeof(struct lasting_edge));
	return edges;
}

/* The edges that are open stay open in the store. */
void provcap_lasting_free(struct provcap_lasting_edges *edges)
{
	provcap_open_edges_free(edges->open);
	g_free(edges);
}

/* The question whether nodes have received data after the moment @since. */
struct quiet_test {
	struct provcap_graph *graph;
	const struct provcap_open_edges *open;
	GHashTable *
		receiving; /* NULL, or nodes that count as receiving right now */
	u64 since;
};

static bool source_is_quiet(void *context, void *element)
{
	const struct provcap_open_key *key = element;
	const struct quiet_test *test = context;

	if (test->receiving &&
	    g_hash_table_contains(test->receiving, GUINT_TO_POINTER(key->from)))
		return test->graph->moment <= test->since;
	return provcap_graph_node(test->graph, key->from)->received <=
	       test->since;
}

/*
 * Whether the source of @edge may have received data since the edge began, either by a
 * record or along other open edges. What came from the edge's own sink does not count.
 */
static bool carried_new_data(struct quiet_test test,
			     struct provcap_open_edge *edge)
{
	test.since = edge->begin;
	return !source_is_quiet(&test, edge) ||
	       !provcap_open_edges_walk_upstream(test.open, edge->key.from,
						 edge->key.to, source_is_quiet,
						 &test);
}

/* Put @edge into the store as an open edge, or take it out. */
static void set_stored(struct provcap_lasting_edges *edges,
		       struct lasting_edge *edge, bool stored)
{
	struct provcap_graph_edge open;

	if (edge->stored == stored)
		return;
	open = provcap_open_edge_expand(edges->graph, &edge->open);
	if (stored)
		provcap_store_call(edges->graph, put_edge, &open);
	else
		provcap_store_call(edges->graph, remove_open_edge, &open);
	edge->stored = stored;
}

static struct lasting_edge *open_edge(struct provcap_lasting_edges *edges,
				      struct provcap_open_key key, bool implied)
{
	struct provcap_graph *graph = edges->graph;
	struct lasting_edge *edge = provcap_open_edges_add(
		edges->open, key, graph->moment, graph->time);

	if (!edge->holds++) {
		edge->implied = implied;
		edges->shared_address_spaces += key.lasting ==
						PROVCAP_SHARED_ADDRESS_SPACE;
		if (!implied)
			provcap_graph_node(graph, key.to)->received =
				graph->moment;
	}
	if (!implied) {
		edge->implied = false;
		set_stored(edges, edge, true);
	}
	return edge;
}

static void close_edge(struct provcap_lasting_edges *edges,
		       struct lasting_edge *edge)
{
	struct provcap_graph_edge closed =
		provcap_open_edge_expand(edges->graph, &edge->open);
	struct quiet_test test = { .graph = edges->graph, .open = edges->open };
	bool carried = carried_new_data(test, &edge->open);

	closed.open = false;
	set_stored(edges, edge, false);
	if (carried)
		closed.to->received = edges->graph->moment;
	if (carried || !edge->implied)
		provcap_store_call(edges->graph, put_edge, &closed);
	edges->shared_address_spaces -= closed.lasting ==
					PROVCAP_SHARED_ADDRESS_SPACE;
	provcap_open_edges_remove(edges->open, edge);
}

/* Open an edge like the one with @key, with @heir at the end that @process is at. */
static struct lasting_edge *inherit(struct provcap_lasting_edges *edges,
				    struct provcap_open_key key, guint process,
				    guint heir, bool implied)
{
	if (key.from == process)
		key.from = heir;
	else
		key.to = heir;
	return key.from == key.to ? NULL : open_edge(edges, key, implied);
}

/* A mapping that @process makes appears in each process that has its address space. */
static void share_mapping(struct provcap_lasting_edges *edges,
			  struct provcap_open_key mapping, guint process)
{
	g_autoptr(GPtrArray) list =
		provcap_open_edges_list(edges->open, process);

	for (guint i = 0; i < list->len; i++) {
		const struct provcap_open_key *other = list->pdata[i];

		if (other->lasting == PROVCAP_SHARED_ADDRESS_SPACE &&
		    other->from == process)
			inherit(edges, mapping, process, other->to, false);
	}
}

static bool is_mapping(enum provcap_lasting kind)
{
	return kind == PROVCAP_PRIVATE_MAPPING ||
	       kind == PROVCAP_SHARED_MAPPING;
}

/* Open an edge that a record states. */
void provcap_lasting_open(struct provcap_lasting_edges *edges,
			  const struct provcap_graph_node *from,
			  const struct provcap_graph_node *to,
			  enum provcap_lasting kind)
{
	struct provcap_open_key key = { from->number, to->number, kind };

	if (from == to)
		return;
	if (is_mapping(kind) && edges->shared_address_spaces)
		share_mapping(edges, key,
			      to->kind == PROVCAP_NODE_PROCESS ? key.to :
								 key.from);
	open_edge(edges, key, false);
}

/* Open an edge that a fork or an exec implies. @from may be NULL. */
void provcap_lasting_imply(struct provcap_lasting_edges *edges,
			   const struct provcap_graph_node *from,
			   const struct provcap_graph_node *to,
			   enum provcap_lasting kind)
{
	if (from && from != to)
		open_edge(edges,
			  (struct provcap_open_key){ from->number, to->number,
						     kind },
			  true);
}

/* One unmap ends a mapping, but ptrace lasts until the last thread is detached. */
void provcap_lasting_close(struct provcap_lasting_edges *edges,
			   const struct provcap_graph_node *from,
			   const struct provcap_graph_node *to,
			   enum provcap_lasting kind)
{
	struct provcap_open_key key = { from->number, to->number, kind };
	struct lasting_edge *edge = provcap_open_edges_find(edges->open, key);

	if (edge && (kind != PROVCAP_PTRACE || !--edge->holds))
		close_edge(edges, edge);
}

/* A child has its parent's mappings. The fork implies only the edges into the child. */
void provcap_lasting_fork(struct provcap_lasting_edges *edges,
			  const struct provcap_graph_node *parent,
			  const struct provcap_graph_node *child)
{
	g_autoptr(GPtrArray) list =
		provcap_open_edges_list(edges->open, parent->number);

	for (guint i = 0; i < list->len; i++) {
		const struct provcap_open_key *key = list->pdata[i];

		if (is_mapping(key->lasting))
			inherit(edges, *key, parent->number, child->number,
				key->to == parent->number);
	}
}

/*
 * @process has exited or, by an exec, has become @successor. All its edges end, but
 * ptrace goes on with the successor.
 */
void provcap_lasting_end_process(struct provcap_lasting_edges *edges,
				 const struct provcap_graph_node *process,
				 const struct provcap_graph_node *successor)
{
	g_autoptr(GPtrArray) list = NULL;

	if (successor == process)
		return;
	list = provcap_open_edges_list(edges->open, process->number);
	for (guint i = 0; i < list->len; i++) {
		struct lasting_edge ended =
			*(struct lasting_edge *)list->pdata[i];
		struct lasting_edge *continued = NULL;

		close_edge(edges, list->pdata[i]);
		if (successor && ended.open.key.lasting == PROVCAP_PTRACE)
			continued = inherit(edges, ended.open.key,
					    process->number, successor->number,
					    false);
		if (continued)
			continued->holds = ended.holds;
	}
}

/* No edge outlasts a reboot. */
void provcap_lasting_close_all(struct provcap_lasting_edges *edges)
{
	g_autoptr(GPtrArray) list = provcap_open_edges_list(edges->open, 0);

	for (guint i = 0; i < list->len; i++)
		close_edge(edges, list->pdata[i]);
}

/*
 * Make the store have those implied edges that it would get if all edges closed now. This
 * plays provcap_lasting_close_all() through on a copy, so that the edges stay open.
 *
 * Whether an implied edge matters is worked out only here and when it closes. To do that
 * for each record would cost a walk through all the processes that share memory.
 */
void provcap_lasting_flush(struct provcap_lasting_edges *edges)
{
	struct provcap_open_edges *copy =
		provcap_open_edges_new(sizeof(struct provcap_open_edge));
	g_autoptr(GPtrArray) list = provcap_open_edges_list(edges->open, 0);
	g_autoptr(GHashTable) receiving = g_hash_table_new(NULL, NULL);
	struct quiet_test test = { edges->graph, copy, receiving, 0 };

	for (guint i = 0; i < list->len; i++) {
		const struct provcap_open_edge *open = list->pdata[i];

		provcap_open_edges_add(copy, open->key, open->begin,
				       open->time);
	}
	for (guint i = 0; i < list->len; i++) {
		struct lasting_edge *edge = list->pdata[i];
		struct provcap_open_key key = edge->open.key;
		bool carried = carried_new_data(test, &edge->open);

		if (carried)
			g_hash_table_add(receiving, GUINT_TO_POINTER(key.to));
		set_stored(edges, edge, carried || !edge->implied);
		provcap_open_edges_remove(copy,
					  provcap_open_edges_find(copy, key));
	}
	provcap_open_edges_free(copy);
}

/* Returns a floating value of type PROVCAP_LASTING_STATE. */
GVariant *provcap_lasting_save(const struct provcap_lasting_edges *edges)
{
	g_autoptr(GPtrArray) list = provcap_open_edges_list(edges->open, 0);
	GVariantBuilder state;

	g_variant_builder_init(&state, G_VARIANT_TYPE(PROVCAP_LASTING_STATE));
	for (guint i = 0; i < list->len; i++) {
		const struct lasting_edge *edge = list->pdata[i];
		const struct provcap_open_edge *open = &edge->open;

		g_variant_builder_add(&state, &PROVCAP_LASTING_STATE[1],
				      open->key.from, open->key.to,
				      open->key.lasting, open->begin,
				      open->time, edge->holds, edge->implied,
				      edge->stored);
	}
	return g_variant_builder_end(&state);
}

/* @state comes from a file that may be damaged, so edges that make no sense are left out. */
void provcap_lasting_restore(struct provcap_lasting_edges *edges,
			     GVariant *state)
{
	gboolean implied, stored;
	guint from, to, holds;
	GVariantIter iterator;
	u64 begin, time;
	guchar kind;

	g_variant_iter_init(&iterator, state);
	while (g_variant_iter_next(&iterator, &PROVCAP_LASTING_STATE[1], &from,
				   &to, &kind, &begin, &time, &holds, &implied,
				   &stored)) {
		struct lasting_edge *edge;

		if (from == to || !kind || kind >= PROVCAP_LASTING_LIMIT) {
			edges->graph->damaged = true;
			continue;
		}
		edge = provcap_open_edges_add(
			edges->open,
			(struct provcap_open_key){ from, to, kind }, begin,
			time);
		edge->holds = holds;
		edge->implied = implied;
		edge->stored = stored;
		edges->shared_address_spaces += kind ==
						PROVCAP_SHARED_ADDRESS_SPACE;
	}
}
