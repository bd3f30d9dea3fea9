// SPDX-License-Identifier: GPL-2.0
/* Keeps what each group has matched lately, within fixed limits. */
#include "util/bytes.h"
#include "windows.h"

#define GROUPS_MAX 10000
#define MATCHES_MAX 200000
#define KEPT_BYTES_MAX (16 << 20)

struct match {
	u64 time;
	/* A later match with the same key replaces this one, unless that is zero. */
	u64 key;
	double number;
};

struct window {
	u64 group; /* the hash of the values that it is for */
	u64 end;
	GArray *matches; /* the oldest first */
	struct provcap_event *last; /* only if the correlation waits */
	GList link;
};

#define match_at(window, index) \
	(&g_array_index((window)->matches, struct match, index))

static void keep_event(struct provcap_windows *windows, struct window *window,
		       struct provcap_event *event)
{
	if (window->last)
		windows->kept_bytes -=
			window->last->described->entry.record->size;
	if (event)
		windows->kept_bytes += event->described->entry.record->size;
	window->last = event;
}

static void drop(struct provcap_windows *windows, struct window *window)
{
	struct provcap_event *last = window->last;

	keep_event(windows, window, NULL);
	provcap_event_free(last);
	g_hash_table_remove(windows->by_group, &window->group);
	g_queue_unlink(&windows->queue, &window->link);
	windows->matches -= window->matches->len;
	g_array_unref(window->matches);
	g_free(window);
}

void provcap_windows_init(struct provcap_windows *windows,
			  const struct provcap_correlation *correlation)
{
	*windows = (struct provcap_windows){
		.correlation = correlation,
		.by_group = g_hash_table_new(g_int64_hash, g_int64_equal),
	};
}

void provcap_windows_clear(struct provcap_windows *windows)
{
	while (windows->queue.head)
		drop(windows, windows->queue.head->data);
	g_hash_table_unref(windows->by_group);
}

/* The first value of each field counts. Returns zero if the event lacks one of them. */
static u64 hash_fields(struct provcap_event_values *values, const int *fields,
		       guint count)
{
	u64 hash = 1;

	for (guint i = 0; i < count; i++) {
		const struct provcap_field_values *field =
			provcap_values_get(values, fields[i]);

		if (!field || !field->count)
			return 0;
		hash = XXH3_64bits_withSeed(field->at->text, field->at->size, hash) ?:
			       1;
	}
	return hash;
}

static bool is_met(const struct provcap_correlation *correlation,
		   const struct window *window)
{
	bool sums = correlation->type == PROVCAP_VALUE_SUM ||
		    correlation->type == PROVCAP_VALUE_AVG;
	double quantity = sums ? 0 : window->matches->len;

	for (guint i = 0; sums && i < window->matches->len; i++)
		quantity += match_at(window, i)->number;
	if (correlation->type == PROVCAP_VALUE_AVG)
		quantity /= window->matches->len;
	for (guint i = 0; i < correlation->bounds->len; i++) {
		const struct provcap_bound *bound = &g_array_index(
			correlation->bounds, struct provcap_bound, i);

		if (!provcap_compare(quantity, bound->comparison,
				     bound->number))
			return false;
	}
	return true;
}

static struct window *window_of(struct provcap_windows *windows, u64 group,
				u64 now)
{
	struct window *window = g_hash_table_lookup(windows->by_group, &group);

	if (window && windows->correlation->waits)
		return window;
	if (window) {
		g_queue_unlink(&windows->queue, &window->link);
	} else {
		window = g_new0(struct window, 1);
		window->group = group;
		window->matches =
			g_array_new(FALSE, FALSE, sizeof(struct match));
		window->link.data = window;
		g_hash_table_insert(windows->by_group, &window->group, window);
	}
	window->end = now + windows->correlation->span;
	g_queue_push_tail_link(&windows->queue, &window->link);
	return window;
}

static void slide(struct window *window, u64 span, u64 now)
{
	guint kept = 0;

	for (guint i = 0; i < window->matches->len; i++) {
		if (match_at(window, i)->time + span >= now)
			*match_at(window, kept++) = *match_at(window, i);
	}
	g_array_set_size(window->matches, kept);
}

static struct match *find(const struct window *window, u64 key)
{
	for (guint i = 0; key && i < window->matches->len; i++) {
		if (match_at(window, i)->key == key)
			return match_at(window, i);
	}
	return NULL;
}

/*
 * In an ordered window, a match has the time at which its sequence began. So no match outlives
 * those before it, and their number says how far the order has got.
 */
static void add_match(struct provcap_windows *windows, struct window *window,
		      struct match match)
{
	struct match *same = find(window, match.key);

	if (windows->correlation->type == PROVCAP_TEMPORAL_ORDERED &&
	    match.key > 1) {
		const struct match *before = find(window, match.key - 1);

		if (!before)
			return;
		match.time = before->time;
	}
	if (same)
		*same = match;
	else if (window->matches->len < PROVCAP_COUNT_MAX)
		g_array_append_val(window->matches, match);
	else
		windows->has_overflowed |= match.number != 0;
}

/* Returns false if the event lacks a value that is to be counted. */
static bool make_match(const struct provcap_correlation *correlation,
		       guint index, struct provcap_event_values *values,
		       struct match *match)
{
	const int *counted = g_array_index(correlation->members,
					   struct provcap_correlated, index)
				     .fields +
			     correlation->grouping;
	const struct provcap_text_value *value;
	g_autofree char *text = NULL;

	if (correlation->type >= PROVCAP_TEMPORAL)
		match->key = index + 1;
	if (!correlation->counted)
		return true;
	match->key = hash_fields(values, counted, correlation->counted);
	if (!match->key || correlation->type == PROVCAP_VALUE_COUNT)
		return match->key;
	match->key = 0;
	value = provcap_values_get(values, *counted)->at;
	text = g_strndup(value->text, value->size);
	return provcap_parse_number(text, &match->number);
}

static bool add_for_member(struct provcap_windows *windows, guint index,
			   struct provcap_event_values *values)
{
	const struct provcap_correlation *correlation = windows->correlation;
	u64 group = hash_fields(values,
				g_array_index(correlation->members,
					      struct provcap_correlated, index)
					.fields,
				correlation->grouping);
	struct match match = {
		.time = values->event->described->entry.record->time
	};
	struct provcap_event *earlier;
	struct window *window;

	if (!group || !make_match(correlation, index, values, &match))
		return false;
	window = window_of(windows, group, match.time);
	windows->matches -= window->matches->len;
	if (!correlation->waits)
		slide(window, correlation->span, match.time);
	add_match(windows, window, match);
	windows->matches += window->matches->len;
	if (correlation->waits) {
		earlier = window->last;
		keep_event(windows, window, provcap_event_copy(values->event));
		provcap_event_free(earlier);
		return false;
	}
	if (!is_met(correlation, window))
		return false;
	drop(windows, window);
	return true;
}

/* A rule may be named twice in an order, and one event must not stand for both. */
bool provcap_windows_add(struct provcap_windows *windows,
			 const struct provcap_sigma_rule *member,
			 struct provcap_event_values *values)
{
	const GArray *members = windows->correlation->members;
	bool matches = false;

	for (guint i = members->len; i-- && !matches;)
		matches = g_array_index(members, struct provcap_correlated, i)
					  .rule == member &&
			  add_for_member(windows, i, values);
	while (windows->queue.length > GROUPS_MAX ||
	       windows->matches > MATCHES_MAX ||
	       windows->kept_bytes > KEPT_BYTES_MAX) {
		drop(windows, g_queue_peek_head(&windows->queue));
		windows->has_overflowed = true;
	}
	return matches;
}

struct provcap_event *provcap_windows_expire(struct provcap_windows *windows,
					     u64 now)
{
	struct provcap_event *event = NULL;
	struct window *window;

	while (!event && (window = g_queue_peek_head(&windows->queue)) &&
	       window->end < now) {
		if (window->last && is_met(windows->correlation, window)) {
			event = window->last;
			keep_event(windows, window, NULL);
		}
		drop(windows, window);
	}
	return event;
}
