// SPDX-License-Identifier: GPL-2.0
/* Turns the sensor's records about loss, policy and health into gaps. */
#include "gaps.h"
#include "store.h"

static void put_gap(struct provcap_graph *graph, enum provcap_gap_cause cause,
		    u64 begin, u64 end, u64 lost)
{
	struct provcap_gap gap = { cause, begin, end, lost };

	provcap_store_call(graph, put_gap, &gap);
}

/*
 * A record reports on a condition. With @held, it may have held at any time since the
 * last report. With @holds, it holds now, so a gap is open until the next report.
 */
static void report(struct provcap_gaps *gaps, struct provcap_graph *graph,
		   enum provcap_gap_cause cause, bool held, bool holds)
{
	struct provcap_condition *condition =
		cause == PROVCAP_GAP_POLICY ? &gaps->policy : &gaps->blindness;

	if (condition->holds || held)
		put_gap(graph, cause, condition->reported, graph->moment, 0);
	if (holds)
		put_gap(graph, cause, graph->moment, PROVCAP_NEVER, 0);
	condition->reported = graph->moment;
	condition->holds = holds;
}

static bool is_blind(const struct provcap_record *heartbeat)
{
	const struct provcap_field *missing =
		provcap_record_find(heartbeat, PROVCAP_FIELD_MISSING_SITES);

	return !provcap_record_number(heartbeat, PROVCAP_FIELD_SELF_TEST) ||
	       (missing && missing->size);
}

/*
 * Give every record to this, in order. Returns true if there is no more to be done with
 * the record, because it is only about the sensor or is of an unknown type.
 */
bool provcap_gaps_follow(struct provcap_gaps *gaps, struct provcap_graph *graph,
			 const struct provcap_entry *entry)
{
	const struct provcap_record *record = entry->record;
	bool started = graph->node_count;
	u64 now = graph->moment;

	/* Nothing was recorded between two loads of the module. */
	if (started && gaps->load_id != entry->origin->load_id) {
		report(gaps, graph, PROVCAP_GAP_POLICY, false, false);
		report(gaps, graph, PROVCAP_GAP_BLINDNESS, false, false);
		put_gap(graph, PROVCAP_GAP_UNRECORDED, now, now, 0);
	}
	gaps->load_id = entry->origin->load_id;

	switch (record->type) {
	case PROVCAP_EVENT_SENSOR_LOST:
		/* A loss before the first event is part of the time before recording. */
		if (started)
			put_gap(graph, PROVCAP_GAP_LOSS, now, now,
				provcap_record_number(record,
						      PROVCAP_FIELD_COUNT));
		return true;
	case PROVCAP_EVENT_SENSOR_POLICY:
		report(gaps, graph, PROVCAP_GAP_POLICY,
		       provcap_record_number(record, PROVCAP_FIELD_POLICY_HID),
		       provcap_record_number(record,
					     PROVCAP_FIELD_POLICY_HIDES));
		return true;
	case PROVCAP_EVENT_SENSOR_HEARTBEAT:
		report(gaps, graph, PROVCAP_GAP_BLINDNESS, is_blind(record),
		       is_blind(record));
		return true;
	}
	/* An event that is newer than this program may have been a flow. */
	if (!provcap_event_info(record->type))
		put_gap(graph, PROVCAP_GAP_LOSS, now, now, 1);
	return !provcap_event_info(record->type);
}

/* The graph's current moment stands for a part of the journal that cannot be read. */
void provcap_gaps_add_damage(struct provcap_graph *graph)
{
	put_gap(graph, PROVCAP_GAP_UNRECORDED, graph->moment, graph->moment, 0);
}
