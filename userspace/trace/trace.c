// SPDX-License-Identifier: GPL-2.0
#include "trace.h"

static int compare_arcs(const void *first, const void *second)
{
	const struct provcap_arc *a = *(void *const *)first;
	const struct provcap_arc *b = *(void *const *)second;

	return COMPARE(a->to->graph->position, b->to->graph->position) ?:
		       COMPARE(a->begin, b->begin)		       ?:
		       COMPARE(a->from->index, b->from->index)	       ?:
		       COMPARE(a->to->index, b->to->index)	       ?:
		       COMPARE(a->type, b->type);
}

static int compare_links(const void *first, const void *second)
{
	const struct provcap_link *a = first, *b = second;

	return compare_arcs(&a->arc, &b->arc);
}

/* These only prepare for an arc that says more, such as a write or a send. */
static bool is_preamble(const struct provcap_arc *arc)
{
	return arc->type == PROVCAP_EVENT_FILE_CREATE ||
	       arc->type == PROVCAP_EVENT_FILE_TRUNCATE ||
	       arc->type == PROVCAP_EVENT_SOCKET_CONNECT ||
	       arc->type == PROVCAP_EVENT_SOCKET_ACCEPT;
}

static guint hash_ends(const void *key)
{
	const struct provcap_arc *arc = key;

	return arc->from->index * 65599 + arc->to->index;
}

static gboolean same_ends(const void *first, const void *second)
{
	const struct provcap_arc *a = first, *b = second;

	return a->from == b->from && a->to == b->to;
}

/* Called newest first. Of the arcs between two steps, one in the tree is best. */
static void link_steps(struct provcap_trace *trace, struct provcap_arc *arc,
		       GHashTable *linked)
{
	bool backward = trace->question.backward;
	struct provcap_step *near = g_hash_table_lookup(
		trace->step_of, backward ? arc->to : arc->from);
	struct provcap_step *far = g_hash_table_lookup(
		trace->step_of, backward ? arc->from : arc->to);
	struct provcap_link link = { arc, far, far->parent == near };

	if (link.is_child && !(is_preamble(&far->via) && arc->carries_data))
		link.arc = &far->via;
	if (far != near->parent && far != near && g_hash_table_add(linked, arc))
		g_array_append_val(near->links, link);
}

static void arrange(struct provcap_trace *trace)
{
	g_autoptr(GHashTable) linked = g_hash_table_new(hash_ends, same_ends);

	for (guint i = 0; i < trace->steps->len; i++) {
		struct provcap_step *step = trace->steps->pdata[i];

		step->links =
			g_array_new(FALSE, FALSE, sizeof(struct provcap_link));
		provcap_graph_describe(step->vertex);
	}
	g_ptr_array_sort(trace->arcs, compare_arcs);
	for (guint i = trace->arcs->len; i--;)
		link_steps(trace, trace->arcs->pdata[i], linked);
	for (guint i = 0; i < trace->steps->len; i++) {
		struct provcap_step *step = trace->steps->pdata[i];

		g_array_sort(step->links, compare_links);
	}
}

/*
 * A missing record could be any arc, so each gap in a target's time counts. On a host
 * that has no target, all do.
 */
static void count_gaps(struct provcap_trace *trace, struct provcap_graph *graph)
{
	const struct provcap_question *question = &trace->question;
	u64 first = PROVCAP_NEVER, last = 0;

	for (guint i = 0; i < question->targets->len; i++) {
		const struct provcap_vertex *target =
			question->targets->pdata[i];

		first = MIN(first, target->graph == graph ? target->born : 0);
		last = MAX(last, target->graph == graph ? target->ended :
							  PROVCAP_NEVER);
	}
	provcap_db_for_each(
		row, graph->db,
		"SELECT cause, total(lost) FROM gap WHERE began <= ? AND ended >= ? GROUP BY cause",
		"ll", question->backward ? last : PROVCAP_NEVER,
		question->backward ? 0 : first) {
		trace->gaps |=
			BIT(provcap_db_number(row, 0) % PROVCAP_GAP_CAUSES);
		trace->lost += provcap_db_number(row, 1);
	}
}

/* Of all that the targets lead to, keep what leads to the ends; and trace only that. */
static struct provcap_trace *narrow(struct provcap_trace *wide)
{
	struct provcap_question reverse = wide->question;
	struct provcap_trace *guide, *trace;

	reverse.targets = reverse.ends;
	reverse.backward = !reverse.backward;
	reverse.depth = 0;
	guide = provcap_trace_search(&reverse, wide);
	trace = provcap_trace_search(&wide->question, guide);
	trace->cut_short = wide->cut_short;
	provcap_trace_free(guide);
	provcap_trace_free(wide);
	return trace;
}

/* The trace points into @question's arrays and graphs, which must outlive it. */
struct provcap_trace *provcap_trace_run(const struct provcap_question *question)
{
	struct provcap_trace *trace = provcap_trace_search(question, NULL);

	if (trace->too_large)
		return trace;
	if (question->ends)
		trace = narrow(trace);
	arrange(trace);
	for (guint i = 0; i < question->graphs->len; i++)
		count_gaps(trace, question->graphs->pdata[i]);
	return trace;
}

void provcap_trace_free(struct provcap_trace *trace)
{
	g_hash_table_unref(trace->step_of);
	g_ptr_array_unref(trace->steps);
	g_ptr_array_unref(trace->arcs);
	g_free(trace);
}

/* Each reason why the trace may be incomplete. */
GPtrArray *provcap_trace_doubts(const struct provcap_trace *trace)
{
	static const char *const reasons[] = {
		[PROVCAP_GAP_UNRECORDED] = "part of this time was not recorded",
		[PROVCAP_GAP_POLICY] = "a policy was hiding events",
		[PROVCAP_GAP_BLINDNESS] = "some hooks were not firing",
	};
	GPtrArray *doubts = g_ptr_array_new_with_free_func(g_free);

	for (int cause = 0; cause < PROVCAP_GAP_CAUSES; cause++) {
		if (trace->gaps & BIT(cause))
			g_ptr_array_add(
				doubts,
				cause == PROVCAP_GAP_LOSS ?
					g_strdup_printf("%llu records were lost",
							trace->lost) :
					g_strdup(reasons[cause]));
	}
	return doubts;
}
