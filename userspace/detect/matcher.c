// SPDX-License-Identifier: GPL-2.0
/*
 * Each type of record has a list of the rules that it could match, by source. A rule is first
 * tried without the story, and most records get no further than that.
 */
#include "matcher.h"
#include "rules/windows.h"
#include "util/recent.h"
#include "watches.h"

#define FILES_REMEMBERED 16384

struct candidate {
	struct provcap_sigma_rule *rule;
	const struct provcap_expression
		*expression; /* what the type of record leaves open */
};

struct candidates {
	enum provcap_source source;
	GArray *rules;
};

struct correlating {
	struct provcap_sigma_rule *rule;
	struct provcap_windows windows;
};

struct provcap_matcher {
	struct provcap_stories *stories;
	struct provcap_match_listener listener;
	bool may_grow;
	GArray *by_type[PROVCAP_EVENT_LIMIT]; /* of struct candidates */
	GArray *sensor_rules;
	struct provcap_compiler narrowed;
	GArray *correlations; /* of struct correlating */
	struct provcap_event_values *values;
	u64 records; /* how many have been taken */
	/* The parties to each file's content, until it is written. Most files are read many times. */
	struct provcap_recent *origins;
	u8 boot_id[PROVCAP_BOOT_ID_SIZE];
	struct provcap_watches watches;
	GHashTable *slow_rules; /* those that have been warned of */
	bool is_overloaded;
};

static const char *const no_details[PROVCAP_PARTY_DETAILS];

#define correlating_at(matcher, index) \
	(&g_array_index((matcher)->correlations, struct correlating, index))

static void look_at(struct provcap_matcher *matcher,
		    const struct provcap_event *event)
{
	provcap_values_forget(matcher->values);
	matcher->values->event = event;
	matcher->values->party = NULL;
}

/* Returns the rules that a record of @type could match as an event from @source. */
static GArray *find_candidates(struct provcap_matcher *matcher,
			       const GPtrArray *rules,
			       enum provcap_source source, u16 type)
{
	struct provcap_record record = { .type = type };
	struct provcap_described described = { .entry.record = &record };
	struct provcap_event event = { source, &described, { 0, 0 },
				       NULL,   0,	   PROVCAP_RULE_PATH };
	GArray *found = g_array_new(FALSE, FALSE, sizeof(struct candidate));

	look_at(matcher, &event);
	matcher->values->is_outline = true;
	for (guint i = 0; i < rules->len; i++) {
		struct candidate candidate = { rules->pdata[i], NULL };

		if (candidate.rule->sources & BIT(source))
			candidate.expression = provcap_expression_narrow(
				&matcher->narrowed, candidate.rule->expression,
				matcher->values);
		if (candidate.expression)
			g_array_append_val(found, candidate);
	}
	matcher->values->is_outline = false;
	matcher->values->event = NULL;
	return found;
}

static void clear_candidates(void *candidates)
{
	g_array_unref(((struct candidates *)candidates)->rules);
}

static GArray *list_for_type(struct provcap_matcher *matcher,
			     const GPtrArray *rules, u16 type)
{
	GArray *lists = g_array_new(FALSE, FALSE, sizeof(struct candidates));

	g_array_set_clear_func(lists, clear_candidates);
	for (int source = 0; type && source < PROVCAP_SOURCES; source++) {
		struct candidates candidates = { source, NULL };

		if (!provcap_source_takes(source, type))
			continue;
		candidates.rules =
			find_candidates(matcher, rules, source, type);
		g_array_append_val(lists, candidates);
		if (!candidates.rules->len)
			g_array_set_size(lists, lists->len - 1);
	}
	return lists;
}

struct provcap_matcher *
provcap_matcher_new(const struct provcap_ruleset *rules,
		    struct provcap_stories *stories, bool may_grow,
		    struct provcap_match_listener listener)
{
	struct provcap_matcher *matcher = g_new0(struct provcap_matcher, 1);

	matcher->stories = stories;
	matcher->listener = listener;
	matcher->may_grow = may_grow;
	matcher->values = provcap_values_new();
	matcher->origins = provcap_recent_new(sizeof(struct provcap_node),
					      FILES_REMEMBERED);
	matcher->slow_rules = g_hash_table_new(NULL, NULL);
	matcher->narrowed.expressions =
		g_ptr_array_new_with_free_func(provcap_expression_free);
	provcap_watches_init(&matcher->watches);
	for (int type = 0; type < PROVCAP_EVENT_LIMIT; type++)
		matcher->by_type[type] =
			list_for_type(matcher, rules->rules, type);
	matcher->sensor_rules = find_candidates(matcher, rules->rules,
						PROVCAP_FROM_SENSOR,
						PROVCAP_EVENT_SENSOR_HEARTBEAT);
	matcher->correlations =
		g_array_new(FALSE, FALSE, sizeof(struct correlating));
	for (guint i = 0; i < rules->rules->len; i++) {
		struct correlating correlating = {
			.rule = rules->rules->pdata[i]
		};

		correlating.rule->last_match = 0;
		if (!correlating.rule->correlation)
			continue;
		provcap_windows_init(&correlating.windows,
				     correlating.rule->correlation);
		g_array_append_val(matcher->correlations, correlating);
	}
	return matcher;
}

void provcap_matcher_free(struct provcap_matcher *matcher)
{
	for (int type = 0; type < PROVCAP_EVENT_LIMIT; type++)
		g_array_unref(matcher->by_type[type]);
	for (guint i = 0; i < matcher->correlations->len; i++)
		provcap_windows_clear(&correlating_at(matcher, i)->windows);
	g_array_unref(matcher->correlations);
	g_array_unref(matcher->sensor_rules);
	g_ptr_array_unref(matcher->narrowed.expressions);
	g_hash_table_unref(matcher->slow_rules);
	provcap_watches_clear(&matcher->watches);
	provcap_recent_free(matcher->origins);
	provcap_values_free(matcher->values);
	g_free(matcher);
}

/* The values must be those of the match's event and party. */
/* NOLINTNEXTLINE(misc-no-recursion): no correlation is among its own members */
static void report(struct provcap_matcher *matcher,
		   struct provcap_rule_match match)
{
	const struct provcap_sigma_rule *rule = match.rule;

	if (!rule->is_quiet)
		matcher->listener.matched(matcher->listener.context, &match);
	for (guint i = 0; rule->fed->len && i < matcher->correlations->len;
	     i++) {
		struct correlating *correlating = correlating_at(matcher, i);
		struct provcap_windows *windows = &correlating->windows;

		match.rule = correlating->rule;
		if (provcap_windows_add(windows, rule, matcher->values))
			report(matcher, match);
		matcher->is_overloaded |= windows->has_overflowed;
		windows->has_overflowed = false;
	}
}

/* A regular expression that has given up is taken not to match, and that is reported. */
static enum provcap_truth try_rule(struct provcap_matcher *matcher,
				   const struct provcap_sigma_rule *rule,
				   const struct provcap_expression *expression)
{
	enum provcap_truth truth =
		provcap_expression_try(expression, matcher->values);
	g_autofree char *warning = NULL;

	if (!matcher->values->has_given_up)
		return truth;
	matcher->values->has_given_up = false;
	matcher->is_overloaded = true;
	if (!g_hash_table_add(matcher->slow_rules, (void *)rule))
		return truth;
	warning = g_strdup_printf(
		"%s:%u: a regular expression of '%.200s' is too slow for some values, and is taken not to match those",
		rule->file, rule->document->line, rule->title);
	matcher->listener.warn(warning);
	return truth;
}

/* Try the rule for each party, or once for none. Returns whether it holds, and for which. */
static bool try_parties(struct provcap_matcher *matcher,
			const struct provcap_parties *parties,
			struct provcap_rule_match *match)
{
	guint count = parties ? parties->count : 0;

	for (guint i = 0; i < MAX(count, 1); i++) {
		match->party = count ? &parties->at[i] : NULL;
		matcher->values->party = count ? match->party->details :
						 no_details;
		if (try_rule(matcher, match->rule, match->rule->expression) ==
		    PROVCAP_TRUE)
			return true;
	}
	return false;
}

/* Returns NULL unless the event's object is a file. */
static const struct provcap_node *file_in(const struct provcap_record *record,
					  u16 id)
{
	const struct provcap_field *field = provcap_record_find(record, id);
	const struct provcap_node *node = field ? provcap_field_value(field) :
						  NULL;

	return node && node->kind == PROVCAP_NODE_FILE ? node : NULL;
}

static const struct provcap_parties *
origins_of(struct provcap_matcher *matcher,
	   const struct provcap_rule_match *match)
{
	const struct provcap_event *event = match->event;
	const struct provcap_node *file =
		match->question == PROVCAP_WHENCE ?
			file_in(event->described->entry.record, event->object) :
			NULL;
	const struct provcap_parties *known =
		file ? provcap_recent_get(matcher->origins, file) : NULL;
	const struct provcap_telling *telling =
		known ? NULL :
			provcap_stories_tell(matcher->stories, event,
					     match->question);

	matcher->is_overloaded |= telling && telling->story->is_full;
	if (telling && file)
		provcap_recent_put(matcher->origins, file,
				   provcap_parties_copy(telling->parties));
	return telling ? telling->parties : known;
}

static bool has_seen_enough(struct provcap_matcher *matcher,
			    const struct provcap_rule_match *match)
{
	return !match->rule->fed->len &&
	       matcher->listener.has_seen_enough(matcher->listener.context,
						 match);
}

static void judge(struct provcap_matcher *matcher,
		  const struct provcap_event *event, const GArray *rules)
{
	bool is_content = event->source == PROVCAP_FROM_CODE_EXECUTION ||
			  event->source == PROVCAP_FROM_FILE_ACCESS;
	struct provcap_watch *watch = NULL;

	matcher->values->event = event;
	for (guint i = 0; i < rules->len; i++) {
		const struct candidate *candidate =
			&g_array_index(rules, struct candidate, i);
		struct provcap_sigma_rule *rule = candidate->rule;
		struct provcap_rule_match match = {
			rule, event, PROVCAP_BRIEFLY_WHY, NULL,
			event->described->entry.record->time
		};
		enum provcap_truth truth;

		matcher->values->party = NULL;
		if (rule->last_match == matcher->records ||
		    !(truth = try_rule(matcher, rule, candidate->expression)))
			continue;
		if (truth == PROVCAP_UNKNOWN &&
		    rule->compiler.needs == PROVCAP_NEEDS_REACH) {
			watch = watch ?:
					provcap_watches_add(&matcher->watches,
							    event);
			g_ptr_array_add(watch->rules, rule);
			continue;
		}
		if (truth == PROVCAP_UNKNOWN) {
			match.question = is_content ? PROVCAP_WHENCE :
						      PROVCAP_WHY;
			if ((!is_content && has_seen_enough(matcher, &match)) ||
			    !try_parties(matcher, origins_of(matcher, &match),
					 &match))
				continue;
		}
		rule->last_match = matcher->records;
		report(matcher, match);
	}
}

/*
 * The index may be ahead of the records. A match is reported only when they have come to its
 * send, so that alerts are in order, and the cursor tells which have been raised.
 */
static void review(struct provcap_matcher *matcher, struct provcap_watch *watch,
		   u64 now)
{
	struct provcap_stories *stories = matcher->stories;
	const struct provcap_telling *telling =
		provcap_stories_tell(stories, watch->event, PROVCAP_WHITHER);

	matcher->is_overloaded |= telling && telling->story->is_full;
	look_at(matcher, watch->event);
	watch->due = U64_MAX;
	for (guint i = watch->rules->len; telling && i--;) {
		struct provcap_rule_match match = { watch->rules->pdata[i],
						    watch->event,
						    PROVCAP_WHITHER, NULL, 0 };

		if (!telling->parties->count ||
		    !try_parties(matcher, telling->parties, &match))
			continue;
		match.time = match.party->time;
		if (match.time > now) {
			watch->due = MIN(watch->due, match.time);
			continue;
		}
		g_ptr_array_remove_index(watch->rules, i);
		report(matcher, match);
	}
	provcap_watches_rest(&matcher->watches, watch,
			     telling && matcher->may_grow ? telling->story :
							    NULL,
			     telling ? &stories->index->end : NULL);
	provcap_stories_release(stories);
}

static void review_watches(struct provcap_matcher *matcher, u64 now)
{
	struct provcap_watch *watch;

	while ((watch = provcap_watches_next_due(&matcher->watches, now)))
		review(matcher, watch, now);
	matcher->is_overloaded |= matcher->watches.has_overflowed;
	matcher->watches.has_overflowed = false;
}

static void end_windows(struct provcap_matcher *matcher, u64 now)
{
	for (guint i = 0; i < matcher->correlations->len; i++) {
		struct correlating *correlating = correlating_at(matcher, i);
		struct provcap_event *event;

		while ((event = provcap_windows_expire(&correlating->windows,
						       now))) {
			look_at(matcher, event);
			report(matcher,
			       (struct provcap_rule_match){
				       correlating->rule, event,
				       PROVCAP_BRIEFLY_WHY, NULL,
				       event->described->entry.record->time });
			provcap_event_free(event);
		}
	}
}

static void forget_origins(struct provcap_matcher *matcher,
			   const struct provcap_entry *entry)
{
	const struct provcap_record *record = entry->record;
	enum provcap_edge edge = provcap_event_info(record->type)->edge;
	const struct provcap_node *file;

	if (provcap_entry_starts_boot(entry, matcher->boot_id))
		provcap_recent_clear(matcher->origins);
	if (edge != PROVCAP_EDGE_OUT && edge != PROVCAP_EDGE_COPY &&
	    !(record->flags & PROVCAP_RECORD_TWO_WAY))
		return;
	file = file_in(record, PROVCAP_FIELD_FILE);
	if (file)
		provcap_recent_put(matcher->origins, file, NULL);
}

void provcap_matcher_take_problem(struct provcap_matcher *matcher,
				  const struct provcap_event *event,
				  const char *problem)
{
	struct provcap_event sensors = {
		PROVCAP_FROM_SENSOR, event->described, event->place, problem, 0,
		PROVCAP_RULE_PATH
	};

	matcher->records++;
	look_at(matcher, &sensors);
	judge(matcher, &sensors, matcher->sensor_rules);
}

void provcap_matcher_take(struct provcap_matcher *matcher,
			  const struct provcap_event *event,
			  const char *problem)
{
	const struct provcap_record *record = event->described->entry.record;
	const GArray *lists = matcher->by_type[record->type];

	end_windows(matcher, record->time);
	forget_origins(matcher, &event->described->entry);
	matcher->records++;
	look_at(matcher, event);
	for (guint i = 0; i < lists->len; i++) {
		const struct candidates *candidates =
			&g_array_index(lists, struct candidates, i);
		struct provcap_event events[PROVCAP_EVENTS_MAX] = { *event };
		int count;

		events->source = candidates->source;
		count = provcap_events_find(events);
		for (int j = 0; j < count; j++)
			judge(matcher, &events[j], candidates->rules);
	}
	provcap_watches_follow(&matcher->watches, record,
			       matcher->stories->position);
	review_watches(matcher, record->time);
	if (problem)
		provcap_matcher_take_problem(matcher, event, problem);
	if (matcher->is_overloaded)
		provcap_matcher_take_problem(matcher, event, "overloaded");
	matcher->is_overloaded = false;
	provcap_stories_release(matcher->stories);
}

void provcap_matcher_flush(struct provcap_matcher *matcher)
{
	review_watches(matcher, U64_MAX - 1);
}

u64 provcap_matcher_first_segment(const struct provcap_matcher *matcher)
{
	return provcap_watches_first_segment(&matcher->watches);
}
