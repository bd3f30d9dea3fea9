/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Records a burst, a flow that is repeated many times a second, as one lasting edge.
 *
 * The flow cache cannot skip a dialogue, in which each message is news. So when one thread has
 * made the same flow on a pipe or a stream socket often enough, the flow is hot. Its next record
 * has "burst=true", which says that it may go on with no further records. That holds until a
 * record of the same thread and flow has "burst=false", or until the next sensor.burst_end,
 * which comes within about a second.
 *
 * The story of a trace needs the order of the flows around everything else that a process does.
 * So any other record of the process begins a new turn. In a new turn, each hot flow is recorded
 * once plainly before it can burst again. And if the last receive of the thread was left out, that
 * is recorded first.
 *
 * The story must also tell for which client a proxy uses a shared connection. So once a process
 * has had a hot receive from a client, only the connections of its clients can be hot.
 *
 * A reader that does not know of bursts would miss flows, so they need a recorder that has asked
 * for them. All of this runs in task context, with preemption off.
 */
#ifndef PROVCAP_BURST_H
#define PROVCAP_BURST_H

#include "common/flow_cache.h"
#include "object/object.h"

struct provcap_burst;

/* One thread's flow to or from one object. */
struct provcap_hot_flow {
	struct provcap_burst *burst; /* NULL unless the flow is hot */
	u64 id;
	const atomic64_t *births; /* of the object */
};

int provcap_bursts_start(struct provcap_cache *flow_cache);
/* Call this before the policy is freed, since the record that ends bursts consults it. */
void provcap_bursts_cancel(void);
void provcap_bursts_stop(void);
/* These two may sleep. The first ends the bursts that go on; clear the flow cache after it. */
void provcap_bursts_allow(bool allowed);
/* Repeat the last sensor.burst_end, if there was one, for a recorder that may have missed it. */
void provcap_bursts_end_again(void);

/* Count a flow of @task that the flow cache cannot skip, and fill in @hot if it is hot. */
void provcap_burst_find(struct provcap_hot_flow *hot, struct task_struct *task,
			const struct provcap_object *object, u64 pair,
			u64 object_key);
/* Whether a hot flow needs no record. If so, it counts as having happened. */
bool provcap_burst_skip(const struct provcap_hot_flow *hot,
			struct task_struct *task,
			enum provcap_direction direction);
/* This takes the place of provcap_event_submit() for the record of a hot flow. */
bool provcap_burst_submit(const struct provcap_hot_flow *hot,
			  struct provcap_event *event,
			  const struct provcap_object *object,
			  enum provcap_direction direction);

#endif
