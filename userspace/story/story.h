/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A story is the part of a trace that most likely happened. It follows only edges of the graph,
 * in time order, so it always lies within the closure. rules.h says which it leaves out.
 */
#ifndef PROVCAP_STORY_H
#define PROVCAP_STORY_H

#include "memory.h"
#include "rules.h"
#include "trace/trace.h"

/* Why a story ends at a step although more may lie behind it. */
enum provcap_story_end {
	PROVCAP_FOLLOWED,
	PROVCAP_NO_REQUEST, /* a server's act could not be tied to a request */
	PROVCAP_KEPT_IN_MEMORY, /* a server took data in, and its request passed none on */
	PROVCAP_MANY_WRITERS,
	PROVCAP_STORY_ENDS
};

/* A server has a step for each request. Any other node has one. */
struct provcap_story_step {
	struct provcap_step step;
	u64 unit;
	enum provcap_story_rule rule; /* the one that put @step.via in */
	enum provcap_story_end end;
	enum provcap_role role; /* of a process */
	bool on_path_of_data; /* if not, it only led to a process being started */
	/* With --explain: for each rule, how many edges it left out here, and one of them. */
	struct provcap_left_out {
		guint count;
		struct provcap_graph_edge example;
	} * left_out;
};

struct provcap_story {
	/* The steps of this trace are each a struct provcap_story_step. */
	struct provcap_trace *trace;
	const struct provcap_trace
		*closure; /* it may be too large, and then has only a part */
	GHashTable *
		edges; /* those of @trace, as provcap_edge_set_new() keeps them */
	bool explains;
	bool is_full; /* it has reached its limit of steps */
	bool is_partial; /* some node had more edges than were looked at */
};

struct provcap_story *provcap_story_tell(const struct provcap_trace *closure,
					 bool explains);

/* One act of a target, or on it. */
struct provcap_story_act {
	u64 moment;
	u32 thread;
	const struct provcap_graph_edge
		*edge; /* unless NULL, the only edge of the target to follow */
	guint most_steps;
};

/*
 * Tell only what lies behind @act, or follows from it, and look less far than for a trace.
 * @closure has one target, and counts as too large.
 */
struct provcap_story *
provcap_story_tell_of_act(const struct provcap_trace *closure,
			  const struct provcap_story_act *act,
			  struct provcap_story_memory *memory);
void provcap_story_free(struct provcap_story *story);

#endif
