// SPDX-License-Identifier: GPL-2.0
/* Reads a graph's sensor log, and puts its entries together into periods and gaps. */
#include "coverage.h"
#include "graph/sensor_log.h"
#include "records/repeats.h"

/* A condition that holds for some time, such as a policy that hides flows. */
struct condition {
	bool holds;
	bool ended; /* and its report has yet to come */

	struct provcap_gap
		rest; /* the part of it that is not among the gaps yet */
};

struct reader {
	struct provcap_coverage *coverage;
	struct provcap_period
		*period; /* the current one, or NULL before the first */
	/* The gaps before this are finished: no later entry can change them. */
	guint unfinished;
	struct condition hiding;
	struct condition blindness;
	/* The next report on the hiding goes on from here. */
	struct provcap_instant hiding_reported;
	u64 last_report; /* the moment of the last report on the hiding */
};

static struct provcap_gap *gap_at(const struct reader *reader, guint index)
{
	return &g_array_index(reader->coverage->gaps, struct provcap_gap,
			      index);
}

static struct provcap_gap unknown_gap(const struct reader *reader,
				      enum provcap_gap_cause cause,
				      const struct provcap_sensor_entry *entry)
{
	struct provcap_gap gap = {
		.cause = cause,
		.begin = { entry->at.moment, entry->since.time },
		.end = entry->at,
		.boot = reader->period ? reader->period->boot : 0,
		.from_seq = entry->from_seq,
		.to_seq = MAX(entry->from_seq, entry->to_seq),
	};

	provcap_scope_set_unknown(&gap.scope);
	return gap;
}

static void add_gap(struct reader *reader, const struct provcap_gap *gap)
{
	g_array_append_vals(reader->coverage->gaps, gap, 1);
}

static void add_loss(struct reader *reader,
		     const struct provcap_sensor_entry *entry)
{
	struct provcap_gap gap = unknown_gap(reader, PROVCAP_GAP_LOSS, entry);

	gap.lost = entry->to_seq - entry->from_seq;
	gap.unreported = entry->change == PROVCAP_RECORDS_DROPPED;
	if (gap.unreported)
		gap.scope = (struct provcap_scope){ 0 };
	add_gap(reader, &gap);
}

/* A loss stays unknown unless the reports cover all its numbers with none left out. */
static void explain_losses(struct reader *reader,
			   const struct provcap_sensor_entry *report)
{
	for (guint i = reader->unfinished; i < reader->coverage->gaps->len;
	     i++) {
		struct provcap_gap *gap = gap_at(reader, i);

		if (!gap->unreported || gap->from_seq >= report->to_seq)
			continue;
		if (gap->from_seq < report->from_seq)
			provcap_scope_set_unknown(&gap->scope);
		provcap_scope_merge(&gap->scope, &report->scope);
		gap->from_seq = report->to_seq;
		gap->unreported = gap->from_seq < gap->to_seq;
	}
}

static void backdate_losses(struct reader *reader,
			    const struct provcap_sensor_entry *entry)
{
	for (guint i = reader->coverage->gaps->len;
	     i-- && gap_at(reader, i)->end.moment > entry->value;) {
		if (gap_at(reader, i)->cause != PROVCAP_GAP_LOSS)
			continue;
		gap_at(reader, i)->begin = entry->since;
		gap_at(reader, i)->unseen = true;
	}
}

/* No report has come for the rest of @condition, so it may have hidden anything. */
static void close_condition(struct reader *reader, struct condition *condition,
			    struct provcap_instant end, u64 seq)
{
	if (condition->holds) {
		condition->rest.end = end;
		condition->rest.to_seq = seq;
	}
	if (condition->holds || condition->ended)
		add_gap(reader, &condition->rest);
	condition->holds = condition->ended = false;
}

static void open_condition(struct reader *reader, struct condition *condition,
			   enum provcap_gap_cause cause,
			   const struct provcap_sensor_entry *entry)
{
	close_condition(reader, condition, entry->at, entry->from_seq);
	condition->holds = true;
	condition->rest = unknown_gap(reader, cause, entry);
	condition->rest.begin = entry->since;
	condition->rest.unseen = true;
	/* It began unannounced, at a sequence number that is not known. */
	if (entry->since.moment != entry->at.moment)
		condition->rest.from_seq = 0;
}

static void end_hiding(struct reader *reader,
		       const struct provcap_sensor_entry *entry)
{
	struct condition *hiding = &reader->hiding;

	hiding->rest.end = entry->at;
	hiding->rest.to_seq = entry->from_seq;
	hiding->ended = hiding->holds;
	hiding->holds = false;
}

static void explain_hiding(struct reader *reader,
			   const struct provcap_sensor_entry *report)
{
	struct condition *hiding = &reader->hiding;
	struct provcap_gap gap = hiding->rest;

	if (!hiding->holds && !hiding->ended) {
		/* The record of the policy was lost, so only the report tells of it. */
		gap = unknown_gap(reader, PROVCAP_GAP_POLICY, report);
		gap.begin = reader->hiding_reported;
	} else if (hiding->holds || report->to_seq <= gap.to_seq) {
		gap.end = report->at;
		gap.to_seq = report->to_seq;
		hiding->rest.begin = report->since;
		hiding->rest.from_seq = report->to_seq;
	} else {
		hiding->ended = false;
	}
	reader->hiding_reported = report->since;
	if (report->from_seq <= gap.from_seq)
		gap.scope = report->scope;
	gap.unseen = provcap_scope_any_of_kinds(&gap.scope, PROVCAP_SINK);
	if (provcap_scope_has_edges(&gap.scope))
		add_gap(reader, &gap);
	reader->last_report = report->at.moment;
}

/*
 * At @instant, all lasting flows have been recorded anew, starting from number @seq. So a
 * gap that ended before that number lasts no longer. finish_gap() later takes the bound
 * away from each gap that cannot have opened a lasting flow at all.
 */
static void bound_gaps(struct reader *reader, struct provcap_instant instant,
		       u64 seq)
{
	GArray *gaps = reader->coverage->gaps;
	struct provcap_gap *ended = &reader->hiding.rest;

	for (guint i = reader->unfinished; i < gaps->len; i++) {
		struct provcap_gap *gap = gap_at(reader, i);

		if (!gap->lasts_until.moment && gap->to_seq <= seq)
			gap->lasts_until = instant;
	}
	if (reader->hiding.ended && !ended->lasts_until.moment &&
	    ended->to_seq <= seq)
		ended->lasts_until = instant;
	while (reader->unfinished < gaps->len &&
	       gap_at(reader, reader->unfinished)->lasts_until.moment &&
	       !gap_at(reader, reader->unfinished)->unreported)
		reader->unfinished++;
}

static void end_period(struct reader *reader, struct provcap_instant end)
{
	if (reader->last_report == end.moment)
		reader->hiding.holds = false;
	close_condition(reader, &reader->hiding, end, U64_MAX);
	close_condition(reader, &reader->blindness, end, U64_MAX);
	bound_gaps(reader, end, U64_MAX);
	reader->unfinished = reader->coverage->gaps->len;
	if (reader->period)
		reader->period->end = end;
}

static void begin_period(struct reader *reader,
			 const struct provcap_sensor_entry *entry)
{
	struct provcap_period period = { .begin = entry->at,
					 .boot = entry->value };
	GArray *periods = reader->coverage->periods;

	if (reader->period) {
		struct provcap_gap gap =
			unknown_gap(reader, PROVCAP_GAP_DOWNTIME, entry);

		/* What cannot be read between two loads may have been from either. */
		for (guint i = reader->coverage->gaps->len;
		     i-- &&
		     gap_at(reader, i)->end.moment > entry->since.moment;) {
			gap_at(reader, i)->boot = 0;
			gap_at(reader, i)->end = entry->at;
		}
		end_period(reader, entry->since);
		/* Nothing that was open before a reboot is open after it. */
		if (gap.boot != period.boot)
			gap.lasts_until = entry->at;
		add_gap(reader, &gap);
	}
	reader->hiding_reported = entry->at;
	g_array_append_val(periods, period);
	reader->period = &g_array_index(periods, struct provcap_period,
					periods->len - 1);
}

/* This comes before the first record, and ends there. See finish_gap(). */
static void add_expiry(struct reader *reader,
		       const struct provcap_sensor_entry *entry)
{
	struct provcap_gap gap =
		unknown_gap(reader, PROVCAP_GAP_RETENTION, entry);

	gap.begin = (struct provcap_instant){ 0, 0 };
	add_gap(reader, &gap);
}

static void add_damage(struct reader *reader,
		       const struct provcap_sensor_entry *entry)
{
	struct provcap_gap gap = unknown_gap(reader, PROVCAP_GAP_DAMAGE, entry);

	/* The damage has no time of its own, so only a restatement gives it an end. */
	gap.end.time = 0;
	add_gap(reader, &gap);
}

static void read_entry(void *context, const struct provcap_sensor_entry *entry)
{
	struct reader *reader = context;

	switch (entry->change) {
	case PROVCAP_LOAD_BEGAN:
		begin_period(reader, entry);
		break;
	case PROVCAP_HISTORY_EXPIRED:
		add_expiry(reader, entry);
		break;
	case PROVCAP_RECORDS_DROPPED:
	case PROVCAP_RECORDS_MISSING:
		add_loss(reader, entry);
		break;
	case PROVCAP_JOURNAL_DAMAGED:
		add_damage(reader, entry);
		break;
	case PROVCAP_DROPS_WERE_LATE:
		backdate_losses(reader, entry);
		break;
	case PROVCAP_DROPS_REPORTED:
		explain_losses(reader, entry);
		break;
	case PROVCAP_HIDING_REPORTED:
		explain_hiding(reader, entry);
		break;
	case PROVCAP_HIDING_BEGAN:
		open_condition(reader, &reader->hiding, PROVCAP_GAP_POLICY,
			       entry);
		break;
	case PROVCAP_HIDING_ENDED:
		end_hiding(reader, entry);
		break;
	case PROVCAP_BLINDNESS_BEGAN:
		open_condition(reader, &reader->blindness,
			       PROVCAP_GAP_BLINDNESS, entry);
		break;
	case PROVCAP_BLINDNESS_ENDED:
		close_condition(reader, &reader->blindness, entry->at,
				entry->from_seq);
		break;
	case PROVCAP_RESTATED:
		bound_gaps(reader, entry->at, entry->from_seq);
		g_array_append_val(reader->coverage->restatements, entry->at);
		break;
	case PROVCAP_REPEATS_BOUNDED:
		if (reader->period)
			reader->period->repeat_seconds = entry->value;
		break;
	}
}

static void finish_gap(struct provcap_gap *gap, const GArray *periods)
{
	const struct provcap_period *first =
		&g_array_index(periods, struct provcap_period, 0);

	if (gap->unreported)
		provcap_scope_set_unknown(&gap->scope);
	if (gap->end.moment < first->begin.moment) {
		gap->end = first->begin;
		gap->boot = first->boot;
	}
	gap->end.time = gap->end.time ?: gap->lasts_until.time;
	if (!provcap_scope_lasts(&gap->scope) ||
	    gap->lasts_until.moment <= gap->end.moment)
		gap->lasts_until = (struct provcap_instant){ 0, 0 };
}

static void add_silence(struct reader *reader)
{
	const struct provcap_graph *graph = reader->coverage->graph;
	struct provcap_gap gap = {
		.cause = PROVCAP_GAP_SILENCE,
		.begin = { graph->moment + 1, graph->time },
		.end = { graph->moment + 1, graph->silent_until },
	};

	provcap_scope_set_unknown(&gap.scope);
	add_gap(reader, &gap);
}

struct provcap_coverage *provcap_coverage_new(struct provcap_graph *graph)
{
	struct provcap_coverage *coverage = g_new(struct provcap_coverage, 1);
	struct reader reader = { .coverage = coverage };

	*coverage = (struct provcap_coverage){
		graph,
		g_array_new(FALSE, FALSE, sizeof(struct provcap_period)),
		g_array_new(FALSE, FALSE, sizeof(struct provcap_gap)),
		g_array_new(FALSE, FALSE, sizeof(struct provcap_instant)),
	};
	provcap_sensor_log_read(graph, read_entry, &reader);
	end_period(&reader,
		   (struct provcap_instant){ graph->moment, graph->time });
	for (guint i = 0; reader.period && i < coverage->gaps->len; i++)
		finish_gap(gap_at(&reader, i), coverage->periods);
	if (graph->silent_until)
		add_silence(&reader);
	return coverage;
}

void provcap_coverage_free(void *data)
{
	struct provcap_coverage *coverage = data;

	g_array_unref(coverage->periods);
	g_array_unref(coverage->gaps);
	g_array_unref(coverage->restatements);
	g_free(coverage);
}

/* How many of the @array's elements, which each start with an instant, are at or before @moment. */
static guint count_until(GArray *array, u64 moment)
{
	size_t size = g_array_get_element_size(array);
	guint low = 0, high = array->len;

	while (low < high) {
		guint middle = low + (high - low) / 2;
		const struct provcap_instant *instant =
			(void *)(array->data + middle * size);

		if (instant->moment <= moment)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* The latest time at which data can have moved along @edge. See records/repeats.h. */
u64 provcap_coverage_repeats_until(const struct provcap_coverage *coverage,
				   const struct provcap_graph_edge *edge)
{
	guint periods = count_until(coverage->periods, edge->begin);
	const struct provcap_graph_node *process;
	const struct provcap_period *period;
	guint restated;
	u64 until;

	if (!provcap_type_repeats(edge->type) || !periods)
		return MAX(edge->time, edge->end_time);
	period = &g_array_index(coverage->periods, struct provcap_period,
				periods - 1);
	process = provcap_event_info(edge->type)->edge == PROVCAP_EDGE_IN ?
			  edge->to :
			  edge->from;
	until = period->end.time;
	if (process->ended != PROVCAP_NEVER)
		until = MIN(until, process->ended_time);

	/*
	 * The cache is cleared when a restatement begins, and the log has only its end. So
	 * the next one may have begun before the edge, and the one after it is the bound.
	 */
	restated = count_until(coverage->restatements, edge->begin) + 1;
	if (period->repeat_seconds)
		until = MIN(until,
			    edge->time + period->repeat_seconds * NSEC_PER_SEC);
	else if (restated < coverage->restatements->len)
		until = MIN(until,
			    g_array_index(coverage->restatements,
					  struct provcap_instant, restated)
				    .time);
	return MAX(until, edge->end_time);
}

/* No edge that ended before the time that this returns can have been repeated at @since. */
u64 provcap_coverage_reaches_back(const struct provcap_coverage *coverage,
				  u64 since)
{
	u64 earliest = since;

	for (guint i = 0; i < coverage->periods->len; i++) {
		const struct provcap_period *period = &g_array_index(
			coverage->periods, struct provcap_period, i);
		u64 bound = period->repeat_seconds ?
				    period->repeat_seconds * NSEC_PER_SEC :
				    U64_MAX;

		if (period->end.time >= since)
			earliest = MIN(earliest, since - MIN(since, bound));
	}
	return earliest;
}
