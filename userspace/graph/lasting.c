// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "lasting.h"

struct open_tie {
	struct provcap_tie is;
	u64 begin;
	unsigned int holds; /* a trace is made and undone for each thread */
};

struct provcap_ties {
	struct provcap_graph *graph;
	/* For each vertex, the set of ties into it and, for a process, from it. */
	GHashTable *sets;
	GHashTable *all; /* owns them */
	unsigned int sharing_memory; /* how many PROVCAP_TIE_MEMORY are open */
};

static const u16 arc_types[] = {
	[PROVCAP_TIE_PRIVATE] = PROVCAP_EVENT_FILE_MAP,
	[PROVCAP_TIE_SHARED] = PROVCAP_EVENT_FILE_MAP,
	[PROVCAP_TIE_MEMORY] = PROVCAP_EVENT_PROCESS_FORK,
	[PROVCAP_TIE_TRACE] = PROVCAP_EVENT_PROCESS_TRACE,
};

static guint hash_tie(const void *key)
{
	const struct provcap_tie *tie = key;

	return (tie->from->index * 65599 + tie->to->index) * 4 + tie->kind;
}

static gboolean ties_equal(const void *first, const void *second)
{
	const struct provcap_tie *a = first, *b = second;

	return a->from == b->from && a->to == b->to && a->kind == b->kind;
}

struct provcap_ties *provcap_ties_new(struct provcap_graph *graph)
{
	struct provcap_ties *ties = g_new0(struct provcap_ties, 1);

	ties->graph = graph;
	ties->all = g_hash_table_new_full(NULL, NULL, g_free, NULL);
	ties->sets = g_hash_table_new_full(NULL, NULL, NULL,
					   (GDestroyNotify)g_hash_table_unref);
	return ties;
}

/* Those that are still open leave no arc. */
void provcap_ties_free(struct provcap_ties *ties)
{
	g_hash_table_unref(ties->all);
	g_hash_table_unref(ties->sets);
	g_free(ties);
}

static GHashTable *set_of(struct provcap_ties *ties,
			  const struct provcap_vertex *vertex)
{
	GHashTable *set = g_hash_table_lookup(ties->sets, vertex);

	if (!set) {
		set = g_hash_table_new(hash_tie, ties_equal);
		g_hash_table_insert(ties->sets, (void *)vertex, set);
	}
	return set;
}

static int compare_ties(const void *first, const void *second)
{
	const struct provcap_tie *a = *(void *const *)first;
	const struct provcap_tie *b = *(void *const *)second;

	return COMPARE(a->to->index, b->to->index)	       ?:
		       COMPARE(a->from->index, b->from->index) ?:
		       COMPARE(a->kind, b->kind);
}

/*
 * A copy that ends with NULL, so that the set can change meanwhile. It is in order,
 * so that a journal gives the same graph however often building was resumed.
 */
static struct open_tie **list_set(GHashTable *set)
{
	guint length = 0;
	void **copy = set ? g_hash_table_get_keys_as_array(set, &length) :
			    g_new0(void *, 1);

	qsort(copy, length, sizeof(*copy), compare_ties);
	return (struct open_tie **)copy;
}

static struct open_tie **list(struct provcap_ties *ties,
			      const struct provcap_vertex *vertex)
{
	return list_set(g_hash_table_lookup(ties->sets, vertex));
}

static struct open_tie *find(struct provcap_ties *ties,
			     const struct provcap_tie *tie)
{
	GHashTable *set = g_hash_table_lookup(ties->sets, tie->to);

	return set ? g_hash_table_lookup(set, tie) : NULL;
}

/* Whether the source of @tie has received since it began, even by other ties. */
static bool has_carried_news(struct provcap_ties *ties,
			     const struct open_tie *tie)
{
	g_autoptr(GHashTable) seen = NULL;
	g_autoptr(GPtrArray) queue = NULL;

	if (tie->is.from->received > tie->begin)
		return true;
	if (!g_hash_table_contains(ties->sets, tie->is.from))
		return false;

	seen = g_hash_table_new(NULL, NULL);
	queue = g_ptr_array_new();
	g_hash_table_add(seen, tie->is.to);
	g_hash_table_add(seen, tie->is.from);
	g_ptr_array_add(queue, tie->is.from);
	for (guint i = 0; i < queue->len; i++) {
		const struct provcap_vertex *vertex = queue->pdata[i];
		g_autofree struct open_tie **others = list(ties, vertex);

		if (vertex->received > tie->begin)
			return true;
		for (struct open_tie **other = others; *other; other++) {
			if (g_hash_table_add(seen, (*other)->is.from))
				g_ptr_array_add(queue, (*other)->is.from);
		}
	}
	return false;
}

static void close_tie(struct provcap_ties *ties, struct open_tie *tie)
{
	bool news = has_carried_news(ties, tie);

	if (news)
		tie->is.to->received = ties->graph->moment;
	if (news || !tie->is.implied)
		provcap_graph_add_arc(&(struct provcap_arc){
			tie->is.from, tie->is.to, tie->begin,
			ties->graph->moment, tie->is.time, ties->graph->time,
			arc_types[tie->is.kind], true });
	ties->sharing_memory -= tie->is.kind == PROVCAP_TIE_MEMORY;
	g_hash_table_remove(set_of(ties, tie->is.to), tie);
	if (tie->is.from->kind == PROVCAP_NODE_PROCESS)
		g_hash_table_remove(set_of(ties, tie->is.from), tie);
	g_hash_table_remove(ties->all, tie);
}

static struct open_tie *open_tie(struct provcap_ties *ties,
				 struct provcap_tie tie)
{
	struct open_tie *open = find(ties, &tie);

	if (!open) {
		open = g_new(struct open_tie, 1);
		*open = (struct open_tie){ tie, ties->graph->moment, 0 };
		ties->sharing_memory += tie.kind == PROVCAP_TIE_MEMORY;
		g_hash_table_add(ties->all, open);
		g_hash_table_add(set_of(ties, tie.to), open);
		if (tie.from->kind == PROVCAP_NODE_PROCESS)
			g_hash_table_add(set_of(ties, tie.from), open);
		if (!tie.implied)
			tie.to->received = ties->graph->moment;
	}
	open->is.implied &= tie.implied;
	return open;
}

void provcap_ties_make(struct provcap_ties *ties, struct provcap_tie tie)
{
	if (tie.from != tie.to)
		open_tie(ties, tie)->holds++;
}

/* @tie, but with @heir in the place of @process. */
static struct provcap_tie pass_on(struct provcap_tie tie,
				  const struct provcap_vertex *process,
				  struct provcap_vertex *heir)
{
	if (tie.from == process)
		tie.from = heir;
	else
		tie.to = heir;
	return tie;
}

/* A mapping is also made for those who have the same address space. */
void provcap_ties_map(struct provcap_ties *ties, struct provcap_tie tie)
{
	struct provcap_vertex *process =
		tie.to->kind == PROVCAP_NODE_PROCESS ? tie.to : tie.from;
	g_autofree struct open_tie **others =
		ties->sharing_memory ? list(ties, process) : NULL;

	for (struct open_tie **other = others; other && *other; other++) {
		if ((*other)->is.kind == PROVCAP_TIE_MEMORY &&
		    (*other)->is.from == process)
			provcap_ties_make(ties, pass_on(tie, process,
							(*other)->is.to));
	}
	provcap_ties_make(ties, tie);
}

void provcap_ties_undo(struct provcap_ties *ties, struct provcap_vertex *from,
		       struct provcap_vertex *to, enum provcap_tie_kind kind)
{
	struct open_tie *tie =
		find(ties, &(struct provcap_tie){
				   .from = from, .to = to, .kind = kind });

	if (tie && (kind != PROVCAP_TIE_TRACE || !--tie->holds))
		close_tie(ties, tie);
}

/* A child inherits mappings. */
void provcap_ties_fork(struct provcap_ties *ties, struct provcap_vertex *parent,
		       struct provcap_vertex *child, u64 time)
{
	g_autofree struct open_tie **inherited = list(ties, parent);

	for (struct open_tie **open = inherited; *open; open++) {
		struct provcap_tie tie = pass_on((*open)->is, parent, child);

		tie.time = time;
		tie.implied = tie.to == child;
		if (tie.kind == PROVCAP_TIE_PRIVATE ||
		    tie.kind == PROVCAP_TIE_SHARED)
			provcap_ties_make(ties, tie);
	}
}

/* @process has exited, or has become @successor. Only a trace outlasts an exec. */
void provcap_ties_end(struct provcap_ties *ties, struct provcap_vertex *process,
		      struct provcap_vertex *successor)
{
	g_autofree struct open_tie **ending = NULL;

	if (successor == process)
		return;
	ending = list(ties, process);
	for (struct open_tie **open = ending; *open; open++) {
		struct provcap_tie tie =
			pass_on((*open)->is, process, successor);
		unsigned int holds = (*open)->holds;

		close_tie(ties, *open);
		if (successor && tie.kind == PROVCAP_TIE_TRACE &&
		    tie.from != tie.to)
			open_tie(ties, tie)->holds = holds;
	}
	g_hash_table_remove(ties->sets, process);
}

void provcap_ties_end_all(struct provcap_ties *ties)
{
	g_autofree struct open_tie **ending = list_set(ties->all);

	for (struct open_tie **open = ending; *open; open++)
		close_tie(ties, *open);
	g_hash_table_remove_all(ties->sets);
}

GVariant *provcap_ties_save(struct provcap_ties *ties)
{
	g_autofree struct open_tie **all = list_set(ties->all);
	GVariantBuilder state;

	g_variant_builder_init(&state, G_VARIANT_TYPE(PROVCAP_TIES_STATE));
	for (struct open_tie **open = all; *open; open++) {
		const struct provcap_tie *tie = &(*open)->is;

		g_variant_builder_add(&state, &PROVCAP_TIES_STATE[1],
				      tie->from->index, tie->to->index,
				      tie->kind, tie->time, tie->implied,
				      (*open)->begin, (*open)->holds);
	}
	return g_variant_builder_end(&state);
}

void provcap_ties_restore(struct provcap_ties *ties, GVariant *state)
{
	guint from, to, holds;
	GVariantIter iterator;
	gboolean implied;
	u64 time, begin;
	guchar kind;

	g_variant_iter_init(&iterator, state);
	while (g_variant_iter_next(&iterator, &PROVCAP_TIES_STATE[1], &from,
				   &to, &kind, &time, &implied, &begin,
				   &holds)) {
		/* As implied, since its sink is not receiving it anew. */
		struct open_tie *open = open_tie(
			ties,
			(struct provcap_tie){
				provcap_graph_vertex(ties->graph, from),
				provcap_graph_vertex(ties->graph, to),
				kind % G_N_ELEMENTS(arc_types), time, true });

		open->is.implied = implied;
		open->begin = begin;
		open->holds = holds;
	}
}
