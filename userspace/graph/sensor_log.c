// SPDX-License-Identifier: GPL-2.0
/*
 * Turns the records about loss, policy and health into entries of the table SENSOR_LOG.
 *
 * Any segment may come to be the oldest. So for each, the table PROLOGUES has the entries with
 * which the log must then begin, in place of those that have expired.
 */
#include "sensor_log.h"
#include "store.h"

static struct provcap_instant now_of(const struct provcap_graph *graph)
{
	return (struct provcap_instant){ graph->moment, graph->time };
}

/* Most entries end with hundreds of zeros, which are left out. */
static void put_entry(struct provcap_graph *graph, enum provcap_table table,
		      const struct provcap_sensor_entry *entry)
{
	size_t size = sizeof(*entry);

	while (size && !memcmp((const u8 *)entry + size - 1, "", 1))
		size--;
	provcap_store_append(graph, table, provcap_bytes_at(entry, size));
}

static void append(struct provcap_graph *graph,
		   struct provcap_sensor_entry *entry)
{
	entry->at = now_of(graph);
	put_entry(graph, PROVCAP_TABLE_SENSOR_LOG, entry);
}

/* Log a @change that no record tells of, since it was found in the journal's files. */
void provcap_sensor_log(const struct provcap_sensor_state *state,
			struct provcap_graph *graph,
			enum provcap_sensor_change change)
{
	append(graph, &(struct provcap_sensor_entry){
			      .change = change, .since = state->previous });
}

static void log_change(struct provcap_graph *graph,
		       enum provcap_sensor_change change,
		       struct provcap_instant since, u64 seq, u64 value)
{
	append(graph, &(struct provcap_sensor_entry){ .change = change,
						      .since = since,
						      .from_seq = seq,
						      .value = value });
}

static u64 boot_of(const struct provcap_entry *entry)
{
	u64 boot;

	memcpy(&boot, entry->origin->boot_id, sizeof(boot));
	return boot;
}

static void begin_load(struct provcap_sensor_state *state,
		       struct provcap_graph *graph,
		       const struct provcap_entry *entry)
{
	struct provcap_instant now = now_of(graph);

	log_change(graph, PROVCAP_LOAD_BEGAN, state->previous,
		   entry->record->seq, boot_of(entry));
	*state = (struct provcap_sensor_state){
		.load_id = entry->origin->load_id,
		.reader_id = entry->origin->reader_id,
		.load = now,
		.heartbeats = { now, now },
		.policy_known = now,
	};
}

static bool has_text(const struct provcap_record *record, u16 id,
		     const char *text)
{
	g_autofree char *value = provcap_record_dup_text(record, id);

	return !g_strcmp0(value, text);
}

static void follow_loss(const struct provcap_sensor_state *state,
			struct provcap_graph *graph,
			const struct provcap_entry *entry)
{
	const struct provcap_record *record = entry->record;
	/* A recorder that has just started cannot tell a drop from an overwrite. */
	bool dropped = has_text(record, PROVCAP_FIELD_CAUSE, "dropped") &&
		       entry->origin->reader_id == state->reader_id;
	struct provcap_sensor_entry loss = {
		.change = dropped ? PROVCAP_RECORDS_DROPPED :
				    PROVCAP_RECORDS_MISSING,
		.since = state->previous,
		.from_seq = record->seq,
		.to_seq = provcap_record_next_seq(record),
	};

	/* What is missing before a load's first record is from before its recording. */
	if (state->load.moment != graph->moment)
		append(graph, &loss);
}

static void follow_report(const struct provcap_sensor_state *state,
			  struct provcap_graph *graph,
			  const struct provcap_record *record)
{
	struct provcap_sensor_entry report = {
		.change = has_text(record, PROVCAP_FIELD_CAUSE, "policy") ?
				  PROVCAP_HIDING_REPORTED :
				  PROVCAP_DROPS_REPORTED,
		.since = state->heartbeats[0],
		.from_seq =
			provcap_record_number(record, PROVCAP_FIELD_FROM_SEQ),
		.to_seq = provcap_record_number(record, PROVCAP_FIELD_TO_SEQ),
	};

	provcap_scope_parse(&report.scope, record);
	append(graph, &report);
}

/* If the earlier policy hid flows and no record has said so, that record was missed. */
static void follow_policy(struct provcap_sensor_state *state,
			  struct provcap_graph *graph,
			  const struct provcap_record *record)
{
	bool hid = provcap_record_number(record, PROVCAP_FIELD_POLICY_HID);
	bool hides = provcap_record_number(record, PROVCAP_FIELD_POLICY_HIDES);

	if (!state->hiding && (hid || hides))
		log_change(graph, PROVCAP_HIDING_BEGAN,
			   hid ? state->policy_known : now_of(graph),
			   record->seq, 0);
	if (!hides && (hid || state->hiding))
		log_change(graph, PROVCAP_HIDING_ENDED, now_of(graph),
			   record->seq, 0);
	state->hiding = hides;
	state->policy_known = now_of(graph);
}

static void follow_blindness(struct provcap_sensor_state *state,
			     struct provcap_graph *graph,
			     const struct provcap_record *heartbeat)
{
	const struct provcap_field *missing =
		provcap_record_find(heartbeat, PROVCAP_FIELD_MISSING_SITES);
	bool blind =
		!provcap_record_number(heartbeat, PROVCAP_FIELD_SELF_TEST) ||
		(missing && missing->size);

	if (blind != state->blind)
		log_change(graph,
			   blind ? PROVCAP_BLINDNESS_BEGAN :
				   PROVCAP_BLINDNESS_ENDED,
			   state->heartbeats[0], heartbeat->seq, 0);
	state->blind = blind;
}

/*
 * A heartbeat says when a restatement has finished. Release 1's do not, and there a run of
 * process.present records is taken to be over when a whole period has passed without one.
 */
static void follow_restatement(struct provcap_sensor_state *state,
			       struct provcap_graph *graph,
			       const struct provcap_record *heartbeat)
{
	u64 from = provcap_record_number(heartbeat, PROVCAP_FIELD_RESTATED_SEQ);

	if (!state->repeat_seconds && !state->restating)
		from = state->restating_from;
	if (from) {
		log_change(graph, PROVCAP_RESTATED, now_of(graph), from, 0);
		state->restating_from = 0;
		state->policy_known = now_of(graph);
	}
	state->restating = false;
}

static void follow_heartbeat(struct provcap_sensor_state *state,
			     struct provcap_graph *graph,
			     const struct provcap_record *record)
{
	u64 seconds =
		provcap_record_number(record, PROVCAP_FIELD_REPEAT_SECONDS);
	u64 late = provcap_record_number(record, PROVCAP_FIELD_DROPPED) -
		   (u64)provcap_record_number(record,
					      PROVCAP_FIELD_DROPPED_BY_RING);

	if (seconds != state->repeat_seconds)
		log_change(graph, PROVCAP_REPEATS_BOUNDED, now_of(graph),
			   record->seq, seconds);
	state->repeat_seconds = seconds;
	/*
	 * The module learns of a missed return probe only when it looks, which it last did
	 * just before the previous heartbeat.
	 */
	if (late != state->late_drops)
		log_change(graph, PROVCAP_DROPS_WERE_LATE, state->heartbeats[1],
			   record->seq, state->heartbeats[0].moment);
	state->late_drops = late;
	follow_blindness(state, graph, record);
	follow_restatement(state, graph, record);
	state->heartbeats[1] = state->heartbeats[0];
	state->heartbeats[0] = now_of(graph);
}

static bool follow_record(struct provcap_sensor_state *state,
			  struct provcap_graph *graph,
			  const struct provcap_entry *entry)
{
	const struct provcap_record *record = entry->record;

	switch (record->type) {
	case PROVCAP_EVENT_SENSOR_LOST:
		follow_loss(state, graph, entry);
		return true;
	case PROVCAP_EVENT_SENSOR_MISSED:
		follow_report(state, graph, record);
		return true;
	case PROVCAP_EVENT_SENSOR_POLICY:
		follow_policy(state, graph, record);
		return true;
	case PROVCAP_EVENT_SENSOR_HEARTBEAT:
		follow_heartbeat(state, graph, record);
		return true;
	case PROVCAP_EVENT_SENSOR_BURST_END:
		return true;
	case PROVCAP_EVENT_PROCESS_PRESENT:
		state->restating_from = state->restating_from ?: record->seq;
		state->restating = true;
		return false;
	}
	if (provcap_event_info(record->type))
		return false;
	/* An event that is newer than this program may have been a flow. */
	append(graph, &(struct provcap_sensor_entry){
			      .change = PROVCAP_RECORDS_MISSING,
			      .since = now_of(graph),
			      .from_seq = record->seq,
			      .to_seq = record->seq + 1 });
	return true;
}

/*
 * Give every record to this, in order. Returns true if there is no more to be done with
 * the record, because it is only about the sensor or is of an unknown type.
 */
bool provcap_sensor_follow(struct provcap_sensor_state *state,
			   struct provcap_graph *graph,
			   const struct provcap_entry *entry)
{
	bool done;

	if (!state->load.moment || state->load_id != entry->origin->load_id)
		begin_load(state, graph, entry);
	done = follow_record(state, graph, entry);
	state->reader_id = entry->origin->reader_id;
	state->previous = now_of(graph);
	return done;
}

/* Call this before anything of a segment is added, whose first record is @first. */
void provcap_sensor_begin_segment(const struct provcap_sensor_state *state,
				  struct provcap_graph *graph,
				  const struct provcap_entry *first)
{
	const struct provcap_instant next = { graph->moment + 1,
					      first->record->time };
	bool goes_on = state->load.moment &&
		       state->load_id == first->origin->load_id;
	const struct {
		bool holds;
		enum provcap_sensor_change change;
		u64 value;
	} facts[] = {
		{ true, PROVCAP_LOAD_BEGAN, boot_of(first) },
		{ true, PROVCAP_REPEATS_BOUNDED, state->repeat_seconds },
		{ state->hiding, PROVCAP_HIDING_BEGAN, 0 },
		{ state->blind, PROVCAP_BLINDNESS_BEGAN, 0 },
	};

	put_entry(graph, PROVCAP_TABLE_PROLOGUES,
		  &(struct provcap_sensor_entry){
			  .change = PROVCAP_HISTORY_EXPIRED });
	for (size_t i = 0; goes_on && i < G_N_ELEMENTS(facts); i++) {
		if (facts[i].holds)
			put_entry(graph, PROVCAP_TABLE_PROLOGUES,
				  &(struct provcap_sensor_entry){
					  .change = facts[i].change,
					  .at = next,
					  .since = next,
					  .from_seq = first->record->seq,
					  .value = facts[i].value });
	}
}

struct log_reader {
	provcap_sensor_visitor *visit;
	void *context;
};

static bool read_entry(void *context, struct provcap_bytes key,
		       struct provcap_bytes value)
{
	const struct log_reader *reader = context;
	struct provcap_sensor_entry entry = { 0 };

	memcpy(&entry, value.data, MIN(value.size, sizeof(entry)));
	reader->visit(reader->context, &entry);
	return true;
}

/* Call @visit for each entry, in the order in which they were logged. */
void provcap_sensor_log_read(struct provcap_graph *graph,
			     provcap_sensor_visitor *visit, void *context)
{
	struct provcap_scan scan = { .table = PROVCAP_TABLE_PROLOGUES,
				     .visit = read_entry,
				     .context = &(struct log_reader){
					     visit, context } };
	u8 moment[PROVCAP_MOMENT_SIZE];

	provcap_pack_fixed(moment, graph->first_moment - 1, sizeof(moment));
	scan.prefix = provcap_bytes_of(moment);
	if (graph->first_moment > 1)
		provcap_store_scan(graph, scan);
	scan.table = PROVCAP_TABLE_SENSOR_LOG;
	scan.prefix = PROVCAP_NO_BYTES;
	provcap_store_scan(graph, scan);
}
