// SPDX-License-Identifier: GPL-2.0
/*
 * Records flows, leaving out those that the flow cache shows to be repeats.
 *
 * When a process writes to an object, this also records the read of each thread
 * that is blocked on that object (see inflight.h). If such a thread is
 * relaying, as splice() does, its write is recorded in turn, and so on along
 * the chain.
 */
#include <linux/module.h>
#include <linux/random.h>
#include <linux/timer.h>
#include <linux/vmalloc.h>

#include "common/flow_cache.h"
#include "compat/compat.h"
#include "flow.h"
#include "inflight.h"
#include "object/terminal.h"
#include "sharing.h"
#include "state/op_state.h"
#include "state/task_flags.h"

/* The longest chain of blocked relays that one write is followed through. */
#define RELAY_DEPTH_MAX 6
/* How many readers one write may reach through relays, which can form a loop. */
#define RELAYED_READERS_MAX 1024
/*
 * How many of the readers that one write reaches get the path in their record. A deep path
 * takes a hundred times as long as the rest of a record, and preemption is off.
 */
#define READERS_WITH_PATH_MAX 16

static bool flow_cache = true;
module_param(flow_cache, bool, 0444);
MODULE_PARM_DESC(
	flow_cache,
	"Record a repeated read or write only if its source has new data (default on)");

/* True if both the parameter and the policy allow the cache. */
static bool caching __read_mostly;
struct provcap_cache *provcap_flow_cache __read_mostly;
static DEFINE_PER_CPU(int, relayed_readers);

static void on_cache_expired(struct timer_list *timer);
static DEFINE_TIMER(cache_timer, on_cache_expired);

static bool record_uncached(struct task_struct *task,
			    const struct provcap_object *object,
			    enum provcap_direction direction,
			    struct provcap_skip *skip, int depth);

static __always_inline struct provcap_flow_end
task_endpoint(struct task_struct *task)
{
	struct provcap_node node = provcap_task_node(task);

	return provcap_process_end(task, provcap_flow_key(&node));
}

/*
 * Describe in @flow a flow between @task and @object, and return whether the flow
 * cache says that it needs no record. The caller has set @flow->period.
 *
 * A process that reads our device uses the cache even when it is turned off.
 * Otherwise each record that it wrote out would cause another, without end.
 */
static __always_inline bool is_cached(struct provcap_flow *flow,
				      struct task_struct *task,
				      struct provcap_flow_end object,
				      enum provcap_direction direction)
{
	flow->source = direction == PROVCAP_IN ? object : task_endpoint(task);
	flow->sink = direction == PROVCAP_IN ? task_endpoint(task) : object;
	return provcap_cache_lookup(provcap_flow_cache, flow) &&
	       (READ_ONCE(caching) ||
		provcap_task_flag_test(task, PROVCAP_TASK_READER));
}

/*
 * Record a flow unless it can be skipped, and return whether it was. @key is the cache key of
 * @object, and @depth is the number of relays that led here.
 */
static __always_inline bool record_or_skip(struct task_struct *task,
					   const struct provcap_object *object,
					   u64 key,
					   enum provcap_direction direction,
					   struct provcap_skip *skip, int depth)
{
	skip->hot.burst = NULL;
	skip->flow.period = object->remote && direction == PROVCAP_IN ?
				    provcap_remote_period() :
				    0;
	return is_cached(&skip->flow, task,
			 provcap_object_end(key, object->mapped), direction) ||
	       record_uncached(task, object, direction, skip, depth);
}

static noinline void record(struct task_struct *task,
			    const struct provcap_object *object, u64 key,
			    enum provcap_direction direction, int depth)
{
	struct provcap_skip skip;

	record_or_skip(task, object, key, direction, &skip, depth);
}

/* A terminal that echoes also copies its input to its output. */
static noinline void record_echo(struct task_struct *task,
				 const struct provcap_object *input, int depth)
{
	struct provcap_object output = *input;

	provcap_terminal_turn_to_output(&output);
	record(task, &output, provcap_flow_key(&output.node), PROVCAP_OUT,
	       depth);
}

static __always_inline void record_write(struct task_struct *task,
					 const struct provcap_object *object,
					 u64 key, int depth)
{
	record(task, object, key, PROVCAP_OUT, depth);
	if (unlikely(object->echoes))
		record_echo(task, object, depth);
}

/*
 * Whether @reader is relaying @read, and if so to which @sink. There is no need
 * to retry if the state is changing: @reader is then in a write hook, where it
 * will see that it has new data and record the write itself.
 */
static bool find_relay(struct task_struct *reader, u64 read,
		       struct provcap_object *sink)
{
	struct provcap_relay_state *relay =
		provcap_op_state_find(PROVCAP_OP_RELAY, reader);
	unsigned int version;

	if (!relay)
		return false;
	version = raw_seqcount_begin(&relay->changes);
	*sink = data_race(relay->sink);
	return data_race(relay->read) == read &&
	       !read_seqcount_retry(&relay->changes, version);
}

/*
 * @object has been written to, so record the read of each thread that is
 * waiting for its data.
 */
static noinline void
record_inflight_readers(const struct provcap_object *object, u64 key, int depth)
{
	struct provcap_inflight_walk walk = { provcap_inflight_key(object,
								   key) };
	struct task_struct *reader;
	struct provcap_object other;
	int readers = 0;

	if (!depth)
		__this_cpu_write(relayed_readers, 0);

	rcu_read_lock();
	while ((reader = provcap_inflight_next(&walk))) {
		if (depth && __this_cpu_inc_return(relayed_readers) >
				     RELAYED_READERS_MAX) {
			provcap_event_lose(
				provcap_object_event(object, PROVCAP_IN));
			break;
		}
		provcap_object_for_reader(&other, object, reader);
		if (++readers > READERS_WITH_PATH_MAX)
			other.file = NULL;
		record(reader, &other, key, PROVCAP_IN, depth);

		if (!find_relay(reader, walk.read, &other))
			continue;
		if (depth == RELAY_DEPTH_MAX)
			provcap_event_lose(
				provcap_object_event(&other, PROVCAP_OUT));
		else
			record_write(reader, &other,
				     provcap_flow_key(&other.node), depth + 1);
	}
	rcu_read_unlock();
}

enum outcome {
	RECORDED,
	IN_BURST,
	DROPPED,
	HIDDEN,
	HIDDEN_AGAIN
};

/*
 * A hidden flow is told of in the next sensor.missed, and is then treated like a recorded
 * one. Otherwise the flows that it feeds would be skipped as repeats, and a trace could
 * not tell that they may carry its data. It is cached under a stamp of its own, which
 * lasts until the next report and never passes for that of a record.
 */
static enum outcome hide(struct provcap_event *event,
			 const struct provcap_object *object,
			 struct provcap_flow *flow)
{
	flow->period += (u64)provcap_missed_epoch() << 40;
	if (provcap_cache_lookup(provcap_flow_cache, flow))
		return HIDDEN_AGAIN;
	provcap_event_add_node(event, PROVCAP_FIELD_FILE, &object->node);
	provcap_event_missed(event, PROVCAP_MISS_HIDDEN);
	return HIDDEN;
}

/* Not inlined, so that the event is off the stack before relays are followed. */
static noinline enum outcome submit(struct task_struct *task,
				    const struct provcap_object *object,
				    enum provcap_direction direction,
				    struct provcap_skip *skip)
{
	struct provcap_event event;
	bool submitted;

	provcap_event_begin_for(&event, provcap_object_event(object, direction),
				task);
	if (!provcap_event_wanted(&event, object->file))
		return hide(&event, object, &skip->flow);
	provcap_event_add_object(&event, object);
	if (skip->hot.burst)
		submitted = provcap_burst_submit(&skip->hot, &event, object,
						 direction);
	else
		submitted = provcap_event_submit(&event);
	return submitted ? RECORDED : DROPPED;
}

/* Returns whether the flow was part of a burst, and so got no record after all. */
static noinline bool record_uncached(struct task_struct *task,
				     const struct provcap_object *object,
				     enum provcap_direction direction,
				     struct provcap_skip *skip, int depth)
{
	struct provcap_flow *flow = &skip->flow;
	u64 key = direction == PROVCAP_IN ? flow->source.key : flow->sink.key;
	enum outcome outcome = IN_BURST;

	if (object->is_stream && READ_ONCE(caching))
		provcap_burst_find(&skip->hot, task, object, flow->pair, key);
	if (!skip->hot.burst ||
	    !provcap_burst_skip(&skip->hot, task, direction))
		outcome = submit(task, object, direction, skip);
	if (outcome == HIDDEN_AGAIN)
		return false;
	provcap_cache_deliver(provcap_flow_cache, flow);
	if (direction == PROVCAP_OUT &&
	    provcap_inflight_may_have_readers(
		    provcap_inflight_key(object, key)))
		record_inflight_readers(object, key, depth);
	/*
	 * Cache the flow last. Otherwise another thread could skip the same
	 * flow and record what follows from it before the readers above are
	 * recorded.
	 */
	if (outcome != DROPPED)
		provcap_cache_remember(provcap_flow_cache, flow);
	return outcome == IN_BURST;
}

/*
 * Save where the data of the current thread's in-flight @read will go. A system
 * call such as sendfile() runs both its read and write hooks first and may
 * block afterwards, so whoever supplies the data must record the write again.
 */
static noinline void save_relay(u64 read, const struct provcap_object *sink)
{
	struct provcap_relay_state *relay =
		provcap_op_state_claim(PROVCAP_OP_RELAY, current);

	if (!relay) {
		provcap_event_lose(provcap_object_event(sink, PROVCAP_OUT));
		return;
	}
	raw_write_seqcount_begin(&relay->changes);
	relay->read = read;
	provcap_object_copy_detached(&relay->sink, sink);
	raw_write_seqcount_end(&relay->changes);
	/*
	 * Pairs with a writer's increment of this process's generation: either
	 * the writer sees this state, or we see the new generation.
	 */
	smp_mb();
}

bool provcap_flow_unless_skipped(const struct provcap_object *object,
				 enum provcap_direction direction,
				 struct provcap_skip *skip)
{
	u64 key = provcap_flow_key(&object->node);
	bool skipped;
	u64 read;

	if (direction == PROVCAP_IN) {
		if (unlikely(!provcap_inflight_enter(
			    provcap_inflight_key(object, key))))
			provcap_event_lose(
				provcap_object_event(object, PROVCAP_IN));
		return record_or_skip(current, object, key, PROVCAP_IN, skip,
				      0);
	}

	read = provcap_inflight_may_own() ? provcap_inflight_own(false) : 0;
	if (unlikely(read))
		save_relay(read, object);
	skipped = record_or_skip(current, object, key, PROVCAP_OUT, skip, 0);
	if (unlikely(object->echoes))
		record_echo(current, object, 0);
	return skipped;
}

void provcap_flow(const struct provcap_object *object,
		  enum provcap_direction direction)
{
	struct provcap_skip skip;

	provcap_flow_unless_skipped(object, direction, &skip);
}

void provcap_flow_relay(struct file *out)
{
	struct provcap_object sink;
	u64 read;

	if (!provcap_object_of_file(&sink, out, PROVCAP_OUT))
		return;
	read = provcap_inflight_own(true);
	if (read)
		save_relay(read, &sink);
	else if (provcap_inflight_displaced())
		provcap_event_lose(provcap_object_event(&sink, PROVCAP_OUT));
	record_write(current, &sink, provcap_flow_key(&sink.node), 0);
}

/*
 * No writer records this read, so it has to follow its own relay. A socket can be
 * spliced only into a pipe.
 */
void provcap_flow_dequeued(const struct provcap_object *object)
{
	u64 read = provcap_inflight_own(true);
	struct provcap_object sink;

	provcap_flow_into(current, object);
	if (read && unlikely(find_relay(current, read, &sink)) &&
	    sink.type == PROVCAP_OBJECT_PIPE)
		record_write(current, &sink, provcap_flow_key(&sink.node), 0);
}

void provcap_flow_into(struct task_struct *task,
		       const struct provcap_object *object)
{
	record(task, object, provcap_flow_key(&object->node), PROVCAP_IN, 0);
}

void provcap_flow_add_blocked_read(struct task_struct *thread,
				   struct file *file)
{
	struct provcap_object object;

	if (provcap_object_of_file(&object, file, PROVCAP_IN))
		provcap_inflight_add_blocked(
			thread,
			provcap_inflight_key(&object,
					     provcap_flow_key(&object.node)));
}

void provcap_flow_node_received(const struct provcap_node *node, bool mapped)
{
	struct provcap_flow_end sink =
		provcap_object_end(provcap_flow_key(node), mapped);

	provcap_cache_touch(provcap_flow_cache, &sink);
}

void provcap_flow_task_received(struct task_struct *task)
{
	struct provcap_flow_end sink = task_endpoint(task);

	provcap_cache_touch(provcap_flow_cache, &sink);
}

void provcap_flow_new_channel(const struct provcap_node *node)
{
	provcap_cache_reset_node(provcap_flow_cache, provcap_flow_key(node));
}

u64 provcap_dedup_key(u16 type, const struct provcap_node *node, u64 detail)
{
	return provcap_cache_mix(provcap_flow_key(node) + type,
				 detail ^ provcap_flow_cache->secret[1]);
}

u64 provcap_dedup_key_of_pair(u16 type, const struct provcap_node *node,
			      const struct provcap_node *other)
{
	return provcap_dedup_key(type, node, provcap_flow_key(other));
}

bool provcap_dedup_seen(u64 key)
{
	return provcap_cache_has_key(provcap_flow_cache, key);
}

void provcap_dedup_add(u64 key)
{
	provcap_cache_add_key(provcap_flow_cache, key);
}

void provcap_dedup_remove(u64 key)
{
	provcap_cache_remove_key(provcap_flow_cache, key);
}

bool provcap_flow_cache_enabled(void)
{
	return READ_ONCE(caching);
}

void provcap_flow_allow_cache(bool allowed)
{
	WRITE_ONCE(caching, flow_cache && allowed);
}

/*
 * Empty the cache so that every flow is recorded again, for a reader that has
 * not seen the earlier records.
 */
void provcap_flow_clear_cache(void)
{
	provcap_cache_clear(provcap_flow_cache);
	/* A timer can be late by an eighth of its delay. */
	mod_timer(&cache_timer, jiffies + PROVCAP_REPEAT_SECONDS * HZ * 5 / 6);
}

/* Clearing the cache from time to time bounds how stale the last record of a flow can be. */
static void on_cache_expired(struct timer_list *timer)
{
	provcap_flow_clear_cache();
}

int provcap_flow_start(void)
{
	int error;

	provcap_flow_cache = vzalloc(sizeof(*provcap_flow_cache));
	if (!provcap_flow_cache)
		return -ENOMEM;
	get_random_bytes(provcap_flow_cache->secret,
			 sizeof(provcap_flow_cache->secret));
	error = provcap_bursts_start(provcap_flow_cache);
	if (error)
		vfree(provcap_flow_cache);
	return error;
}

void provcap_flow_stop(void)
{
	provcap_bursts_stop();
	timer_delete_sync(&cache_timer);
	vfree(provcap_flow_cache);
}
