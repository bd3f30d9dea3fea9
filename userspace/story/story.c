// SPDX-License-Identifier: GPL-2.0
/*
 * Searches for the story of a trace, by asking the rules at each node which edges go with the one
 * that it came by. The path of the data is searched first, so that the tree hangs from that.
 */
#include "file_rules.h"
#include "graph/edges.h"
#include "process_rules.h"
#include "story.h"
#include "stream_rules.h"
#include "trace/completeness.h"
#include "trace/peer_match.h"

#define STEPS_MAX 20000
/* The timelines that are kept have at most about this many acts. */
#define KEPT_ACTS_MAX 1000000
#define ACT_KEPT_ACTS_MAX 100000

struct visit {
	struct provcap_story_step *step;
	struct provcap_graph_edge via; /* it has no nodes for a target */
	u64 moment;
	bool for_data;
	bool may_be_empty; /* @via is a read that may only have begun to wait */
	u64 stale_until; /* if @via is a burst of answers, those up to this moment do not count */
	bool is_one_message; /* @via is a burst, of which only the message at @moment counts */
	struct provcap_stretch
		stretch; /* where @via has crossed to another end */
};

/* Names a step, or with @variant one way of having visited it. */
struct place {
	const struct provcap_graph_node *node;
	u64 unit, variant;
};

struct teller {
	struct provcap_story *story;
	bool backward;
	const struct provcap_story_act *act; /* or NULL */
	GHashTable *
		possible; /* the edges of the closure, or NULL if that is too large */
	struct provcap_story_memory *memory;
	GHashTable *steps; /* by place */
	GHashTable *visited; /* by place: the best moment so far */
	GQueue pending[2]; /* by @for_data */
	struct visit visit; /* the one whose edges are being judged */
	u64 since, until; /* of the version of the file that is being visited */
};

static GBytes *key_of(struct place place)
{
	return g_bytes_new(&place, sizeof(place));
}

static GHashTable *new_places(GDestroyNotify free_value)
{
	return g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
				     (GDestroyNotify)g_bytes_unref, free_value);
}

/* The result lasts until the next visit, or until that of the same node is asked for again. */
static const struct provcap_timeline *
timeline_of(struct teller *teller, struct provcap_graph_node *node, u64 moment)
{
	return provcap_story_timeline(teller->memory, node, moment,
				      teller->act);
}

static void leave_out(struct teller *teller, struct provcap_story_step *step,
		      const struct provcap_graph_edge *edge,
		      enum provcap_story_rule rule)
{
	if (!teller->story->explains)
		return;
	if (!step->left_out)
		step->left_out =
			g_new0(struct provcap_left_out, PROVCAP_STORY_RULES);
	/* A peer is the example that a reader most wants to see. */
	if (!step->left_out[rule].count++ ||
	    (edge->from->traits | edge->to->traits) & PROVCAP_OVER_IP)
		step->left_out[rule].example = *edge;
}

static void free_step(void *data)
{
	struct provcap_story_step *step = data;

	g_array_unref(step->step.links);
	g_free(step->left_out);
	g_free(step);
}

/* Of two edges between the same steps, a line shows the one that moved the data. */
static bool says_more(const struct provcap_graph_edge *edge,
		      const struct provcap_graph_edge *than)
{
	return edge->carries_data &&
	       (!than->carries_data ||
		((than->type == PROVCAP_EVENT_FILE_CREATE ||
		  than->type == PROVCAP_EVENT_FILE_TRUNCATE) &&
		 edge->type == PROVCAP_EVENT_FILE_WRITE));
}

static struct provcap_story_step *find_or_add(struct teller *teller,
					      struct provcap_story_step offer)
{
	g_autoptr(GBytes) key =
		key_of((struct place){ offer.step.node, offer.unit, 0 });
	struct provcap_story_step *step =
		g_hash_table_lookup(teller->steps, key);

	if (step) {
		if (step->step.parent &&
		    step->step.parent == offer.step.parent &&
		    says_more(&offer.step.via, &step->step.via)) {
			offer.step.links = step->step.links;
			step->step = offer.step;
			step->rule = offer.rule;
		}
		return step;
	}
	offer.step.links =
		g_array_new(FALSE, FALSE, sizeof(struct provcap_link));
	step = g_memdup2(&offer, sizeof(offer));
	g_ptr_array_add(teller->story->trace->steps, step);
	g_hash_table_insert(teller->steps, g_steal_pointer(&key), step);
	return step;
}

static bool is_possible(const struct teller *teller,
			const struct provcap_graph_edge *edge)
{
	const struct provcap_trace_query *query =
		&teller->story->closure->query;

	if (teller->possible ?
		    !g_hash_table_contains(teller->possible, edge) :
		    query->excluded &&
			    g_hash_table_contains(
				    query->excluded,
				    teller->backward ? edge->from : edge->to))
		return false;
	return edge->type == PROVCAP_NETWORK_EDGE ||
	       (edge->time <= query->until &&
		(teller->possible ||
		 MAX(edge->time, edge->end_time) >= query->since));
}

/* Going backward, the data's own path is left at a keyboard and at a parent. A file returns to it. */
static bool stays_on_data(const struct teller *teller,
			  const struct provcap_graph_edge *edge)
{
	if (!teller->backward || edge->from->kind == PROVCAP_NODE_FILE)
		return true;
	return teller->visit.for_data && !provcap_is_lineage(edge) &&
	       !provcap_is_keyboard(edge->from) &&
	       edge->type != PROVCAP_EVENT_FILE_RENAME;
}

/* A dialogue has no second answer until the server has read a request that follows the first. */
static u64 last_answer(const struct provcap_timeline *timeline,
		       const struct provcap_act *answers, u64 moment)
{
	const struct provcap_act *request =
		answers->channel ?
			provcap_timeline_last_input(timeline, answers, moment) :
			NULL;

	if (request && !provcap_is_burst(&request->edge) &&
	    request->edge.begin < answers->edge.begin)
		return answers->edge.begin;
	return answers->edge.end;
}

/* Whether the timeline of its process shows that @act, which is @next->via, moved no data. */
static bool is_empty(const struct provcap_timeline *timeline,
		     const struct provcap_act *act, const struct visit *next)
{
	if (act->inward)
		return act->waits && next->may_be_empty;
	return act->is_dialogue &&
	       last_answer(timeline, act, next->moment) <= next->stale_until;
}

/* Apply @rule to @next.via, which leads on from the current visit. Returns whether it is in. */
static bool offer(struct teller *teller, struct visit next,
		  enum provcap_story_rule rule)
{
	const struct provcap_graph_edge *edge = &next.via;
	struct provcap_graph_node *far = teller->backward ? edge->from :
							    edge->to;
	struct provcap_story *story = teller->story;
	struct provcap_story_step step = { .rule = rule };
	const struct provcap_timeline *timeline;
	const struct provcap_act *act;

	if (next.via.inferred == PROVCAP_REPEATED_READ)
		next.via.inferred = PROVCAP_RECORDED;
	if (!is_possible(teller, edge))
		return false;
	if (!provcap_story_rule_info(rule)->includes) {
		leave_out(teller, teller->visit.step, edge, rule);
		return false;
	}
	story->is_full |= story->trace->steps->len >=
			  (teller->act ? teller->act->most_steps : STEPS_MAX) +
				  story->closure->query.targets->len;
	if (story->is_full)
		return true;
	if (edge->type == PROVCAP_NETWORK_EDGE)
		next.moment = teller->backward ? PROVCAP_NEVER : 0;
	else
		next.moment = teller->backward ?
				      MIN(edge->end, teller->visit.moment) :
				      MAX(edge->begin, teller->visit.moment);
	next.for_data = stays_on_data(teller, edge);
	step.step = (struct provcap_step){ .node = far,
					   .moment = next.moment,
					   .via = *edge,
					   .parent = &teller->visit.step->step,
					   .followed = edge->carries_data };
	if (far->kind == PROVCAP_NODE_PROCESS && edge->carries_data) {
		timeline = timeline_of(teller, far, next.moment);
		act = provcap_timeline_find(timeline, edge);
		if (act && is_empty(timeline, act, &next))
			return false;
		/* Only the timeline of its process shows where a burst stopped. */
		if (act && provcap_is_burst(edge) &&
		    next.moment > act->edge.end) {
			if (!teller->backward)
				return false;
			step.step.moment = next.moment = act->edge.end;
		}
		step.unit =
			act && timeline->role == PROVCAP_SERVER ? act->unit : 0;
	}
	next.step = find_or_add(teller, step);
	next.step->on_path_of_data |= next.for_data;
	if (!g_hash_table_contains(story->edges, edge))
		g_hash_table_add(story->edges, g_memdup2(edge, sizeof(*edge)));
	if (edge->carries_data)
		g_queue_push_tail(&teller->pending[next.for_data],
				  g_memdup2(&next, sizeof(next)));
	return true;
}

/*
 * Returns false if this way of visiting the node has been taken with as good a moment. Otherwise
 * *@judged is that moment, up to which or from which the edges have been judged already.
 */
static bool is_news(struct teller *teller, u64 unit, u64 variant, u64 *judged)
{
	const struct visit *visit = &teller->visit;
	g_autoptr(GBytes) key =
		key_of((struct place){ visit->step->step.node, unit, variant });
	const u64 *best = g_hash_table_lookup(teller->visited, key);

	if (best && (teller->backward ? visit->moment <= *best :
					visit->moment >= *best))
		return false;
	*judged = best ? *best : PROVCAP_NEVER;
	g_hash_table_insert(teller->visited, g_steal_pointer(&key),
			    g_memdup2(&visit->moment, sizeof(visit->moment)));
	return true;
}

/* Whether time allows @edge to go on from the current visit, and did not at the @judged moment. */
static bool is_due(const struct teller *teller,
		   const struct provcap_graph_edge *edge, u64 judged)
{
	bool again = judged != PROVCAP_NEVER && !edge->lasting;

	if (teller->backward)
		return edge->begin <= teller->visit.moment &&
		       !(again && edge->begin <= judged);
	return edge->end >= teller->visit.moment &&
	       !(again && edge->end >= judged);
}

/* Two visits with one unit and one variant would get the same answers from the rules. */
static u64 variant_of(const struct teller *teller,
		      const struct provcap_timeline *timeline,
		      const struct provcap_act *near)
{
	if (!near)
		return 0;
	if (provcap_is_burst(&near->edge) && timeline->role != PROVCAP_PLAIN)
		return near->edge.begin << 3;
	if (!teller->backward &&
	    (timeline->role != PROVCAP_PLAIN || provcap_is_screen(near->other)))
		return near->edge.begin << 3 | near->other->kind;
	if (timeline->role == PROVCAP_LAUNCHER || near->unit == PROVCAP_NO_UNIT)
		return near->edge.begin << 3 | 1;
	return 4 | teller->visit.for_data << 1 |
	       provcap_is_keyboard(near->other);
}

/* The act by which the search has come to a process. An act with no edge goes with the one before. */
static const struct provcap_act *
near_act(const struct teller *teller, const struct provcap_timeline *timeline)
{
	if (teller->visit.via.from)
		return provcap_timeline_find(timeline, &teller->visit.via);
	if (!teller->act || timeline->role == PROVCAP_PLAIN)
		return NULL;
	return provcap_timeline_latest(timeline, teller->act->thread,
				       teller->act->moment);
}

/* An answer in a dialogue is to the client's last message, whichever request began the burst. */
static const struct provcap_act *
date_answer(const struct teller *teller,
	    const struct provcap_timeline *timeline,
	    const struct provcap_act *near, struct provcap_act *dated)
{
	const struct provcap_act *message;

	if (!near || near->inward || !near->is_dialogue || !near->channel)
		return near;
	message = provcap_timeline_last_input(timeline, near,
					      teller->visit.moment);
	*dated = *near;
	dated->unit = message ? message->unit : PROVCAP_NO_UNIT;
	return dated;
}

/* In a dialogue a message has surely come, whenever the last read began. */
static bool may_be_empty(const struct provcap_act *input)
{
	return input->waits && provcap_is_stream(input->other) &&
	       !input->is_dialogue;
}

static void visit_process(struct teller *teller)
{
	const struct visit *visit = &teller->visit;
	struct provcap_story_step *step = visit->step;
	const struct provcap_timeline *timeline =
		timeline_of(teller, step->step.node, visit->moment);
	struct provcap_act dated;
	const struct provcap_act *near = date_answer(
		teller, timeline, near_act(teller, timeline), &dated);
	struct provcap_question question = { .timeline = timeline,
					     .for_data = visit->for_data,
					     .input_is_given =
						     !teller->backward,
					     .files = teller->memory->files };
	guint found = 0, passed_on = 0;
	bool stops;
	u64 judged;

	step->role = timeline->role;
	if (timeline->role == PROVCAP_PLAIN || !near)
		teller->story->is_partial |=
			teller->backward ? timeline->first :
					   timeline->last != PROVCAP_NEVER;
	if (!is_news(teller, near ? near->unit : PROVCAP_EVERY_UNIT,
		     variant_of(teller, timeline, near), &judged))
		return;
	for (guint i = 0; i < timeline->acts->len; i++) {
		const struct provcap_act *far = provcap_act_at(timeline, i);

		if (far->inward != teller->backward ||
		    !is_due(teller, &far->edge, judged) ||
		    (teller->backward && !far->edge.carries_data &&
		     visit->via.from))
			continue;
		question.input = teller->backward ? far : near;
		question.output = teller->backward ? near : far;
		if (!offer(teller,
			   (struct visit){ .via = far->edge,
					   .is_one_message = far->is_dialogue,
					   .may_be_empty = teller->backward &&
							   may_be_empty(far) },
			   provcap_judge_process(&question)))
			continue;
		found++;
		passed_on += !near || far->other != near->other;
	}
	if (timeline->role != PROVCAP_SERVER || !near ||
	    judged != PROVCAP_NEVER)
		return;
	stops = !teller->backward && !passed_on;
	if ((near->unit == PROVCAP_NO_UNIT && !found) ||
	    (stops && provcap_is_burst(&near->edge)))
		step->end = PROVCAP_NO_REQUEST;
	else if (stops && near->edge.type == PROVCAP_EVENT_SOCKET_RECEIVE)
		step->end = PROVCAP_KEPT_IN_MEMORY;
}

static bool collect(void *edges, const struct provcap_graph_edge *edge,
		    bool ending)
{
	g_array_append_vals(edges, edge, 1);
	return ((GArray *)edges)->len < 2 * STEPS_MAX;
}

/* The edges that time allows to go on from the current visit. */
static GArray *edges_onward(const struct teller *teller)
{
	struct provcap_graph_node *node = teller->visit.step->step.node;
	GArray *edges =
		g_array_new(FALSE, FALSE, sizeof(struct provcap_graph_edge));

	provcap_scan_edges(node->graph,
			   (struct provcap_edge_query){
				   .scan = teller->backward ?
						   PROVCAP_EDGES_INTO :
						   PROVCAP_EDGES_OUT_OF,
				   .node = node,
				   .moment = teller->visit.moment,
				   .with_repeats = true,
				   .visit = collect,
				   .context = edges });
	teller->story->is_partial |= edges->len == 2 * STEPS_MAX;
	return edges;
}

/* All who read the target are in its story, however routine a file it is. */
static enum provcap_story_rule
judge_content(struct teller *teller, const struct provcap_graph_edge *edge)
{
	bool is_target = !teller->visit.via.from;
	enum provcap_story_rule rule;

	if (!edge->carries_data)
		return PROVCAP_BY_TOUCHED;
	if (teller->backward ? edge->end < teller->since :
			       edge->begin > teller->until && !is_target)
		return PROVCAP_BY_OVERWRITTEN;
	if (teller->backward || is_target ||
	    edge->to->kind != PROVCAP_NODE_PROCESS)
		return PROVCAP_BY_CONTENT;
	rule = provcap_judge_file(teller->memory->files, edge, true);
	return rule == PROVCAP_BY_FLOW ? PROVCAP_BY_CONTENT : rule;
}

static void visit_file(struct teller *teller)
{
	const struct visit *visit = &teller->visit;
	struct provcap_graph_node *file = visit->step->step.node;
	const struct provcap_file_habits *habits =
		provcap_file_habits(teller->memory->files, file);
	g_autoptr(GArray) edges = NULL;
	u64 judged;

	if (visit->via.from && !visit->via.inferred && habits->shared &&
	    habits->changed) {
		visit->step->end = PROVCAP_MANY_WRITERS;
		return;
	}
	teller->since = 0;
	teller->until = PROVCAP_NEVER;
	if (habits->changed)
		teller->since = provcap_file_version_since(file, visit->moment);
	if (habits->changed && !teller->backward)
		teller->until = provcap_file_version_until(file, visit->moment);
	if (!is_news(teller, teller->since, 0, &judged))
		return;
	edges = edges_onward(teller);
	for (guint i = 0; i < edges->len; i++) {
		const struct provcap_graph_edge *edge =
			&g_array_index(edges, struct provcap_graph_edge, i);

		if (is_due(teller, edge, judged) &&
		    (edge->carries_data || !visit->via.from))
			offer(teller, (struct visit){ .via = *edge },
			      judge_content(teller, edge));
	}
}

static void cross(struct teller *teller, const struct provcap_timeline *channel)
{
	g_autoptr(GPtrArray) ends = provcap_find_other_ends(
		channel->node, &teller->story->closure->query);

	for (guint i = 0; i < ends->len; i++) {
		struct provcap_graph_node *end = ends->pdata[i];
		struct visit next = {
			.via = { .from = teller->backward ? end : channel->node,
				 .to = teller->backward ? channel->node : end,
				 .time = channel->node->time,
				 .type = PROVCAP_NETWORK_EDGE,
				 .carries_data = true },
			.stretch = { 0, PROVCAP_NEVER },
		};

		if (teller->visit.via.from)
			next.stretch = provcap_stream_stretch(
				channel, &teller->visit.via, end);
		offer(teller, next, PROVCAP_BY_OTHER_END);
	}
}

/* For a target, or the other end of a connection. If its stretch has nothing, all is taken. */
static void take_whole_stream(struct teller *teller)
{
	g_autoptr(GArray) edges = edges_onward(teller);
	struct provcap_stretch stretch = teller->visit.stretch;
	guint taken = 0;

	for (int pass = 0; pass < 2 && !taken; pass++) {
		for (guint i = 0; i < edges->len; i++) {
			const struct provcap_graph_edge *edge = &g_array_index(
				edges, struct provcap_graph_edge, i);

			if (pass || (edge->time >= stretch.since &&
				     edge->time <= stretch.until))
				taken += offer(teller,
					       (struct visit){ .via = *edge },
					       edge->carries_data ?
						       PROVCAP_BY_CONSUMED :
						       PROVCAP_BY_TOUCHED);
		}
	}
}

static void explain_other_messages(struct teller *teller,
				   const struct provcap_timeline *channel)
{
	for (guint i = 0; teller->story->explains && i < channel->acts->len;
	     i++) {
		const struct provcap_act *act = provcap_act_at(channel, i);

		if (act->inward == teller->backward &&
		    is_due(teller, &act->edge, PROVCAP_NEVER) &&
		    !g_hash_table_contains(teller->story->edges, &act->edge))
			offer(teller, (struct visit){ .via = act->edge },
			      PROVCAP_BY_OTHER_MESSAGE);
	}
}

static void visit_stream(struct teller *teller)
{
	const struct visit *visit = &teller->visit;
	struct provcap_graph_node *node = visit->step->step.node;
	bool has_crossed = visit->via.from &&
			   visit->via.type == PROVCAP_NETWORK_EDGE;
	const struct provcap_timeline *channel;
	struct provcap_graph_edge given = visit->via;
	g_autoptr(GArray) matches = NULL;
	u64 judged;

	if (visit->is_one_message) {
		given.begin = given.end = visit->moment;
		given.lasting = PROVCAP_MOMENTARY;
	}
	if (!is_news(teller, has_crossed ? visit->stretch.since : given.begin,
		     has_crossed | provcap_is_burst(&given) << 1 |
			     visit->may_be_empty << 2,
		     &judged))
		return;
	if (has_crossed || !visit->via.from)
		take_whole_stream(teller);
	if (has_crossed)
		return;
	channel = timeline_of(teller, node, visit->moment);
	if (visit->via.from)
		matches = (teller->backward ? provcap_stream_writes :
					      provcap_stream_reads)(
			channel, &given, visit->moment);
	for (guint i = 0; matches && i < matches->len; i++) {
		const struct provcap_match *match =
			&g_array_index(matches, struct provcap_match, i);
		struct visit next = {
			.via = match->act->edge,
			.may_be_empty = !teller->backward && match->is_leftover,
			.stale_until =
				MAX(match->superseded_at,
				    visit->may_be_empty ? match->read_at : 0)
		};

		if (!match->is_leftover || !visit->may_be_empty)
			offer(teller, next, PROVCAP_BY_CONSUMED);
	}
	if (!visit->step->left_out)
		explain_other_messages(teller, channel);
	if (node->kind == PROVCAP_NODE_SOCKET && !(matches && matches->len))
		cross(teller, channel);
}

static void search(struct teller *teller)
{
	struct visit *next;

	while ((next = g_queue_pop_head(&teller->pending[true]) ?:
			       g_queue_pop_head(&teller->pending[false]))) {
		const struct provcap_graph_node *node = next->step->step.node;

		teller->visit = *next;
		g_free(next);
		provcap_story_memory_trim(teller->memory,
					  teller->act ? ACT_KEPT_ACTS_MAX :
							KEPT_ACTS_MAX);
		if (teller->story->is_full)
			continue;
		if (node->kind == PROVCAP_NODE_PROCESS)
			visit_process(teller);
		else if (provcap_is_stream(node))
			visit_stream(teller);
		else
			visit_file(teller);
	}
}

/*
 * Whether @step, below which nothing hangs, only joins two processes that the story has: it is
 * a local channel, a fork that has only talked to its parent or called exec, or a helper whose
 * output a shell has read on the way to a command.
 */
static bool is_detour(const struct teller *teller,
		      const struct provcap_story_step *step,
		      GHashTable *joining)
{
	const struct provcap_graph_node *node = step->step.node;

	if (!step->step.parent || step->step.links->len || step->end)
		return false;
	if (provcap_is_stream(node))
		return !(node->traits & PROVCAP_OVER_IP) &&
		       (teller->backward ||
			g_hash_table_contains(joining, node));
	if (node->kind != PROVCAP_NODE_PROCESS || !teller->backward)
		return false;
	if (node->traits & PROVCAP_RAN_PROGRAM)
		return !step->on_path_of_data &&
		       step->step.via.type == PROVCAP_EVENT_PIPE_WRITE;
	return (provcap_is_stream(step->step.via.to) ||
		step->step.via.type == PROVCAP_EVENT_PROCESS_EXEC);
}

static int compare_links(const void *first, const void *second)
{
	const struct provcap_link *a = first, *b = second;

	return COMPARE(provcap_is_lineage(a->edge), provcap_is_lineage(b->edge)) ?:
		       COMPARE(a->edge->begin, b->edge->begin);
}

static gboolean has_lost_end(void *key, void *value, void *nodes)
{
	const struct provcap_graph_edge *edge = key;

	return !g_hash_table_contains(nodes, edge->from) ||
	       !g_hash_table_contains(nodes, edge->to);
}

/* Link each step to its parent, and drop the detours. A step always comes after its parent. */
static void arrange(struct teller *teller)
{
	g_autoptr(GHashTable) joining = g_hash_table_new(NULL, NULL);
	g_autoptr(GList) edges = g_hash_table_get_keys(teller->story->edges);
	struct provcap_trace *trace = teller->story->trace;

	for (const GList *edge = edges; edge; edge = edge->next)
		g_hash_table_add(
			joining,
			((struct provcap_graph_edge *)edge->data)->from);
	for (guint i = trace->steps->len; i--;) {
		struct provcap_story_step *step = trace->steps->pdata[i];
		struct provcap_step *parent = step->step.parent;
		struct provcap_link link = { &step->step.via, &step->step,
					     true };

		if (is_detour(teller, step, joining)) {
			leave_out(teller, (struct provcap_story_step *)parent,
				  link.edge, PROVCAP_BY_DETOUR);
			g_ptr_array_remove_index(trace->steps, i);
			continue;
		}
		g_array_sort(step->step.links, compare_links);
		provcap_graph_describe(step->step.node);
		g_hash_table_insert(trace->step_of, step->step.node, step);
		if (parent) {
			g_array_append_val(parent->links, link);
			g_ptr_array_add(trace->edges, &step->step.via);
		}
	}
	g_hash_table_foreach_remove(teller->story->edges, has_lost_end,
				    trace->step_of);
}

static struct provcap_story *new_story(const struct provcap_trace *closure,
				       bool explains)
{
	struct provcap_trace trace = {
		.query = closure->query,
		.steps = g_ptr_array_new_with_free_func(free_step),
		.step_of = g_hash_table_new(NULL, NULL),
		.edges = g_ptr_array_new(),
		.cut_short = closure->cut_short,
		.before_window = closure->before_window,
		.after_window = closure->after_window,
		.coverages = g_ptr_array_ref(closure->coverages),
	};
	struct provcap_story story = { g_memdup2(&trace, sizeof(trace)),
				       closure,
				       provcap_edge_set_new(g_free),
				       explains,
				       false,
				       false };

	return g_memdup2(&story, sizeof(story));
}

static void begin_at(struct teller *teller, struct provcap_graph_node *target)
{
	const struct provcap_story_act *act = teller->act;
	struct visit *visit = &teller->visit;

	*visit = (struct visit){ .moment = teller->backward ? PROVCAP_NEVER : 0,
				 .for_data = true,
				 .stretch.until = PROVCAP_NEVER };
	if (act)
		visit->moment = act->moment;
	visit->step =
		find_or_add(teller, (struct provcap_story_step){
					    .step = { .node = target,
						      .moment = visit->moment,
						      .followed = true } });
	if (act && act->edge)
		offer(teller, (struct visit){ .via = *act->edge },
		      PROVCAP_BY_FLOW);
	else
		g_queue_push_tail(&teller->pending[true],
				  g_memdup2(visit, sizeof(*visit)));
}

/*
 * The story has the caveats of @closure, since a missing record could have changed any rule's
 * verdict. If that is too large to have been judged, it has those of its own steps.
 */
static struct provcap_story *tell(const struct provcap_trace *closure,
				  const struct provcap_story_act *act,
				  struct provcap_story_memory *memory,
				  bool explains)
{
	g_autoptr(GHashTable) possible = provcap_edge_set_new(NULL);
	g_autoptr(GHashTable) steps = new_places(NULL),
			      visited = new_places(g_free);
	struct teller teller = { .story = new_story(closure, explains),
				 .backward = closure->query.backward,
				 .act = act,
				 .possible = closure->too_large ? NULL :
								  possible,
				 .memory = memory,
				 .steps = steps,
				 .visited = visited };
	const GPtrArray *targets = closure->query.targets;

	for (guint i = 0; teller.possible && i < closure->edges->len; i++)
		g_hash_table_add(possible, closure->edges->pdata[i]);
	for (guint i = 0; i < targets->len; i++)
		begin_at(&teller, targets->pdata[i]);
	search(&teller);
	arrange(&teller);
	teller.story->trace->caveats =
		closure->caveats ?
			g_ptr_array_ref(closure->caveats) :
			provcap_trace_find_caveats(teller.story->trace);
	return teller.story;
}

struct provcap_story *provcap_story_tell(const struct provcap_trace *closure,
					 bool explains)
{
	struct provcap_story_memory memory;
	struct provcap_story *story;

	provcap_story_memory_init(&memory);
	story = tell(closure, NULL, &memory, explains);
	provcap_story_memory_clear(&memory);
	return story;
}

struct provcap_story *
provcap_story_tell_of_act(const struct provcap_trace *closure,
			  const struct provcap_story_act *act,
			  struct provcap_story_memory *memory)
{
	return tell(closure, act, memory, false);
}

void provcap_story_free(struct provcap_story *story)
{
	if (!story)
		return;
	provcap_trace_free(story->trace);
	g_hash_table_unref(story->edges);
	g_free(story);
}
