// SPDX-License-Identifier: GPL-2.0
#include "gaps.h"

static void add(struct provcap_gaps *gaps, enum provcap_gap_cause cause,
		u64 begin, u64 lost)
{
	provcap_db_run(gaps->graph->db, "INSERT INTO gap VALUES(?, ?, ?, ?)",
		       "illl", cause, begin, gaps->graph->moment, lost);
}

/* @held: the record says that the state may have held since the last report. */
static void report(struct provcap_gaps *gaps, enum provcap_gap_cause cause,
		   bool held, bool holds)
{
	struct provcap_spell *spell =
		cause == PROVCAP_GAP_POLICY ? &gaps->policy : &gaps->blindness;

	if (spell->holds || held)
		add(gaps, cause, spell->reported, 0);
	*spell = (struct provcap_spell){ gaps->graph->moment, holds };
}

/* What still holds ends with the journal, or with the load. */
void provcap_gaps_finish(struct provcap_gaps *gaps)
{
	report(gaps, PROVCAP_GAP_POLICY, false, false);
	report(gaps, PROVCAP_GAP_BLINDNESS, false, false);
}

static bool is_blind(const struct provcap_record *heartbeat)
{
	const struct provcap_field *missing =
		provcap_record_find(heartbeat, PROVCAP_FIELD_MISSING_SITES);

	return !provcap_record_number(heartbeat, PROVCAP_FIELD_SELF_TEST) ||
	       (missing && missing->size);
}

/* Returns whether the record is only about the sensor, or cannot be understood. */
bool provcap_gaps_follow(struct provcap_gaps *gaps,
			 const struct provcap_entry *entry)
{
	const struct provcap_record *record = entry->record;
	bool started = gaps->graph->vertex_count;
	u64 now = gaps->graph->moment;

	/* Between two loads of the module, nothing was watching. */
	if (started && gaps->load_id != entry->origin->load_id) {
		provcap_gaps_finish(gaps);
		add(gaps, PROVCAP_GAP_UNRECORDED, now, 0);
	}
	gaps->load_id = entry->origin->load_id;

	switch (record->type) {
	case PROVCAP_EVENT_SENSOR_LOST:
		/* What is missing before the first event is history. */
		if (started)
			add(gaps, PROVCAP_GAP_LOSS, now,
			    provcap_record_number(record, PROVCAP_FIELD_COUNT));
		return true;
	case PROVCAP_EVENT_SENSOR_POLICY:
		report(gaps, PROVCAP_GAP_POLICY,
		       provcap_record_number(record, PROVCAP_FIELD_POLICY_HID),
		       provcap_record_number(record,
					     PROVCAP_FIELD_POLICY_HIDES));
		return true;
	case PROVCAP_EVENT_SENSOR_HEARTBEAT:
		report(gaps, PROVCAP_GAP_BLINDNESS, is_blind(record),
		       is_blind(record));
		return true;
	}
	/* An event that is newer than this program may have been a flow. */
	if (!provcap_event_info(record->type))
		add(gaps, PROVCAP_GAP_LOSS, now, 1);
	return !provcap_event_info(record->type);
}

void provcap_gaps_add_damage(struct provcap_gaps *gaps)
{
	add(gaps, PROVCAP_GAP_UNRECORDED, gaps->graph->moment, 0);
}
