// SPDX-License-Identifier: GPL-2.0
/* Remembers each thread whose last record is a receive over IP. */
#include "edges.h"
#include "waits.h"

struct wait {
	guint process; /* the numbers of the two nodes */
	guint socket;
	struct provcap_instant began;
};

struct provcap_waits {
	GHashTable *by_thread;
};

struct provcap_waits *provcap_waits_new(void)
{
	struct provcap_waits *waits = g_new(struct provcap_waits, 1);

	waits->by_thread = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return waits;
}

void provcap_waits_free(struct provcap_waits *waits)
{
	g_hash_table_unref(waits->by_thread);
	g_free(waits);
}

static void remember(struct provcap_waits *waits, guint tid, struct wait wait)
{
	g_hash_table_replace(waits->by_thread, GUINT_TO_POINTER(tid),
			     g_memdup2(&wait, sizeof(wait)));
}

static void save_wait(void *tid, void *value, void *state)
{
	const struct wait *wait = value;

	g_variant_builder_add(state, &PROVCAP_WAITS_STATE[1],
			      GPOINTER_TO_UINT(tid), wait->process,
			      wait->socket, wait->began.moment,
			      wait->began.time);
}

/* Returns a floating value of type PROVCAP_WAITS_STATE. */
GVariant *provcap_waits_save(const struct provcap_waits *waits)
{
	GVariantBuilder state;

	g_variant_builder_init(&state, G_VARIANT_TYPE(PROVCAP_WAITS_STATE));
	g_hash_table_foreach(waits->by_thread, save_wait, &state);
	return g_variant_builder_end(&state);
}

void provcap_waits_restore(struct provcap_waits *waits, GVariant *state)
{
	GVariantIter iterator;
	struct wait wait;
	guint tid;

	g_variant_iter_init(&iterator, state);
	while (g_variant_iter_next(&iterator, &PROVCAP_WAITS_STATE[1], &tid,
				   &wait.process, &wait.socket,
				   &wait.began.moment, &wait.began.time))
		remember(waits, tid, wait);
}

/* The edge repeats that of the receive, but spans all the times at which data may have come. */
static void end_wait(const struct provcap_resolved *event,
		     const struct wait *wait)
{
	struct provcap_graph *graph = event->graph;
	struct provcap_graph_edge edge = {
		.from = provcap_graph_surviving_node(graph, wait->socket),
		.to = provcap_graph_surviving_node(graph, wait->process),
		.begin = wait->began.moment,
		.end = wait->began.moment,
		.time = wait->began.time,
		.end_time = graph->time,
		.type = PROVCAP_EVENT_SOCKET_RECEIVE,
		.carries_data = true,
	};

	/* A later process may have been given the same thread id. */
	if (edge.from && edge.to &&
	    edge.to->key.boot == event->process->key.boot &&
	    edge.to->key.identity.volume ==
		    event->process->key.identity.volume &&
	    provcap_leaves_host(edge.from))
		provcap_put_edge(&edge);
}

/* Give every record to this, in order, before its own edges are added. */
void provcap_waits_follow(struct provcap_waits *waits,
			  const struct provcap_resolved *event,
			  u64 repeat_seconds)
{
	const struct provcap_record *record = event->record;
	void *tid = GUINT_TO_POINTER(record->process.tid);
	const struct wait *wait = g_hash_table_lookup(waits->by_thread, tid);

	/* These tell of a thread without its having done anything. */
	if (record->type == PROVCAP_EVENT_PROCESS_PRESENT ||
	    record->type == PROVCAP_EVENT_FILE_MAP ||
	    record->flags & PROVCAP_RECORD_ADDED)
		return;
	if (wait &&
	    record->time > wait->began.time + repeat_seconds * NSEC_PER_SEC)
		end_wait(event, wait);
	if (record->type == PROVCAP_EVENT_SOCKET_RECEIVE && event->object &&
	    provcap_record_find(record, PROVCAP_FIELD_REMOTE))
		remember(waits, record->process.tid,
			 (struct wait){
				 event->process->number,
				 event->object->number,
				 { event->graph->moment, record->time } });
	/* In a burst, the thread may go on to receive with no record. */
	else if (wait && !provcap_record_number(record, PROVCAP_FIELD_BURST))
		g_hash_table_remove(waits->by_thread, tid);
}
