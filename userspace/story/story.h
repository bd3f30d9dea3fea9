/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A story is the part of a trace that most likely happened. It follows only edges of the graph,
 * in time order, so it always lies within the closure. rules.h says which it leaves out.
 */
#ifndef PROVCAP_STORY_H
#define PROVCAP_STORY_H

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
void provcap_story_free(struct provcap_story *story);

#endif
