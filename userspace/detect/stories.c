// SPDX-License-Identifier: GPL-2.0
/* Keeps the index ahead of the detector, and finds the edge of an event in the graph. */
#include "graph/edges.h"
#include "stories.h"
#include "trace/completeness.h"

/* The rules for servers also go by what comes just after an act, so a story waits for that. */
#define SETTLING (150 * NSEC_PER_MSEC)
/* It then waits a little longer, so that the next events need no new index. */
#define WAIT_MAX (400 * NSEC_PER_MSEC)
/* Records that a reader makes up can shift its count of moments by this many. */
#define MOMENT_SLACK 2
#define STEPS_MAX 1000
#define BRIEF_STEPS_MAX 60

struct told {
	struct provcap_telling telling;
	struct provcap_trace frame; /* stands in for the closure */
	/* What was asked, so that the rules for one event share its story. */
	struct provcap_record_place place;
	enum provcap_question_kind question;
	u16 object;
};

static void free_told(void *data)
{
	struct told *told = data;

	provcap_story_free(told->telling.story);
	g_free(told->telling.parties);
	g_ptr_array_unref((GPtrArray *)told->frame.query.graphs);
	g_ptr_array_unref((GPtrArray *)told->frame.query.targets);
	g_ptr_array_unref(told->frame.caveats);
	g_free(told);
}

void provcap_stories_release(struct provcap_stories *stories)
{
	if (!stories->told)
		return;
	g_clear_pointer(&stories->told, g_ptr_array_unref);
	if (!stories->index || !provcap_graph_trim(stories->index->graph))
		return;
	provcap_story_memory_clear(&stories->memory);
	provcap_story_memory_init(&stories->memory);
}

void provcap_stories_close(struct provcap_stories *stories)
{
	provcap_stories_release(stories);
	g_clear_pointer(&stories->coverages, g_ptr_array_unref);
	provcap_story_memory_clear(&stories->memory);
	g_clear_pointer(&stories->index, provcap_index_close);
}

/* If another command keeps the index, this one uses that, and indexes only the rest. */
void provcap_stories_refresh(struct provcap_stories *stories)
{
	struct provcap_indexing reading = stories->indexing;

	provcap_stories_close(stories);
	stories->opened = provcap_now();
	reading.home.keeps = false;
	if (stories->indexing.home.keeps)
		stories->index = stories->open_index(stories->folder,
						     &stories->indexing, NULL);
	if (!stories->index)
		stories->index = stories->open_index(stories->folder, &reading,
						     &stories->failure);
	if (!stories->index)
		return;
	stories->index->graph->redactor = stories->redactor;
	provcap_story_memory_init(&stories->memory);
	stories->coverages =
		g_ptr_array_new_with_free_func(provcap_coverage_free);
}

static bool is_fresh(const struct provcap_stories *stories)
{
	const struct provcap_index *index = stories->index;
	u64 settled = stories->now + SETTLING;

	/* A record from the future was made by another clock, and no wait would help. */
	return index &&
	       !provcap_position_is_after(stories->position, &index->end) &&
	       (MAX(index->graph->time, stories->opened) >= settled ||
		stories->now > stories->opened + WAIT_MAX);
}

/* The index is replaced only before the first story of a record, so no telling outlives it. */
static bool prepare(struct provcap_stories *stories)
{
	u64 wait = stories->now + WAIT_MAX - provcap_now();

	if (!stories->told && !stories->failure && !is_fresh(stories)) {
		if (wait <= WAIT_MAX)
			g_usleep(wait / 1000);
		provcap_stories_refresh(stories);
	}
	if (!stories->told)
		stories->told = g_ptr_array_new_with_free_func(free_told);
	return !stories->failure;
}

struct looking {
	const struct provcap_record *record;
	const struct provcap_node *object; /* or NULL for any */
	u64 moment;
	bool inward;
	struct provcap_graph_edge found;
};

static bool take_own_edge(void *context, const struct provcap_graph_edge *edge,
			  bool ending)
{
	struct looking *looking = context;
	const struct provcap_node *other =
		&(looking->inward ? edge->from : edge->to)->key.identity;

	if (edge->time == looking->record->time && edge->carries_data &&
	    edge->type == looking->record->type &&
	    (!looking->object || (other->kind == looking->object->kind &&
				  other->number == looking->object->number)))
		looking->found = *edge;
	return !looking->found.from &&
	       (looking->inward ?
			edge->begin + MOMENT_SLACK >= looking->moment :
			edge->end <= looking->moment + MOMENT_SLACK ||
				looking->record->type ==
					PROVCAP_EVENT_FILE_MAP);
}

static void find_edge(struct looking *looking,
		      struct provcap_graph_node *process)
{
	provcap_scan_edges(
		process->graph,
		(struct provcap_edge_query){
			.scan = looking->inward ? PROVCAP_EDGES_INTO :
						  PROVCAP_EDGES_OUT_OF,
			.node = process,
			.moment = looking->inward ?
					  looking->moment + MOMENT_SLACK :
					  looking->moment - MIN(looking->moment,
								MOMENT_SLACK),
			.visit = take_own_edge,
			.context = looking });
}

static GPtrArray *array_of(void *element)
{
	GPtrArray *array = g_ptr_array_new();

	g_ptr_array_add(array, element);
	return array;
}

static struct told *tell(struct provcap_stories *stories,
			 struct provcap_graph_node *target, bool backward,
			 struct provcap_story_act act)
{
	struct told *told = g_new0(struct told, 1);

	told->frame = (struct provcap_trace){
		.query = { .graphs = array_of(target->graph),
			   .targets = array_of(target),
			   .backward = backward,
			   .until = U64_MAX },
		.too_large = true,
		.coverages = stories->coverages,
		.caveats = g_ptr_array_new(),
	};
	told->telling.moment = act.moment;
	told->telling.story =
		provcap_story_tell_of_act(&told->frame, &act, &stories->memory);
	told->telling.parties = provcap_parties_of(told->telling.story);
	g_ptr_array_add(stories->told, told);
	return provcap_index_check(stories->index, &stories->failure) ? told :
									NULL;
}

/* Whether the story of why the event happened begins with an edge that leaves its process. */
static bool is_output(const struct provcap_event *event)
{
	u16 type = event->described->entry.record->type;

	return provcap_event_info(type)->edge == PROVCAP_EDGE_OUT ||
	       event->source == PROVCAP_FROM_FILE_WRITE;
}

static struct told *tell_of_event(struct provcap_stories *stories,
				  const struct provcap_event *event,
				  enum provcap_question_kind question)
{
	const struct provcap_entry *entry = &event->described->entry;
	const struct provcap_field *object =
		provcap_record_find(entry->record, event->object);
	struct provcap_node identity =
		provcap_process_node(&entry->record->process);
	struct provcap_node_key key =
		provcap_node_key(&identity, entry->origin);
	struct provcap_graph_node *process =
		provcap_graph_find(stories->index->graph, &key);
	u64 start = provcap_index_segment_start(stories->index,
						event->place.segment);
	struct looking looking = {
		.record = entry->record,
		.object = object ? provcap_field_value(object) : NULL,
		.moment = start + event->place.index,
		.inward = question == PROVCAP_WHENCE ||
			  question == PROVCAP_WHITHER,
	};
	struct provcap_story_act act = {
		.moment = looking.moment,
		.thread = entry->record->process.tid,
		.most_steps = question == PROVCAP_BRIEFLY_WHY ?
				      BRIEF_STEPS_MAX :
				      STEPS_MAX
	};

	if (!process || !start)
		return NULL;
	if (looking.inward || is_output(event))
		find_edge(&looking, process);
	if (!looking.found.from)
		return !looking.inward ? tell(stories, process, true, act) :
					 NULL;
	act.edge = &looking.found;
	act.moment = act.edge->begin;
	return question == PROVCAP_WHITHER ?
		       tell(stories, act.edge->from, false, act) :
		       tell(stories, act.edge->to, true, act);
}

const struct provcap_telling *
provcap_stories_tell(struct provcap_stories *stories,
		     const struct provcap_event *event,
		     enum provcap_question_kind question)
{
	struct told *told;

	if (!prepare(stories))
		return NULL;
	for (guint i = 0; i < stories->told->len; i++) {
		told = stories->told->pdata[i];
		if (!memcmp(&told->place, &event->place, sizeof(told->place)) &&
		    told->question == question && told->object == event->object)
			return &told->telling;
	}
	told = tell_of_event(stories, event, question);
	if (!told) {
		if (!stories->failure)
			provcap_index_check(stories->index, &stories->failure);
		return NULL;
	}
	told->place = event->place;
	told->question = question;
	told->object = event->object;
	return &told->telling;
}

const struct provcap_telling *
provcap_stories_tell_of_send(struct provcap_stories *stories,
			     const struct provcap_party *party)
{
	const struct provcap_graph_edge *send = &party->step->via;
	struct told *told =
		tell(stories, send->to, true,
		     (struct provcap_story_act){ .moment = send->begin,
						 .edge = send,
						 .most_steps = STEPS_MAX });

	return told ? &told->telling : NULL;
}

void provcap_stories_find_caveats(struct provcap_stories *stories,
				  const struct provcap_telling *telling)
{
	struct provcap_trace *trace = telling->story->trace;

	if (!stories->coverages->len)
		g_ptr_array_add(stories->coverages,
				provcap_coverage_new(stories->index->graph));
	g_ptr_array_unref(trace->caveats);
	trace->caveats = provcap_trace_find_caveats(trace);
}
