// SPDX-License-Identifier: GPL-2.0
/* Writes the sentences about gaps, windows and periods that end a trace. */
#include "caveats.h"
#include "common/text.h"
#include "words.h"

/* How many of the nodes that a gap could have touched are named. */
#define TOUCHED_SHOWN 3
#define HOSTS_SHOWN 8

/* The name that JSON gives. */
const char *provcap_gap_cause_name(enum provcap_gap_cause cause)
{
	static const char *const names[PROVCAP_GAP_CAUSES] = {
		[PROVCAP_GAP_LOSS] = "loss",
		[PROVCAP_GAP_DAMAGE] = "damage",
		[PROVCAP_GAP_DOWNTIME] = "downtime",
		[PROVCAP_GAP_RETENTION] = "retention",
		[PROVCAP_GAP_POLICY] = "policy",
		[PROVCAP_GAP_BLINDNESS] = "blindness",
		[PROVCAP_GAP_SILENCE] = "silence",
	};

	return names[cause];
}

/* Returns a new array of the names of the classes whose flows may be missing. */
GPtrArray *provcap_caveat_classes(const struct provcap_caveat *caveat)
{
	GPtrArray *names = g_ptr_array_new();

	for (unsigned int type = 0; type < PROVCAP_EVENT_LIMIT; type++) {
		const struct provcap_event_info *info =
			provcap_event_info(type);

		if (info && info->edge != PROVCAP_EDGE_NONE &&
		    provcap_scope_has_type(&caveat->scope, type) &&
		    !g_ptr_array_find(names, provcap_class_name(info->class),
				      NULL))
			g_ptr_array_add(
				names, (void *)provcap_class_name(info->class));
	}
	return names;
}

/* To the second. The end of a stretch is rounded up, so that the stretch is within it. */
static void append_time(GString *text, const char *before, u64 time, bool end)
{
	char whole[PROVCAP_TIME_MAX];

	provcap_text_time(whole, time + (end ? NSEC_PER_SEC - 1 : 0));
	g_string_append_printf(text, "%s%.19sZ", before, whole);
}

static void append_host(GString *text, const char *before,
			const struct provcap_graph *graph)
{
	g_string_append(text, before);
	provcap_append_name(text, graph->host, -1);
}

static void append_classes(GString *text, const struct provcap_caveat *caveat)
{
	g_autoptr(GPtrArray) names = provcap_caveat_classes(caveat);

	if (provcap_scope_is_unknown(&caveat->scope)) {
		g_string_append(text, " (events of any class)");
		return;
	}
	for (guint i = 0; i < names->len; i++)
		g_string_append_printf(text, "%s%s", i ? ", " : " (",
				       (char *)names->pdata[i]);
	g_string_append(text, names->len ? " events)" : "");
}

/* A clause that says why, when, and of which classes events may be missing. */
char *provcap_caveat_reason(const struct provcap_caveat *caveat)
{
	static const char *const causes[PROVCAP_GAP_CAUSES] = {
		[PROVCAP_GAP_DAMAGE] =
			"part of this time was not recorded, as the journal is damaged",
		[PROVCAP_GAP_DOWNTIME] =
			"part of this time was not recorded, as the module was not running",
		[PROVCAP_GAP_RETENTION] =
			"the oldest segments have been removed",
		[PROVCAP_GAP_POLICY] = "a policy was hiding events",
		[PROVCAP_GAP_BLINDNESS] = "some hooks were not firing",
		[PROVCAP_GAP_SILENCE] = "no records have been shipped",
	};
	GString *text = g_string_new(causes[caveat->cause]);

	if (caveat->cause == PROVCAP_GAP_LOSS)
		g_string_printf(text, "%llu %s lost", caveat->lost,
				caveat->lost == 1 ? "record was" :
						    "records were");
	if (caveat->graph->position)
		append_host(text,
			    caveat->cause == PROVCAP_GAP_SILENCE ? " by " :
								   " on ",
			    caveat->graph);
	if (caveat->cause == PROVCAP_GAP_RETENTION) {
		append_time(text, ", and history begins at ", caveat->until,
			    false);
	} else if (caveat->since) {
		append_time(text, " between ", caveat->since, false);
		append_time(text, " and ", caveat->until, true);
	} else {
		append_time(text, " before ", caveat->until, true);
	}
	append_classes(text, caveat);
	if (caveat->lasts_until)
		append_time(text, ", with lasting flows unknown until ",
			    caveat->lasts_until, true);
	return g_string_free(text, FALSE);
}

/* A sentence that names the nodes that the missing events could have touched. */
char *provcap_caveat_reach(const struct provcap_caveat *caveat)
{
	const GPtrArray *touched = caveat->touched;
	guint shown = MIN(touched->len, TOUCHED_SHOWN);
	GString *text = g_string_new("What is missing could have touched ");

	for (guint i = 0; i < shown; i++) {
		g_autofree char *label =
			provcap_node_label(touched->pdata[i], 0);

		g_string_append_printf(text, "%s%s",
				       !i		     ? "" :
				       i + 1 == touched->len ? " and " :
							       ", ",
				       label);
	}
	if (touched->len > shown)
		g_string_append_printf(text, " and %u more",
				       touched->len - shown);
	g_string_append_c(text, '.');
	return g_string_free(text, FALSE);
}

static bool window_meets_a_period(const struct provcap_trace *trace)
{
	for (guint i = 0; i < trace->coverages->len; i++) {
		const GArray *periods =
			((struct provcap_coverage *)trace->coverages->pdata[i])
				->periods;

		for (guint j = 0; j < periods->len; j++) {
			const struct provcap_period *period = &g_array_index(
				periods, struct provcap_period, j);

			if (period->begin.time <= trace->query.until &&
			    period->end.time >= trace->query.since)
				return true;
		}
	}
	return false;
}

/* The sentences that say why @trace has no edge. */
char *provcap_explain_emptiness(const struct provcap_trace *trace)
{
	const struct provcap_trace_query *query = &trace->query;
	GString *text = g_string_new(NULL);

	g_string_printf(text, "Nothing in the journal %s it%s%s.",
			query->backward ? "led to" : "came from",
			query->ends ? " by way of the other" : "",
			query->since || query->until != U64_MAX ?
				" within the window" :
				"");
	if (!window_meets_a_period(trace))
		g_string_append(text, " Nothing was recorded in that time.");
	if (trace->before_window || trace->after_window)
		g_string_append_printf(
			text, " Edges before the window: %u; after it: %u.",
			trace->before_window, trace->after_window);
	return g_string_free(text, FALSE);
}

static char *describe_coverage(const struct provcap_coverage *coverage)
{
	const GArray *periods = coverage->periods;
	GString *text = g_string_new("The journal");

	append_host(text, " of ", coverage->graph);
	append_time(text, " covers ",
		    periods->len ?
			    g_array_index(periods, struct provcap_period, 0)
				    .begin.time :
			    0,
		    false);
	append_time(text, " to ", coverage->graph->time, true);
	if (periods->len > 1)
		g_string_append_printf(text, ", with %u %s", periods->len - 1,
				       periods->len == 2 ? "break" : "breaks");
	g_string_append_c(text, '.');
	return g_string_free(text, FALSE);
}

static bool has_step_in(const struct provcap_trace *trace,
			const struct provcap_graph *graph)
{
	for (guint i = 0; i < trace->steps->len; i++) {
		if (((struct provcap_step *)trace->steps->pdata[i])
			    ->node->graph == graph)
			return true;
	}
	return false;
}

/* Of a large fleet, only the hosts in the trace get a sentence of their own. */
void provcap_add_coverage_footnotes(const struct provcap_trace *trace,
				    GPtrArray *footnotes)
{
	guint others = 0;

	for (guint i = 0; i < trace->coverages->len; i++) {
		const struct provcap_coverage *coverage =
			trace->coverages->pdata[i];

		if (trace->coverages->len <= HOSTS_SHOWN ||
		    has_step_in(trace, coverage->graph))
			g_ptr_array_add(footnotes, describe_coverage(coverage));
		else
			others++;
	}
	if (others)
		g_ptr_array_add(
			footnotes,
			g_strdup_printf("Other hosts that were searched: %u.",
					others));
}

/* The bound of the load that the window begins in, or zero if that has none. */
static u64 repeat_seconds_at(const struct provcap_coverage *coverage, u64 time)
{
	u64 seconds = 0;

	for (guint i = 0; i < coverage->periods->len; i++) {
		const struct provcap_period *period = &g_array_index(
			coverage->periods, struct provcap_period, i);

		if (period->begin.time <= time)
			seconds = period->repeat_seconds;
	}
	return seconds;
}

/* If the trace has flows from before its window, say why. */
void provcap_add_window_footnote(const struct provcap_trace *trace,
				 GPtrArray *footnotes)
{
	for (guint i = 0; i < trace->edges->len; i++) {
		const struct provcap_graph_edge *edge = trace->edges->pdata[i];
		u64 seconds;

		if (!provcap_edge_predates(edge, &trace->query))
			continue;
		seconds = repeat_seconds_at(
			provcap_trace_coverage(trace, edge->to->graph),
			edge->time);
		g_ptr_array_add(
			footnotes,
			seconds ?
				g_strdup_printf(
					"Flows from up to %llu s before the window are shown, since their repeats in it would have no record.",
					seconds) :
				g_strdup(
					"Flows of running processes from before the window are shown, since their repeats in it would have no record."));
		return;
	}
}
