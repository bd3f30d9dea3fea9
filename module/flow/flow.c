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
#include "object/socket.h"
#include "object/terminal.h"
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
static struct provcap_cache *cache __read_mostly;
static DEFINE_PER_CPU(int, relayed_readers);

static void on_cache_expired(struct timer_list *timer);
static DEFINE_TIMER(cache_timer, on_cache_expired);

static void record_uncached(struct task_struct *task,
			    const struct provcap_object *object,
			    enum provcap_direction direction,
			    struct provcap_flow *flow, int depth);

static __always_inline struct provcap_flow_end
task_endpoint(struct task_struct *task)
{
	struct provcap_node node = provcap_task_node(task);

	return (struct provcap_flow_end){
		.key = provcap_cache_key(cache, &node),
		.mapped_in = true,
		.mapped_out = provcap_task_flag_test(
			task, PROVCAP_TASK_SHARES_MEMORY),
	};
}

static __always_inline struct provcap_flow_end object_endpoint(u64 key,
							       bool mapped)
{
	return (struct provcap_flow_end){ key, mapped, mapped };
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
	return provcap_cache_lookup(cache, flow) &&
	       (READ_ONCE(caching) ||
		provcap_task_flag_test(task, PROVCAP_TASK_READER));
}

/*
 * Record a flow unless it is cached. @key is the cache key of @object, and
 * @depth is the number of relays that led here.
 */
static __always_inline void record(struct task_struct *task,
				   const struct provcap_object *object, u64 key,
				   enum provcap_direction direction, int depth)
{
	struct provcap_flow flow;

	/*
	 * No hook runs when data arrives from another host, so assume that
	 * there is new data once a second.
	 */
	flow.period = 0;
	if (object->remote && direction == PROVCAP_IN)
		flow.period = (u64)(jiffies / HZ + 1) << 32;

	if (!is_cached(&flow, task, object_endpoint(key, object->mapped),
		       direction))
		record_uncached(task, object, direction, &flow, depth);
}

static noinline void record_echo(struct task_struct *task,
				 const struct provcap_object *input, int depth)
{
	struct provcap_object output = *input;

	provcap_terminal_turn_to_output(&output);
	record(task, &output, provcap_cache_key(cache, &output.node),
	       PROVCAP_OUT, depth);
}

/* Record a write. A terminal that echoes also copies its input to its output. */
static __always_inline void record_write(struct task_struct *task,
					 const struct provcap_object *object,
					 u64 key, int depth)
{
	record(task, object, key, PROVCAP_OUT, depth);
	if (unlikely(object->echoes))
		record_echo(task, object, depth);
}

/*
 * The key of @object in the table of in-flight reads. Each direction of a
 * connection has its own, so that a send does not reach the readers at the
 * sender's end.
 */
static u64 inflight_key(const struct provcap_object *object, u64 key)
{
	return object->reverse ? ~key : key;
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
	struct provcap_inflight_walk walk = { inflight_key(object, key) };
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
				     provcap_cache_key(cache, &other.node),
				     depth + 1);
	}
	rcu_read_unlock();
}

enum outcome {
	RECORDED,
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
	if (provcap_cache_lookup(cache, flow))
		return HIDDEN_AGAIN;
	provcap_event_add_node(event, PROVCAP_FIELD_FILE, &object->node);
	provcap_event_missed(event, PROVCAP_MISS_HIDDEN);
	return HIDDEN;
}

/* Not inlined, so that the event is off the stack before relays are followed. */
static noinline enum outcome submit(struct task_struct *task,
				    const struct provcap_object *object,
				    enum provcap_direction direction,
				    struct provcap_flow *flow)
{
	struct provcap_event event;

	provcap_event_begin_for(&event, provcap_object_event(object, direction),
				task);
	if (!provcap_event_wanted(&event, object->file))
		return hide(&event, object, flow);
	provcap_event_add_object(&event, object);
	return provcap_event_submit(&event) ? RECORDED : DROPPED;
}

static noinline void record_uncached(struct task_struct *task,
				     const struct provcap_object *object,
				     enum provcap_direction direction,
				     struct provcap_flow *flow, int depth)
{
	enum outcome outcome = submit(task, object, direction, flow);

	if (outcome == HIDDEN_AGAIN)
		return;
	provcap_cache_deliver(cache, flow);
	if (direction == PROVCAP_OUT &&
	    provcap_inflight_may_have_readers(
		    inflight_key(object, flow->sink.key)))
		record_inflight_readers(object, flow->sink.key, depth);
	/*
	 * Cache the flow last. Otherwise another thread could skip the same
	 * flow and record what follows from it before the readers above are
	 * recorded.
	 */
	if (outcome != DROPPED)
		provcap_cache_remember(cache, flow);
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

void provcap_flow(const struct provcap_object *object,
		  enum provcap_direction direction)
{
	u64 key = provcap_cache_key(cache, &object->node);
	u64 read;

	if (direction == PROVCAP_IN) {
		read = inflight_key(object, key);
		if (!provcap_inflight_reenter(read) &&
		    unlikely(!provcap_inflight_enter(read)))
			provcap_event_lose(
				provcap_object_event(object, PROVCAP_IN));
		record(current, object, key, PROVCAP_IN, 0);
		return;
	}

	read = provcap_inflight_may_own() ? provcap_inflight_own(false) : 0;
	if (unlikely(read))
		save_relay(read, object);
	record_write(current, object, key, 0);
}

void provcap_flow_socket(struct socket *socket,
			 enum provcap_direction direction)
{
	struct provcap_object object;

	if (provcap_object_of_sock(&object, socket->sk, direction))
		provcap_flow(&object, direction);
	else if (direction == PROVCAP_IN)
		provcap_inflight_enter_unlisted(socket->file);
}

static noinline void flow_file(struct file *file,
			       enum provcap_direction direction)
{
	struct provcap_object object;

	if (provcap_object_of_file(&object, file, direction))
		provcap_flow(&object, direction);
	else if (direction == PROVCAP_IN && S_ISSOCK(file_inode(file)->i_mode))
		provcap_inflight_enter_unlisted(file);
	else if (direction == PROVCAP_IN)
		provcap_inflight_leave();
}

/*
 * The fast path for a regular file or a pipe: whether the flow is a cached repeat, found
 * without a call and without building a struct provcap_object. A write that may be part of a
 * relay, and a read that needs a new slot in the table of in-flight reads, take the slow path.
 */
static __always_inline bool is_repeat(const struct inode *inode,
				      enum provcap_direction direction)
{
	struct provcap_flow flow = { .period = 0 };
	struct provcap_node node;
	u64 key;

	if ((!S_ISREG(inode->i_mode) && !S_ISFIFO(inode->i_mode)) ||
	    !provcap_node_begin(&node, inode))
		return false;
	key = provcap_cache_key(cache, &node);
	if (direction == PROVCAP_IN ? !provcap_inflight_reenter(key) :
				      provcap_inflight_may_own())
		return false;
	return is_cached(&flow, current,
			 object_endpoint(key, mapping_mapped(inode->i_mapping)),
			 direction);
}

static __always_inline void flow_inode(struct file *file,
				       const struct inode *inode,
				       enum provcap_direction direction)
{
	if (direction == PROVCAP_IN ? !is_repeat(inode, PROVCAP_IN) :
				      !is_repeat(inode, PROVCAP_OUT))
		flow_file(file, direction);
}

static noinline void flow_overlay_file(struct file *file,
				       enum provcap_direction direction)
{
	flow_inode(file, provcap_real_inode(file), direction);
}

void provcap_flow_file(struct file *file, enum provcap_direction direction)
{
	if (unlikely(file->f_path.dentry->d_flags & DCACHE_OP_REAL))
		flow_overlay_file(file, direction);
	else
		flow_inode(file, file_inode(file), direction);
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
	record_write(current, &sink, provcap_cache_key(cache, &sink.node), 0);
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
		record_write(current, &sink,
			     provcap_cache_key(cache, &sink.node), 0);
}

void provcap_flow_into(struct task_struct *task,
		       const struct provcap_object *object)
{
	record(task, object, provcap_cache_key(cache, &object->node),
	       PROVCAP_IN, 0);
}

void provcap_flow_add_blocked_read(struct task_struct *thread,
				   struct file *file)
{
	struct provcap_object object;

	if (provcap_object_of_file(&object, file, PROVCAP_IN))
		provcap_inflight_add_blocked(
			thread,
			inflight_key(&object,
				     provcap_cache_key(cache, &object.node)));
}

void provcap_flow_node_received(const struct provcap_node *node, bool mapped)
{
	struct provcap_flow_end sink =
		object_endpoint(provcap_cache_key(cache, node), mapped);

	provcap_cache_touch(cache, &sink);
}

void provcap_flow_task_received(struct task_struct *task)
{
	struct provcap_flow_end sink = task_endpoint(task);

	provcap_cache_touch(cache, &sink);
}

void provcap_flow_new_channel(const struct provcap_node *node)
{
	provcap_cache_reset_node(cache, provcap_cache_key(cache, node));
}

u64 provcap_dedup_key(u16 type, const struct provcap_node *node, u64 detail)
{
	return provcap_cache_mix(provcap_cache_key(cache, node) + type,
				 detail ^ cache->secret[1]);
}

u64 provcap_dedup_key_of_pair(u16 type, const struct provcap_node *node,
			      const struct provcap_node *other)
{
	return provcap_dedup_key(type, node, provcap_cache_key(cache, other));
}

bool provcap_dedup_seen(u64 key)
{
	return provcap_cache_has_key(cache, key);
}

void provcap_dedup_add(u64 key)
{
	provcap_cache_add_key(cache, key);
}

void provcap_dedup_remove(u64 key)
{
	provcap_cache_remove_key(cache, key);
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
	provcap_cache_clear(cache);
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
	cache = vzalloc(sizeof(*cache));
	if (!cache)
		return -ENOMEM;
	get_random_bytes(cache->secret, sizeof(cache->secret));
	return 0;
}

void provcap_flow_stop(void)
{
	timer_delete_sync(&cache_timer);
	vfree(cache);
}
