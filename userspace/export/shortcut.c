// SPDX-License-Identifier: GPL-2.0
/* Compares the window and the filters of a selection with what is known of each segment. */
#include "index/mentions.h"
#include "shortcut.h"
#include "util/paths.h"

#define WINDOW PROVCAP_FILTER_KINDS
/*
 * A flow from before a window may have been repeated in it (see records/repeats.h). Its record
 * is at most this old or, from the module of release 1, at most this many segments back.
 */
#define REPEAT_TIME_MAX (600 * NSEC_PER_SEC)
#define REPEAT_SEGMENTS 2

static const enum provcap_filter_kind indexed_kinds[] = {
	PROVCAP_FILTER_TYPE,
	PROVCAP_FILTER_HASH,
	PROVCAP_FILTER_PATH,
	PROVCAP_FILTER_ADDRESS,
};

struct provcap_shortcut *
provcap_shortcut_new(const char *folder, const char *cache,
		     struct provcap_selection *selection)
{
	struct provcap_shortcut shortcut = {
		selection, NULL, { U64_MAX, 0 }, 0
	};
	bool possible = selection->since || selection->until != U64_MAX;

	for (size_t i = 0; i < G_N_ELEMENTS(indexed_kinds); i++)
		possible |= selection->filters[indexed_kinds[i]]->len;
	/* Such a filter follows a script through forks and execs, and must see them all. */
	if (!possible || selection->filters[PROVCAP_FILTER_PROCESS]->len)
		return NULL;
	shortcut.index = provcap_index_peek(folder, cache);
	return g_memdup2(&shortcut, sizeof(shortcut));
}

void provcap_shortcut_free(struct provcap_shortcut *shortcut)
{
	if (shortcut)
		provcap_index_close(shortcut->index);
	g_free(shortcut);
}

/* Returns a new array, which is empty unless the index has the whole segment. */
static GPtrArray *stretches_of(const struct provcap_shortcut *shortcut,
			       u64 number)
{
	const struct provcap_stack *stack = &shortcut->index->stack;
	GPtrArray *stretches = g_ptr_array_new();

	for (guint i = 0; i < stack->stretches->len; i++) {
		struct provcap_stretch *stretch = provcap_stack_at(stack, i);

		if (stretch->summary.end.segment > number)
			return stretches;
		if (stretch->summary.end.segment == number)
			g_ptr_array_add(stretches, stretch);
	}
	g_ptr_array_set_size(stretches, 0);
	return stretches;
}

static bool has_type(struct provcap_stretch *stretch, u16 type)
{
	return provcap_stretch_mentions(stretch, PROVCAP_MENTION_TYPE,
					provcap_bytes_of(type), NULL, NULL);
}

static bool has_trouble(struct provcap_stretch *stretch)
{
	struct provcap_table_cursor *warning = provcap_stretch_seek(
		stretch, PROVCAP_TABLE_WARNINGS, PROVCAP_NO_BYTES);

	if (!warning)
		return has_type(stretch, PROVCAP_EVENT_SENSOR_LOST);
	warning->close(warning);
	return true;
}

static bool read_times_from_next(const char *folder, u64 number,
				 struct provcap_times *times)
{
	g_autofree char *path = provcap_segment_path(folder, number + 1);
	struct provcap_segment next;
	bool readable = provcap_segment_open(&next, path, NULL) &&
			!next.damaged && next.header.number == number + 1;

	*times = (struct provcap_times){ next.header.previous_earliest,
					 next.header.previous_latest };
	provcap_segment_close(&next);
	return readable && times->until;
}

/* Returns false if the times of the segment are not known, or if it has to be read anyway. */
static bool find_times(const struct provcap_shortcut *shortcut, u64 number,
		       struct provcap_times *times)
{
	g_autoptr(GPtrArray) stretches = stretches_of(shortcut, number);

	if (!stretches->len)
		return read_times_from_next(shortcut->index->folder, number,
					    times);
	*times = (struct provcap_times){ U64_MAX, 0 };
	for (guint i = 0; i < stretches->len; i++) {
		struct provcap_stretch *stretch = stretches->pdata[i];

		if (has_trouble(stretch))
			return false;
		provcap_times_widen(times, stretch->summary.records);
	}
	return true;
}

bool provcap_shortcut_may_reach_window(void *context, u64 number)
{
	const struct provcap_shortcut *shortcut = context;
	u64 since = shortcut->selection->since;
	struct provcap_times times;

	for (int ahead = 0; ahead <= REPEAT_SEGMENTS; ahead++) {
		if (!since || !find_times(shortcut, number + ahead, &times) ||
		    times.until >=
			    since - (ahead ? 0 : MIN(since, REPEAT_TIME_MAX)))
			return true;
	}
	return false;
}

static bool is_wanted_path(void *filter, const char *path, size_t size)
{
	return provcap_path_filter_would_have(filter, path);
}

static bool leads_to_path(void *path, const char *link, size_t size)
{
	return provcap_path_within(path, link);
}

static bool has_path(struct provcap_stretch *stretch,
		     struct provcap_path_filter *filter)
{
	for (unsigned int i = 0; i < filter->count; i++) {
		const char *path = filter->spellings[i].path;

		if (provcap_stretch_mentions(
			    stretch, PROVCAP_MENTION_PATH,
			    provcap_bytes_at(path, strcspn(path, "*?[\\")),
			    is_wanted_path, filter))
			return true;
	}
	return false;
}

/* A path filter learns from the links that its path goes through, whatever else is asked. */
static bool teaches_filter(struct provcap_stretch *stretch,
			   const GPtrArray *filters)
{
	for (guint i = 0; i < filters->len; i++) {
		const struct provcap_filter *filter = filters->pdata[i];

		for (unsigned int j = 0; j < filter->path->count; j++) {
			if (provcap_stretch_mentions(
				    stretch, PROVCAP_MENTION_LINK,
				    PROVCAP_NO_BYTES, leads_to_path,
				    filter->path->spellings[j].path))
				return true;
		}
	}
	return false;
}

/* The index has no ports, so any port will do. */
static bool is_wanted_peer(void *network, const char *bytes, size_t size)
{
	struct provcap_address peer = { 0 };

	memcpy(&peer, bytes, MIN(size, sizeof(peer)));
	peer.port = ((const struct provcap_network *)network)->address.port;
	return provcap_network_has(network, &peer);
}

static bool may_match(struct provcap_stretch *stretch,
		      enum provcap_filter_kind kind,
		      struct provcap_filter *filter)
{
	switch (kind) {
	case PROVCAP_FILTER_TYPE:
		for (int type = 0; type < PROVCAP_EVENT_LIMIT; type++) {
			if (filter->types[type] && has_type(stretch, type))
				return true;
		}
		return false;
	case PROVCAP_FILTER_PATH:
		return has_path(stretch, filter->path);
	case PROVCAP_FILTER_ADDRESS:
		return provcap_stretch_mentions(stretch, PROVCAP_MENTION_PEER,
						PROVCAP_NO_BYTES,
						is_wanted_peer,
						&filter->network);
	default:
		return provcap_stretch_mentions(
			stretch, PROVCAP_MENTION_HASH,
			provcap_bytes_at(filter->value, strlen(filter->value)),
			NULL, NULL);
	}
}

static bool rules_out(const GPtrArray *stretches, enum provcap_filter_kind kind,
		      const GPtrArray *filters)
{
	for (guint i = 0; i < stretches->len; i++) {
		for (guint j = 0; j < filters->len; j++) {
			if (may_match(stretches->pdata[i], kind,
				      filters->pdata[j]))
				return false;
		}
	}
	return stretches->len && filters->len;
}

/* Returns the kind of filter, or WINDOW, for which the segment can be passed over, or -1. */
static int find_reason(struct provcap_shortcut *shortcut, u64 number,
		       struct provcap_times times)
{
	g_autoptr(GPtrArray) stretches = stretches_of(shortcut, number);
	GPtrArray *const *filters = shortcut->selection->filters;

	if (filters[PROVCAP_FILTER_PATH]->len && !stretches->len)
		return -1;
	for (guint i = 0; i < stretches->len; i++) {
		if (teaches_filter(stretches->pdata[i],
				   filters[PROVCAP_FILTER_PATH]))
			return -1;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(indexed_kinds); i++) {
		if (rules_out(stretches, indexed_kinds[i],
			      filters[indexed_kinds[i]]))
			return indexed_kinds[i];
	}
	return times.since > shortcut->selection->until ||
			       !provcap_shortcut_may_reach_window(shortcut,
								  number) ?
		       WINDOW :
		       -1;
}

bool provcap_shortcut_needs(void *context, u64 number)
{
	struct provcap_shortcut *shortcut = context;
	struct provcap_times times;
	int reason = find_times(shortcut, number, &times) ?
			     find_reason(shortcut, number, times) :
			     -1;

	if (reason < 0)
		return true;
	shortcut->reasons |= BIT(reason);
	provcap_times_widen(&shortcut->times, times);
	return false;
}

/* Whether a filter that has matched nothing might have, in a segment that was passed over. */
bool provcap_shortcut_may_hide_match(const struct provcap_shortcut *shortcut)
{
	for (int kind = 0; kind < PROVCAP_FILTER_KINDS; kind++) {
		const GPtrArray *filters = shortcut->selection->filters[kind];

		for (guint i = 0; i < filters->len; i++) {
			if (!((struct provcap_filter *)filters->pdata[i])
				     ->matched &&
			    shortcut->reasons & ~BIT(kind))
				return true;
		}
	}
	return false;
}
