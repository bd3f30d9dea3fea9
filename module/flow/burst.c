// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the flows that are hot, and begins and ends their bursts. burst.h has the design.
 *
 * As in the flow cache, a flow is skipped only while one word equals a sum of counters that
 * never decrease. So a collision in any of these tables costs records, or leaves the order of
 * some unknown, but never hides a flow.
 */
#include <linux/hash.h>
#include <linux/irq_work.h>
#include <linux/module.h>
#include <linux/vmalloc.h>
#include <linux/workqueue.h>

#include "burst.h"
#include "state/task_flags.h"

/* A flow that finds no place would keep all the others of its process from bursting. */
#define BURST_SETS 1024
#define BURST_WAYS 4
#define HEAT_SLOTS (1 << 14)
/* A flow keeps its place among those that are counted until this many others have asked for it. */
#define RIVALS_MAX 4
#define TURN_SLOTS 4096
#define THREAD_SLOTS 1024

static unsigned short burst_after __read_mostly = 32;
module_param(burst_after, ushort, 0444);
MODULE_PARM_DESC(
	burst_after,
	"Record a flow on a pipe or socket as a burst after this many records in a second (default 32; 0 never does)");

struct provcap_burst {
	/* The flow is skipped while this equals stamp_of(). It is zero outside a burst. */
	u64 stamp;
	u64 id;
	/* The flow is hot until this time in jiffies. Each burst_after uses put that off. */
	unsigned long until;
	unsigned int uses;
	/*
	 * A lock that is only ever tried. It protects the members below and the stores to @stamp
	 * and @id, and keeps the records that begin and end bursts in the order of those stores.
	 */
	unsigned long busy;
	u64 turn; /* of the process, at the flow's last record */
	pid_t thread;
	struct provcap_node process;
	struct provcap_object object; /* a detached copy */
} ____cacheline_aligned;

/* A thread's last receive, if that was skipped. Threads that share one overwrite it. */
struct skipped_receive {
	u64 id; /* or zero */
	unsigned long when; /* in jiffies */
	bool answered; /* a send has been skipped since */
} ____cacheline_aligned;

/* How many records a flow has had in one second. It is one word, so it needs no lock. */
union heat {
	struct {
		u32 tag; /* of the flow */
		u16 records;
		u8 second;
		u8 rivals;
	};
	u64 word;
};

static struct tables {
	struct provcap_burst bursts[BURST_SETS][BURST_WAYS];
	struct skipped_receive receives[THREAD_SLOTS];
	union heat heat[HEAT_SLOTS];
	atomic64_t turns[TURN_SLOTS];
} * tables __read_mostly;

static struct provcap_cache *cache __read_mostly;
static bool allowed __read_mostly;
/* This is odd while sensor.burst_end is being recorded, and no burst may begin then. */
static atomic64_t epoch __read_mostly;
/* The work that ends all bursts is scheduled, or about to be. */
static bool end_is_due;

static void end_bursts(struct work_struct *work);
static DECLARE_DELAYED_WORK(end_work, end_bursts);
/* A hook may run under the locks that scheduling a work would take. */
static struct irq_work schedule_end_work;

static atomic64_t *turn_of(const struct task_struct *task)
{
	return &tables->turns[(u32)task->tgid % TURN_SLOTS];
}

static struct skipped_receive *receive_of(const struct task_struct *task)
{
	return &tables->receives[(u32)task->pid % THREAD_SLOTS];
}

static __always_inline u64 stamp_of(const struct provcap_hot_flow *hot,
				    u64 burst_epoch, u64 turn)
{
	return hot->id + burst_epoch + turn + atomic64_read(hot->births) +
	       atomic64_read(&cache->epoch);
}

static void unlock(struct provcap_burst *burst)
{
	clear_bit_unlock(0, &burst->busy);
}

/* Lock @burst, if it is still that of the flow @id. */
static bool try_lock(struct provcap_burst *burst, u64 id)
{
	if (test_and_set_bit_lock(0, &burst->busy))
		return false;
	if (burst->id == id)
		return true;
	unlock(burst);
	return false;
}

static bool is_hot(const struct provcap_burst *burst)
{
	return READ_ONCE(burst->until) - jiffies <= HZ;
}

static struct provcap_burst *burst_of(u64 id)
{
	struct provcap_burst *set = tables->bursts[id % BURST_SETS];

	for (int way = 0; way < BURST_WAYS; way++) {
		if (READ_ONCE(set[way].id) == id)
			return &set[way];
	}
	return NULL;
}

/* Count a record of the flow @id, and return whether it has had enough in this second. */
static bool warm_up(u64 id)
{
	union heat *slot = &tables->heat[id % HEAT_SLOTS];
	union heat heat = { .word = READ_ONCE(slot->word) };
	const union heat cold = { .tag = id >> 32, .second = jiffies / HZ };

	if (heat.second != cold.second ||
	    (heat.tag != cold.tag && ++heat.rivals == RIVALS_MAX))
		heat = cold;
	if (heat.tag == cold.tag) {
		if (heat.records >= burst_after)
			return true;
		heat.records++;
		heat.rivals = 0;
	}
	WRITE_ONCE(slot->word, heat.word);
	return false;
}

/* Give the flow @id its own earlier place, or that of the flow which cooled down first. */
static noinline struct provcap_burst *claim(u64 id, struct task_struct *task)
{
	struct provcap_burst *set = tables->bursts[id % BURST_SETS],
			     *burst = burst_of(id);

	if (!burst) {
		burst = set;
		for (int way = 1; way < BURST_WAYS; way++) {
			if (jiffies + HZ - READ_ONCE(set[way].until) >
			    jiffies + HZ - READ_ONCE(burst->until))
				burst = &set[way];
		}
	}
	if (is_hot(burst) || !try_lock(burst, READ_ONCE(burst->id)))
		return NULL;
	provcap_task_flag_set(task, PROVCAP_TASK_BURSTS);
	WRITE_ONCE(burst->stamp, 0);
	WRITE_ONCE(burst->id, id);
	WRITE_ONCE(burst->until, jiffies + HZ);
	WRITE_ONCE(burst->uses, 0);
	burst->turn = U64_MAX;
	burst->thread = 0;
	unlock(burst);
	return burst;
}

void provcap_burst_find(struct provcap_hot_flow *hot, struct task_struct *task,
			const struct provcap_object *object, u64 pair,
			u64 object_key)
{
	u64 id = pair + task->pid * GOLDEN_RATIO_64;
	struct provcap_burst *burst = NULL;

	if (!READ_ONCE(allowed) ||
	    (!object->accepted &&
	     provcap_task_flag_test(task, PROVCAP_TASK_SERVES)))
		return;
	if (provcap_task_flag_test(task, PROVCAP_TASK_BURSTS))
		burst = burst_of(id);
	if (!burst || !is_hot(burst))
		burst = warm_up(id) ? claim(id, task) : NULL;
	if (burst)
		*hot = (struct provcap_hot_flow){
			burst, id, provcap_cache_births(cache, object_key)
		};
}

/* Racing uses may count as one. */
static __always_inline void keep_hot(struct provcap_burst *burst)
{
	unsigned int uses = READ_ONCE(burst->uses) + 1;

	if (unlikely(uses >= burst_after)) {
		WRITE_ONCE(burst->until, jiffies + HZ);
		uses = 0;
	}
	WRITE_ONCE(burst->uses, uses);
}

bool provcap_burst_skip(const struct provcap_hot_flow *hot,
			struct task_struct *task,
			enum provcap_direction direction)
{
	struct skipped_receive *receive = receive_of(task);

	/* Pairs with the release in provcap_burst_submit(). */
	if (smp_load_acquire(&hot->burst->stamp) !=
	    stamp_of(hot, atomic64_read(&epoch), atomic64_read(turn_of(task))))
		return false;
	keep_hot(hot->burst);
	WRITE_ONCE(receive->answered, direction == PROVCAP_OUT);
	if (direction == PROVCAP_IN) {
		WRITE_ONCE(receive->id, hot->id);
		WRITE_ONCE(receive->when, jiffies);
	}
	return true;
}

/*
 * Submit @event, a record of the flow of @burst, and have it say whether a burst @begins. Any
 * earlier one ends. Reserving is a full barrier, so nothing is skipped after this record.
 */
static bool submit_locked(struct provcap_burst *burst,
			  struct provcap_event *event, bool begins)
{
	if (begins || burst->stamp)
		provcap_event_add_number(event, PROVCAP_FIELD_BURST, begins);
	WRITE_ONCE(burst->stamp, 0);
	event->is_hot = true;
	return provcap_event_submit(event);
}

/*
 * What a thread does more than a second after a receive is not taken to be for that. But data
 * from another host can arrive at any time while the thread waits, and no hook sees it.
 */
static bool still_matters(const struct skipped_receive *receive,
			  const struct provcap_burst *burst)
{
	struct provcap_node process = provcap_task_node(current);

	if (burst->thread != current->pid ||
	    memcmp(&burst->process, &process, sizeof(process)))
		return false;
	return jiffies - READ_ONCE(receive->when) <= HZ ||
	       (burst->object.remote && !READ_ONCE(receive->answered));
}

/* Record the current thread's last receive, if that was skipped. This needs no scratch space. */
static noinline void record_skipped_receive(void)
{
	struct skipped_receive *receive = receive_of(current);
	u64 id = READ_ONCE(receive->id);
	struct provcap_burst *burst = id ? burst_of(id) : NULL;
	struct provcap_event event;

	if (!burst || !try_lock(burst, id))
		return;
	WRITE_ONCE(receive->id, 0);
	if (still_matters(receive, burst)) {
		provcap_event_begin(&event, provcap_object_event(&burst->object,
								 PROVCAP_IN));
		provcap_event_add_object(&event, &burst->object);
		submit_locked(burst, &event, false);
	}
	unlock(burst);
}

/* A record of @task is about to be made. One that is itself a receive becomes its last. */
static void settle_receive(struct task_struct *task, bool is_receive)
{
	if (is_receive)
		WRITE_ONCE(receive_of(task)->id, 0);
	else if (task == current && in_task())
		record_skipped_receive();
}

/* This is called before each record of a process that has had a hot flow, except theirs. */
static void begin_turn(struct task_struct *task, u16 type)
{
	atomic64_inc_return(turn_of(task));
	settle_receive(task,
		       task != current && provcap_event_info(type)->edge ==
						  PROVCAP_EDGE_IN);
}

bool provcap_burst_submit(const struct provcap_hot_flow *hot,
			  struct provcap_event *event,
			  const struct provcap_object *object,
			  enum provcap_direction direction)
{
	struct provcap_burst *burst = hot->burst;
	struct task_struct *task = event->task;
	u64 burst_epoch, turn, stamp;
	bool begins, submitted;

	/* The new turn ends the bursts that the process may no longer have. */
	if (direction == PROVCAP_IN && object->accepted &&
	    !provcap_task_flag_test(task, PROVCAP_TASK_SERVES)) {
		provcap_task_flag_set(task, PROVCAP_TASK_SERVES);
		atomic64_inc_return(turn_of(task));
	}
	settle_receive(task, direction == PROVCAP_IN);
	if (!try_lock(burst, hot->id))
		return provcap_event_submit(event);
	keep_hot(burst);

	/* Pairs with the increments in end_bursts(). */
	burst_epoch = atomic64_read_acquire(&epoch);
	turn = atomic64_read(turn_of(task));
	stamp = stamp_of(hot, burst_epoch, turn);
	/* Pairs with the increment that clears the cache, after bursts have been forbidden. */
	smp_rmb();
	begins = burst->turn == turn && !(burst_epoch & 1) &&
		 READ_ONCE(allowed);
	burst->turn = turn;
	submitted = submit_locked(burst, event, begins);
	if (submitted && begins) {
		burst->thread = task->pid;
		burst->process = provcap_task_node(task);
		provcap_object_copy_detached(&burst->object, object);
		/* Pairs with the acquire in provcap_burst_skip(). */
		smp_store_release(&burst->stamp, stamp);
		if (!READ_ONCE(end_is_due) && !xchg(&end_is_due, true))
			irq_work_queue(&schedule_end_work);
	}
	unlock(burst);
	return submitted;
}

static void schedule_end(struct irq_work *work)
{
	schedule_delayed_work(&end_work, HZ);
}

/*
 * Skipping stops before the record, and starts again only after a record that follows it. A burst
 * that a racing hook begins with the old epoch skips nothing, and is ended by the next run.
 */
static void end_bursts(struct work_struct *work)
{
	struct provcap_event event;
	bool submitted;

	WRITE_ONCE(end_is_due, false);
	preempt_disable();
	atomic64_inc_return(&epoch);
	provcap_event_begin_as(&event, PROVCAP_EVENT_SENSOR_BURST_END,
			       &provcap_sensor);
	submitted = provcap_event_submit(&event);
	atomic64_inc_return(&epoch);
	preempt_enable();
	if (!submitted)
		schedule_end(NULL);
}

void provcap_bursts_allow(bool allow)
{
	WRITE_ONCE(allowed, allow && burst_after);
	flush_delayed_work(&end_work);
}

void provcap_bursts_end_again(void)
{
	if (!atomic64_read(&epoch))
		return;
	schedule_end(NULL);
	flush_delayed_work(&end_work);
}

int provcap_bursts_start(struct provcap_cache *flow_cache)
{
	tables = vzalloc(sizeof(*tables));
	if (!tables)
		return -ENOMEM;
	cache = flow_cache;
	init_irq_work(&schedule_end_work, schedule_end);
	provcap_event_interrupts = begin_turn;
	return 0;
}

/* The hooks are detached by now, so only the work itself can schedule it again. */
void provcap_bursts_cancel(void)
{
	irq_work_sync(&schedule_end_work);
	cancel_delayed_work_sync(&end_work);
}

void provcap_bursts_stop(void)
{
	vfree(tables);
}
