// SPDX-License-Identifier: GPL-2.0
/*
 * Tracks the last record of each flow that may still be going on, and notes those
 * records when the journal reaches the start of the window. They are noted by load
 * and sequence number, which stay valid if the journal grows or expires meanwhile.
 */
#include "earlier_flows.h"
#include "journal/journal.h"
#include "records/repeats.h"

/*
 * This bounds the memory, at about 40 MiB. Flows beyond it are not told apart: every
 * read and write of their stretch of the journal is taken, so that none is left out.
 */
#define FLOWS_MAX (1 << 18)
/*
 * A restatement clears the flow cache just before it writes its heartbeat, and a busy
 * flow can be recorded again between the two. This much time is allowed for that.
 */
#define RESTATING_TIME NSEC_PER_SEC

struct flow {
	struct flow_key {
		struct provcap_node object;
		u64 type;
	} key;
	u64 seq;
	u64 time;
};

struct process {
	struct provcap_node node;
	GHashTable *flows;
};

/* The reads and writes of one load, between two sequence numbers and from a time on. */
struct stretch {
	u64 load_id;
	u64 first;
	u64 last;
	u64 time;
};

struct provcap_earlier_flows {
	u64 since;
	GArray *stretches; /* sorted once the journal is read; they do not overlap */
};

struct search {
	struct provcap_earlier_flows *found;
	GHashTable *processes; /* by pid */
	guint flow_count; /* in those, and among the stretches */
	struct stretch untracked; /* its last is zero if there is none */
	u64 load_id;
	u64 repeat_time; /* zero if the load's heartbeats give no bound */
	u64 heartbeat; /* the time of the last, until a restatement has used it */
	u64 horizon; /* a record from before this time has no repeats in the window */
};

static guint hash_flow(const void *data)
{
	const struct flow_key *key = data;
	u64 mixed = key->object.number * 31 + key->object.volume * 17 +
		    key->object.generation * 7 + key->type;

	return g_int64_hash(&mixed);
}

static gboolean same_flow(const void *a, const void *b)
{
	return !memcmp(a, b, sizeof(struct flow_key));
}

static void free_process(void *data)
{
	struct process *process = data;

	g_hash_table_unref(process->flows);
	g_free(process);
}

static void end_process(struct search *search, u32 pid)
{
	const struct process *process =
		g_hash_table_lookup(search->processes, GUINT_TO_POINTER(pid));

	if (!process)
		return;
	search->flow_count -= g_hash_table_size(process->flows);
	g_hash_table_remove(search->processes, GUINT_TO_POINTER(pid));
}

static void end_all(struct search *search)
{
	g_hash_table_remove_all(search->processes);
	search->flow_count = search->found->stretches->len;
	search->untracked = (struct stretch){ 0 };
}

static gboolean flow_is_stale(void *flow, void *same, void *search)
{
	return ((struct flow *)flow)->time < ((struct search *)search)->horizon;
}

static gboolean drop_stale_flows(void *pid, void *data, void *context)
{
	struct search *search = context;
	struct process *process = data;

	search->flow_count -= g_hash_table_foreach_remove(
		process->flows, flow_is_stale, search);
	return !g_hash_table_size(process->flows);
}

/* Forget the flows that were last recorded more than @span before @time. */
static void set_horizon(struct search *search, u64 time, u64 span)
{
	u64 horizon = time - MIN(time, span);

	if (horizon == search->horizon)
		return;
	search->horizon = horizon;
	g_hash_table_foreach_remove(search->processes, drop_stale_flows,
				    search);
}

static struct flow_key key_of(const struct provcap_record *record)
{
	struct flow_key key = { .type = record->type };
	const struct provcap_field *field;

	provcap_for_each_field(field, record) {
		const struct provcap_field_info *info =
			provcap_field_info(field->id);

		if (info && info->value == PROVCAP_VALUE_NODE) {
			memcpy(&key.object, provcap_field_value(field),
			       sizeof(key.object));
			break;
		}
	}
	return key;
}

static struct process *process_of(struct search *search,
				  const struct provcap_record *record)
{
	struct provcap_node node = provcap_process_node(&record->process);
	void *pid = GUINT_TO_POINTER(record->process.pid);
	struct process *process = g_hash_table_lookup(search->processes, pid);

	if (process && !memcmp(&process->node, &node, sizeof(node)))
		return process;
	end_process(search, record->process.pid);
	process = g_new(struct process, 1);
	process->node = node;
	process->flows =
		g_hash_table_new_full(hash_flow, same_flow, g_free, NULL);
	g_hash_table_insert(search->processes, pid, process);
	return process;
}

static void add_flow(struct search *search, const struct provcap_record *record)
{
	struct flow flow = { key_of(record), record->seq, record->time };
	struct stretch *untracked = &search->untracked;

	if (search->flow_count >= FLOWS_MAX) {
		if (!untracked->last)
			untracked->first = record->seq;
		untracked->last = record->seq;
	} else if (g_hash_table_add(process_of(search, record)->flows,
				    g_memdup2(&flow, sizeof(flow)))) {
		search->flow_count++;
	}
}

/* The journal has reached the window, so the flows that are left may go on in it. */
static void take_flows(struct search *search)
{
	struct stretch untracked = search->untracked;
	GHashTableIter processes, flows;
	struct process *process;
	struct flow *flow;

	untracked.load_id = search->load_id;
	untracked.time = search->horizon;
	if (untracked.last)
		g_array_append_val(search->found->stretches, untracked);

	g_hash_table_iter_init(&processes, search->processes);
	while (g_hash_table_iter_next(&processes, NULL, (void **)&process)) {
		g_hash_table_iter_init(&flows, process->flows);
		while (g_hash_table_iter_next(&flows, (void **)&flow, NULL)) {
			struct stretch one = { search->load_id, flow->seq,
					       flow->seq, 0 };

			if (one.first < untracked.first ||
			    one.first > untracked.last)
				g_array_append_val(search->found->stretches,
						   one);
		}
	}
	end_all(search);
}

static void follow_heartbeat(struct search *search,
			     const struct provcap_record *record)
{
	u64 seconds =
		provcap_record_number(record, PROVCAP_FIELD_REPEAT_SECONDS);

	search->heartbeat = record->time;
	search->repeat_time = MIN(seconds, U32_MAX) * NSEC_PER_SEC;
	if (search->repeat_time)
		set_horizon(search, search->found->since, search->repeat_time);
}

static void follow(struct search *search, const struct provcap_entry *entry)
{
	const struct provcap_record *record = entry->record;

	if (search->load_id != entry->origin->load_id) {
		end_all(search);
		search->load_id = entry->origin->load_id;
		search->repeat_time = search->heartbeat = search->horizon = 0;
	}
	if (record->type == PROVCAP_EVENT_SENSOR_HEARTBEAT)
		follow_heartbeat(search, record);

	/* If the clock is set back, the journal reaches the window more than once. */
	if (record->time >= search->found->since) {
		take_flows(search);
	} else if (provcap_type_repeats(record->type)) {
		if (!search->repeat_time || record->time >= search->horizon)
			add_flow(search, record);
	} else if (record->type == PROVCAP_EVENT_PROCESS_EXEC ||
		   record->type == PROVCAP_EVENT_PROCESS_EXIT) {
		end_process(search, record->process.pid);
	} else if (record->type == PROVCAP_EVENT_PROCESS_PRESENT &&
		   search->heartbeat && !search->repeat_time) {
		set_horizon(search, search->heartbeat, RESTATING_TIME);
		search->heartbeat = 0;
	}
}

/* Stretches that overlap compare as equal, so a search finds the one around a record. */
static int compare_stretches(const void *first, const void *second)
{
	const struct stretch *a = first, *b = second;

	return COMPARE(a->load_id, b->load_id) ?:
		       (a->first > b->last) - (a->last < b->first);
}

static void ignore_warning(void *context, const char *message, bool damage)
{
}

struct provcap_earlier_flows *
provcap_earlier_flows_find(const char *folder, u64 since,
			   provcap_segment_choice *wanted, void *context)
{
	struct provcap_journal *journal =
		provcap_journal_open(folder, ignore_warning, NULL, NULL);
	g_autoptr(GHashTable) processes =
		g_hash_table_new_full(NULL, NULL, NULL, free_process);
	struct search search = { .found =
					 g_new(struct provcap_earlier_flows, 1),
				 .processes = processes };
	const struct provcap_entry *entry;

	if (journal)
		provcap_journal_choose(journal, wanted, context);
	search.found->since = since;
	search.found->stretches =
		g_array_new(FALSE, FALSE, sizeof(struct stretch));
	while (journal && (entry = provcap_journal_next(journal, NULL))) {
		/* The recorder dates its own records when it makes them, which is later. */
		if (provcap_entry_stream(entry) == entry->origin->load_id)
			follow(&search, entry);
	}
	provcap_journal_close(journal);
	g_array_sort(search.found->stretches, compare_stretches);
	return search.found;
}

void provcap_earlier_flows_free(struct provcap_earlier_flows *flows)
{
	if (flows)
		g_array_unref(flows->stretches);
	g_free(flows);
}

bool provcap_earlier_flows_has(const struct provcap_earlier_flows *flows,
			       const struct provcap_entry *entry)
{
	const struct provcap_record *record = entry->record;
	struct stretch key = { entry->origin->load_id, record->seq, record->seq,
			       0 };
	guint at;

	return record->time < flows->since &&
	       provcap_type_repeats(record->type) &&
	       g_array_binary_search(flows->stretches, &key, compare_stretches,
				     &at) &&
	       record->time >=
		       g_array_index(flows->stretches, struct stretch, at).time;
}
