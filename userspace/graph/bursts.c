// SPDX-License-Identifier: GPL-2.0
/* Remembers which thread has a burst on which flow. */
#include "bursts.h"
#include "lasting.h"

struct burst {
	guint from; /* the numbers of the two nodes */
	guint to;
	guint thread;
};

/* The bursts are sorted, so that they end in the same order however the graph was built. */
struct provcap_bursts {
	GTree *open;
};

static int compare_bursts(const void *first, const void *second, void *unused)
{
	const struct burst *a = first, *b = second;

	return COMPARE(a->from, b->from)     ?:
		       COMPARE(a->to, b->to) ?:
					       COMPARE(a->thread, b->thread);
}

struct provcap_bursts *provcap_bursts_new(void)
{
	struct provcap_bursts *bursts = g_new(struct provcap_bursts, 1);

	bursts->open = g_tree_new_full(compare_bursts, NULL, g_free, NULL);
	return bursts;
}

void provcap_bursts_free(struct provcap_bursts *bursts)
{
	g_tree_unref(bursts->open);
	g_free(bursts);
}

static void remember(struct provcap_bursts *bursts, const struct burst *burst)
{
	g_tree_insert(bursts->open, g_memdup2(burst, sizeof(*burst)), NULL);
}

static gboolean save_burst(void *burst, void *unused, void *saved)
{
	g_byte_array_append(saved, burst, sizeof(struct burst));
	return FALSE;
}

/* Returns a floating value of type PROVCAP_BURSTS_STATE. */
GVariant *provcap_bursts_save(const struct provcap_bursts *bursts)
{
	g_autoptr(GByteArray) saved = g_byte_array_new();

	g_tree_foreach(bursts->open, save_burst, saved);
	return g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, saved->data,
					 saved->len, 1);
}

void provcap_bursts_restore(struct provcap_bursts *bursts, GVariant *state)
{
	struct burst burst;
	gsize size;
	const u8 *saved = g_variant_get_fixed_array(state, &size, 1);

	for (gsize at = 0; size - at >= sizeof(burst); at += sizeof(burst))
		remember(bursts, memcpy(&burst, saved + at, sizeof(burst)));
}

void provcap_bursts_follow(struct provcap_bursts *bursts,
			   const struct provcap_resolved *event)
{
	const struct provcap_record *record = event->record;
	bool inward = provcap_event_info(record->type)->edge == PROVCAP_EDGE_IN;
	struct provcap_graph_node *from = inward ? event->object :
						   event->process;
	struct provcap_graph_node *to = inward ? event->process : event->object;
	const struct burst burst = { from->number, to->number,
				     record->process.tid };

	if ((event->object->kind != PROVCAP_NODE_SOCKET &&
	     event->object->kind != PROVCAP_NODE_PIPE) ||
	    !provcap_record_find(record, PROVCAP_FIELD_BURST))
		return;
	if (!provcap_record_number(record, PROVCAP_FIELD_BURST)) {
		if (g_tree_remove(bursts->open, &burst))
			provcap_lasting_close(from, to, PROVCAP_BURST);
	} else if (!g_tree_lookup_node(bursts->open, &burst)) {
		remember(bursts, &burst);
		provcap_lasting_open(from, to, PROVCAP_BURST);
	}
}

/* An exit or an exec may have closed the edge already. */
static gboolean end_burst(void *key, void *unused, void *graph)
{
	const struct burst *burst = key;
	struct provcap_graph_node *from =
		provcap_graph_surviving_node(graph, burst->from);
	struct provcap_graph_node *to =
		provcap_graph_surviving_node(graph, burst->to);

	if (from && to)
		provcap_lasting_close(from, to, PROVCAP_BURST);
	return FALSE;
}

void provcap_bursts_end_all(struct provcap_bursts *bursts,
			    struct provcap_graph *graph)
{
	g_tree_foreach(bursts->open, end_burst, graph);
	g_tree_remove_all(bursts->open);
}
