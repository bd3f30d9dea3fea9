// SPDX-License-Identifier: GPL-2.0
/* Keeps the watches and their marks, within fixed limits. */
#include "util/bytes.h"
#include "watches.h"

#define WATCHES_MAX 1024
#define MARKS_MAX 256
#define LONG_MARK (86400 * NSEC_PER_SEC)
/* This is for a channel, and for a process that goes on to other work, as a server does. */
#define SHORT_MARK (60 * NSEC_PER_SEC)

struct mark {
	u64 key;
	u64 until;
};

static GHashTable *new_marks(void)
{
	return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

/* A process keeps its key when it calls exec. */
static u64 key_of(const struct provcap_node *node)
{
	const u64 parts[] = { node->kind, node->volume, node->number,
			      node->kind == PROVCAP_NODE_PROCESS ?
				      0 :
				      node->generation };

	return provcap_bytes_hash(provcap_bytes_of(parts));
}

static void drop(struct provcap_watches *watches, struct provcap_watch *watch)
{
	g_queue_unlink(&watches->all, &watch->link);
	provcap_event_free(watch->event);
	g_ptr_array_unref(watch->rules);
	g_hash_table_unref(watch->marks);
	g_free(watch);
}

void provcap_watches_init(struct provcap_watches *watches)
{
	*watches = (struct provcap_watches){ .marked = new_marks(),
					     .next_due = U64_MAX };
}

void provcap_watches_clear(struct provcap_watches *watches)
{
	while (watches->all.head)
		drop(watches, watches->all.head->data);
	g_hash_table_unref(watches->marked);
}

struct provcap_watch *provcap_watches_add(struct provcap_watches *watches,
					  const struct provcap_event *event)
{
	struct provcap_watch *watch = g_new0(struct provcap_watch, 1);

	if (watches->all.length == WATCHES_MAX) {
		drop(watches, g_queue_peek_head(&watches->all));
		watches->has_overflowed = true;
	}
	watch->event = provcap_event_copy(event);
	watch->rules = g_ptr_array_new();
	watch->marks = new_marks();
	watch->link.data = watch;
	g_queue_push_tail_link(&watches->all, &watch->link);
	watches->next_due = 0;
	return watch;
}

static gboolean has_expired(void *mark, void *value, void *now)
{
	return ((struct mark *)mark)->until < *(u64 *)now;
}

static void copy_mark(void *mark, void *value, void *marks)
{
	g_hash_table_add(marks, g_memdup2(mark, sizeof(struct mark)));
}

static bool is_idle(const struct provcap_watch *watch)
{
	return !watch->rules->len ||
	       (watch->due == U64_MAX && !g_hash_table_size(watch->marks));
}

static void sweep(struct provcap_watches *watches, u64 now)
{
	watches->swept = now;
	g_hash_table_remove_all(watches->marked);
	for (GList *link = watches->all.head, *next; link; link = next) {
		struct provcap_watch *watch = link->data;

		next = link->next;
		g_hash_table_foreach_remove(watch->marks, has_expired, &now);
		g_hash_table_foreach(watch->marks, copy_mark, watches->marked);
		if (is_idle(watch))
			drop(watches, watch);
	}
}

/* The node that gives data in @record, or NULL. */
static const struct provcap_node *giver_in(const struct provcap_record *record,
					   const struct provcap_node *process)
{
	const struct provcap_event_info *info =
		provcap_event_info(record->type);
	const struct provcap_field *field;

	if (info->edge == PROVCAP_EDGE_OUT ||
	    record->type == PROVCAP_EVENT_PROCESS_EXIT)
		return process;
	if (info->edge == PROVCAP_EDGE_COPY)
		field = provcap_record_find(record, PROVCAP_FIELD_SOURCE);
	else if (info->edge == PROVCAP_EDGE_IN ||
		 info->edge == PROVCAP_EDGE_LASTING)
		field = provcap_record_find(record, PROVCAP_FIELD_FILE) ?:
				provcap_record_find(record, PROVCAP_FIELD_SOCKET) ?:
				provcap_record_find(record,
						    PROVCAP_FIELD_TARGET);
	else
		return NULL;
	return field ? provcap_field_value(field) : NULL;
}

/* The exit of a marked process makes its watch due too, which then drops that mark. */
void provcap_watches_follow(struct provcap_watches *watches,
			    const struct provcap_record *record,
			    const struct provcap_journal_position *position)
{
	struct provcap_node process = provcap_process_node(&record->process);
	const struct provcap_node *giver;
	u64 key;

	if (!g_hash_table_size(watches->marked))
		return;
	if (MAX(record->time, watches->swept) -
		    MIN(record->time, watches->swept) >
	    SHORT_MARK)
		sweep(watches, record->time);
	giver = giver_in(record, &process);
	key = giver ? key_of(giver) : 0;
	if (!giver || !g_hash_table_contains(watches->marked, &key))
		return;
	for (GList *link = watches->all.head; link; link = link->next) {
		struct provcap_watch *watch = link->data;
		const struct mark *mark =
			g_hash_table_lookup(watch->marks, &key);

		if (mark && mark->until >= record->time &&
		    provcap_position_is_after(position, &watch->told))
			watch->due = watches->next_due = 0;
	}
}

struct provcap_watch *provcap_watches_next_due(struct provcap_watches *watches,
					       u64 now)
{
	u64 next_due = U64_MAX;

	if (watches->next_due > now)
		return NULL;
	for (GList *link = watches->all.tail; link; link = link->prev) {
		struct provcap_watch *watch = link->data;

		if (watch->due <= now)
			return watch;
		next_due = MIN(next_due, watch->due);
	}
	watches->next_due = next_due;
	return NULL;
}

/* The target is not marked, since each read of that gets a watch of its own. */
static void mark_story(struct provcap_watch *watch,
		       const struct provcap_story *story)
{
	u64 end = watch->event->described->entry.record->time + LONG_MARK;
	const GPtrArray *steps = story->trace->steps;

	for (guint i = steps->len;
	     --i && g_hash_table_size(watch->marks) < MARKS_MAX;) {
		const struct provcap_story_step *step = steps->pdata[i];
		const struct provcap_graph_node *node = step->step.node;
		struct mark mark = { key_of(&node->key.identity), end };

		if (!step->step.followed || node->traits & PROVCAP_DELETED ||
		    node->ended != PROVCAP_NEVER ||
		    step->end == PROVCAP_MANY_WRITERS)
			continue;
		if (provcap_is_stream(node) || step->role == PROVCAP_SERVER ||
		    step->role == PROVCAP_RELAY)
			mark.until = MIN(end, step->step.via.time + SHORT_MARK);
		if (!g_hash_table_contains(watch->marks, &mark))
			copy_mark(&mark, NULL, watch->marks);
	}
}

void provcap_watches_rest(struct provcap_watches *watches,
			  struct provcap_watch *watch,
			  const struct provcap_story *story,
			  const struct provcap_journal_position *told)
{
	g_hash_table_remove_all(watch->marks);
	if (story) {
		watch->told = *told;
		mark_story(watch, story);
	}
	if (is_idle(watch))
		drop(watches, watch);
	else
		g_hash_table_foreach(watch->marks, copy_mark, watches->marked);
}

u64 provcap_watches_first_segment(const struct provcap_watches *watches)
{
	const GList *oldest = watches->all.head;

	return oldest ? ((struct provcap_watch *)oldest->data)
				->event->place.segment :
			0;
}
