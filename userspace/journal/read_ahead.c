// SPDX-License-Identifier: GPL-2.0
/* Passes a few loads of records back and forth between the two threads, through two queues. */
#include "read_ahead.h"

#define LOADS 4
#define LOAD_SIZE (256 << 10)

/* What comes before each record in a load. */
struct label {
	struct provcap_journal_position position;
};

/* The warnings that came after the load before it, and then records of one segment. */
struct load {
	GPtrArray *messages;
	GArray *damages; /* a bool for each message */
	struct provcap_origin origin;
	double progress;
	bool is_last;
	size_t size;
	u64 bytes[(LOAD_SIZE + sizeof(struct label) + PROVCAP_RECORD_MAX) /
		  sizeof(u64)];
};

struct provcap_read_ahead {
	struct provcap_journal *journal;
	struct provcap_journal_listener listener; /* the caller's */
	GThread *thread;
	GAsyncQueue *empty, *full;
	int stopping;
	struct load loads[LOADS];

	/* The thread has these until it has sent the last load. */
	struct load *filling;
	GError *failure;

	/* The caller has these. */
	struct load *reading;
	size_t offset;
	const struct label *label;
	struct provcap_entry entry;
};

static void send_load(struct provcap_read_ahead *reader)
{
	reader->filling->progress = provcap_journal_progress(reader->journal);
	g_async_queue_push(reader->full, reader->filling);
	reader->filling = g_async_queue_pop(reader->empty);
}

static void keep_warning(void *context, const char *message, bool damage)
{
	struct provcap_read_ahead *reader = context;

	if (reader->filling->size)
		send_load(reader);
	g_ptr_array_add(reader->filling->messages, g_strdup(message));
	g_array_append_val(reader->filling->damages, damage);
}

static void keep_record(struct provcap_read_ahead *reader,
			const struct provcap_entry *entry, bool starts_segment)
{
	struct load *load = reader->filling;
	struct label *label;

	if (load->size >= LOAD_SIZE || (load->size && starts_segment)) {
		send_load(reader);
		load = reader->filling;
	}
	if (!load->size)
		load->origin = *entry->origin;
	label = (void *)load->bytes + load->size;
	label->position = *provcap_journal_tell(reader->journal);
	memcpy(label + 1, entry->record, entry->record->size);
	load->size += sizeof(*label) + entry->record->size;
}

static void *read_journal(void *context)
{
	struct provcap_read_ahead *reader = context;
	const struct provcap_journal_position *position =
		provcap_journal_tell(reader->journal);
	const struct provcap_entry *entry;
	u64 segment = 0;

	reader->filling = g_async_queue_pop(reader->empty);
	while (!g_atomic_int_get(&reader->stopping) &&
	       (entry = provcap_journal_next(reader->journal,
					     &reader->failure))) {
		keep_record(reader, entry, position->segment != segment);
		segment = position->segment;
	}
	reader->filling->is_last = true;
	g_async_queue_push(reader->full, reader->filling);
	return NULL;
}

struct provcap_read_ahead *
provcap_read_ahead_start(struct provcap_journal *journal)
{
	struct provcap_read_ahead *reader =
		g_new0(struct provcap_read_ahead, 1);

	reader->journal = journal;
	reader->listener = provcap_journal_listen(
		journal,
		(struct provcap_journal_listener){ keep_warning, reader });
	reader->empty = g_async_queue_new();
	reader->full = g_async_queue_new();
	for (int i = 0; i < LOADS; i++) {
		reader->loads[i].messages =
			g_ptr_array_new_with_free_func(g_free);
		reader->loads[i].damages =
			g_array_new(FALSE, FALSE, sizeof(bool));
		g_async_queue_push(reader->empty, &reader->loads[i]);
	}
	reader->thread = g_thread_new("journal", read_journal, reader);
	return reader;
}

/* Returns false if the last load has been taken already. */
static bool take_load(struct provcap_read_ahead *reader)
{
	struct load *load = reader->reading;

	if (load && load->is_last)
		return false;
	if (load) {
		load->size = 0;
		g_ptr_array_set_size(load->messages, 0);
		g_array_set_size(load->damages, 0);
		g_async_queue_push(reader->empty, load);
	}
	reader->reading = g_async_queue_pop(reader->full);
	reader->offset = 0;
	return true;
}

void provcap_read_ahead_stop(struct provcap_read_ahead *reader)
{
	g_atomic_int_set(&reader->stopping, true);
	while (take_load(reader))
		;
	g_thread_join(reader->thread);
	provcap_journal_listen(reader->journal, reader->listener);
	for (int i = 0; i < LOADS; i++) {
		g_ptr_array_unref(reader->loads[i].messages);
		g_array_unref(reader->loads[i].damages);
	}
	g_async_queue_unref(reader->empty);
	g_async_queue_unref(reader->full);
	g_clear_error(&reader->failure);
	g_free(reader);
}

const struct provcap_entry *
provcap_read_ahead_next(struct provcap_read_ahead *reader, GError **error)
{
	const struct load *load = reader->reading;

	while (!load || reader->offset == load->size) {
		if (!take_load(reader)) {
			if (reader->failure)
				g_propagate_error(
					error,
					g_steal_pointer(&reader->failure));
			return NULL;
		}
		load = reader->reading;
		for (guint i = 0; i < load->messages->len; i++)
			reader->listener.warn(reader->listener.context,
					      load->messages->pdata[i],
					      g_array_index(load->damages, bool,
							    i));
	}
	reader->label = (const void *)load->bytes + reader->offset;
	reader->entry =
		(struct provcap_entry){ (const void *)(reader->label + 1),
					&load->origin };
	reader->offset += sizeof(*reader->label) + reader->entry.record->size;
	return &reader->entry;
}

const struct provcap_journal_position *
provcap_read_ahead_tell(const struct provcap_read_ahead *reader)
{
	return &reader->label->position;
}

double provcap_read_ahead_progress(const struct provcap_read_ahead *reader)
{
	return reader->reading->progress;
}
