/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The interface through which hooks report a flow: data that moves between a
 * process and an object. repeat.h has the same for open files and sockets.
 */
#ifndef PROVCAP_FLOW_H
#define PROVCAP_FLOW_H

#include "burst.h"

/* A flow that goes on is recorded again within this many seconds. */
#define PROVCAP_REPEAT_SECONDS 30

/* A flow is skipped as part of the burst in @hot or, if that has none, as a cached repeat. */
struct provcap_skip {
	struct provcap_flow flow;
	struct provcap_hot_flow hot;
};

extern struct provcap_cache *provcap_flow_cache;

static __always_inline u64 provcap_flow_key(const struct provcap_node *node)
{
	return provcap_cache_key(provcap_flow_cache, node);
}

/*
 * The key of @object in the table of in-flight reads. Each direction of a
 * connection has its own, so that a send does not reach the readers at the
 * sender's end.
 */
static inline u64 provcap_inflight_key(const struct provcap_object *object,
				       u64 key)
{
	return object->reverse ? ~key : key;
}

/* No hook runs when data arrives from another host, so assume that there is new data once a second. */
static inline u64 provcap_remote_period(void)
{
	return (u64)(jiffies / HZ + 1) << 32;
}

int provcap_flow_start(void);
void provcap_flow_stop(void);

bool provcap_flow_cache_enabled(void);
void provcap_flow_allow_cache(bool allowed);
void provcap_flow_clear_cache(void);

/*
 * Record a flow between the current process and an object, unless it is cached.
 * These and the next four need task context, with preemption off.
 */
void provcap_flow(const struct provcap_object *object,
		  enum provcap_direction direction);
/* The same. If the flow needed no record, this returns true, and @skip says why. */
bool provcap_flow_unless_skipped(const struct provcap_object *object,
				 enum provcap_direction direction,
				 struct provcap_skip *skip);
/*
 * Record a write to @out of whatever the current system call has started to
 * read, even if that data arrives later.
 */
void provcap_flow_relay(struct file *out);
/*
 * Record that the current thread has taken a message from the socket @object. The
 * message has been sent by now, so this read is never in flight.
 */
void provcap_flow_dequeued(const struct provcap_object *object);
/*
 * Record that @task, which need not be the current one, receives data from
 * @object.
 */
void provcap_flow_into(struct task_struct *task,
		       const struct provcap_object *object);
/*
 * Report that @thread has been blocked reading @file since before the hooks were
 * attached.
 */
void provcap_flow_add_blocked_read(struct task_struct *thread,
				   struct file *file);

/*
 * Tell the cache that a node or process has new data, so that the next flow out
 * of it is recorded. Call one of these after submitting an event that carries
 * data and did not go through the functions above. Any context.
 */
void provcap_flow_node_received(const struct provcap_node *node, bool mapped);
void provcap_flow_task_received(struct task_struct *task);
/*
 * Tell the cache that @node is a new channel, although an earlier one may have
 * had the same identity. Call this after submitting a record with
 * PROVCAP_RECORD_NEW_CHANNEL. Any context.
 */
void provcap_flow_new_channel(const struct provcap_node *node);

/*
 * Deduplication, for events that need only one record however often they
 * happen, such as a process's use of a capability. The hook makes a key from
 * what identifies the event, skips the event if the key has been seen, and adds
 * the key once the record is submitted.
 *
 * The keys are kept in the flow cache, so one may be evicted at any time, and
 * all are when the cache is cleared. That only costs another record.
 */
u64 provcap_dedup_key(u16 type, const struct provcap_node *node, u64 detail);
u64 provcap_dedup_key_of_pair(u16 type, const struct provcap_node *node,
			      const struct provcap_node *other);
bool provcap_dedup_seen(u64 key);
void provcap_dedup_add(u64 key);
void provcap_dedup_remove(u64 key);

#endif
