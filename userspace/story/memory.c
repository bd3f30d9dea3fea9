// SPDX-License-Identifier: GPL-2.0
/* Decides how much of a timeline to load. */
#include "memory.h"
#include "units.h"

#define REACH 20000
#define THRIFTY_REACH 400
#define GROWTH 4
/* The request that an act is for has mostly begun, and been answered, within these times of it. */
#define BEFORE (2 * NSEC_PER_SEC)
#define AFTER (200 * NSEC_PER_MSEC)

void provcap_story_memory_init(struct provcap_story_memory *memory)
{
	*memory = (struct provcap_story_memory){
		g_hash_table_new_full(NULL, NULL, NULL, g_free),
		g_hash_table_new_full(NULL, NULL, NULL, provcap_timeline_free),
		0
	};
}

void provcap_story_memory_clear(struct provcap_story_memory *memory)
{
	g_clear_pointer(&memory->files, g_hash_table_unref);
	g_clear_pointer(&memory->timelines, g_hash_table_unref);
}

void provcap_story_memory_trim(struct provcap_story_memory *memory,
			       size_t most_acts)
{
	if (memory->kept_acts <= most_acts)
		return;
	g_hash_table_remove_all(memory->timelines);
	memory->kept_acts = 0;
}

/* Any other process may pass on what it took in long before. */
static bool is_enough(const struct provcap_timeline *timeline, u64 moment)
{
	u64 time = provcap_timeline_time(timeline, moment);

	if (timeline->reach >= REACH ||
	    (!timeline->first && timeline->last == PROVCAP_NEVER))
		return true;
	return (timeline->node->kind != PROVCAP_NODE_PROCESS ||
		timeline->role == PROVCAP_SERVER) &&
	       (!timeline->first ||
		provcap_timeline_time(timeline, timeline->first) + BEFORE <=
			time) &&
	       (timeline->last == PROVCAP_NEVER ||
		time + AFTER <=
			provcap_timeline_time(timeline, timeline->last));
}

const struct provcap_timeline *
provcap_story_timeline(struct provcap_story_memory *memory,
		       struct provcap_graph_node *node, u64 moment,
		       bool is_thrifty)
{
	struct provcap_timeline *timeline =
		g_hash_table_lookup(memory->timelines, node);

	for (int reach = is_thrifty ? THRIFTY_REACH : REACH;;
	     reach = MIN(GROWTH * reach, REACH)) {
		if (timeline && timeline->first <= moment &&
		    moment <= timeline->last && is_enough(timeline, moment))
			return timeline;
		timeline = provcap_timeline_load(node, moment, reach);
		if (node->kind == PROVCAP_NODE_PROCESS)
			provcap_units_divide(timeline);
		memory->kept_acts += timeline->acts->len;
		g_hash_table_insert(memory->timelines, node, timeline);
		if (reach == REACH)
			return timeline;
	}
}
