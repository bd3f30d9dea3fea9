// SPDX-License-Identifier: GPL-2.0
/*
 * Owns the ring: reserves and commits records, counts drops, and wakes the
 * readers.
 */
#include <linux/cgroup.h>
#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/module.h>
#include <linux/random.h>
#include <linux/vmalloc.h>

#include "common/fairness.h"
#include "common/record.h"
#include "compat/compat.h"
#include "output.h"

#define RING_KB_MIN 16
#define RING_KB_MAX (1024 * 1024)

/* Readers are woken each time that 1/WAKE_SHARE of the ring has been written. */
#define WAKE_SHARE 8
/* They are also woken no later than this after any record. */
#define WAKE_DELAY (100 * NSEC_PER_MSEC)
/*
 * The delay is shorter after a record of a class that cannot be sampled, such
 * as an exec, which an intruder would want to keep out of the journal.
 */
#define URGENT_WAKE_DELAY (10 * NSEC_PER_MSEC)

/* For fairness, a task's slice is its ancestor cgroup at this depth. */
#define SLICE_LEVEL 2

static unsigned int ring_kb = 8192;
module_param(ring_kb, uint, 0444);
MODULE_PARM_DESC(
	ring_kb,
	"Size of the ring in KiB, rounded up to a power of two (16 to 1048576, default 8192)");

struct provcap_output provcap_output;

struct drop_counts {
	u64 count[PROVCAP_CLASS_SLOTS][PROVCAP_DROP_SLOTS];
};

static struct drop_counts __percpu *drops;
static struct provcap_fairness fairness;

/*
 * A hook may run under the locks that waking a task or arming a timer would
 * take. So both are deferred to an irq_work.
 */
static struct irq_work wake_work;

static struct wake_timer {
	struct irq_work arm_work;
	struct hrtimer timer;
	u64 delay;
	bool pending; /* the timer is armed, or about to be */
} normal = { .delay = WAKE_DELAY }, urgent = { .delay = URGENT_WAKE_DELAY };

static void wake_readers(struct irq_work *work)
{
	u64 seq = provcap_ring_head(&provcap_output.ring).seq;
	u64 announced = READ_ONCE(provcap_output.announced_seq);

	/*
	 * Two CPUs can run this at once, and announced_seq must never go back.
	 */
	while (announced < seq &&
	       !try_cmpxchg(&provcap_output.announced_seq, &announced, seq))
		;
	wake_up_interruptible_all(&provcap_output.readers);
}

static enum hrtimer_restart on_wake_timer(struct hrtimer *timer)
{
	struct wake_timer *wakeup =
		container_of(timer, struct wake_timer, timer);

	/*
	 * Pairs with a producer's cmpxchg of the ring's head, which comes
	 * before schedule_wakeup(): either we see its record, or it sees that
	 * no wakeup is pending.
	 */
	smp_store_mb(wakeup->pending, false);
	/*
	 * If the urgent timer is about to fire, leave the wakeup to it, since
	 * one batch costs the recorder less than two.
	 */
	if (wakeup == &urgent || !READ_ONCE(urgent.pending))
		wake_readers(NULL);
	return HRTIMER_NORESTART;
}

static void arm_wake_timer(struct irq_work *work)
{
	struct wake_timer *wakeup =
		container_of(work, struct wake_timer, arm_work);

	hrtimer_start(&wakeup->timer, ns_to_ktime(wakeup->delay),
		      HRTIMER_MODE_REL);
}

static void schedule_wakeup(struct wake_timer *wakeup)
{
	if (!READ_ONCE(urgent.pending) && !READ_ONCE(wakeup->pending) &&
	    !xchg(&wakeup->pending, true))
		irq_work_queue(&wakeup->arm_work);
}

static void init_wake_timer(struct wake_timer *wakeup)
{
	init_irq_work(&wakeup->arm_work, arm_wake_timer);
	hrtimer_setup(&wakeup->timer, on_wake_timer, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL);
}

static void cancel_wake_timer(struct wake_timer *wakeup)
{
	irq_work_sync(&wakeup->arm_work);
	hrtimer_cancel(&wakeup->timer);
}

void provcap_output_drop(enum provcap_class class,
			 enum provcap_drop_cause cause, u32 count)
{
	provcap_ring_skip(&provcap_output.ring, count);
	this_cpu_add(drops->count[class][cause], count);
	schedule_wakeup(&normal);
}

static u64 slice_of(struct task_struct *task)
{
	struct cgroup *cgroup = task_dfl_cgroup(task);

	return cgroup_id(
		cgroup_ancestor(cgroup, min(cgroup->level, SLICE_LEVEL)));
}

/*
 * The ring is filling up, so ask fairness whether this record may use it. A
 * refusal is counted as a drop.
 */
static noinline bool admit(enum provcap_class class,
			   const struct provcap_record *header,
			   struct task_struct *task, u64 hold, u64 unread)
{
	const struct provcap_process *process = &header->process;
	struct provcap_ring_request demand = {
		.sources = { process->start_time + process->pid,
			     process->cgroup,
			     task ? slice_of(task) : process->cgroup },
		.sampleable = provcap_class_is_sampleable(class),
		.size = DIV_ROUND_UP(header->size, PROVCAP_CELL_SIZE),
		.ring_size = provcap_output.ring.cells,
		.unread = unread,
		.hold = hold,
	};
	enum provcap_drop_cause cause;

	if (provcap_fairness_admit(&fairness, &demand, &cause))
		return true;
	provcap_output_drop(class, cause, 1);
	return false;
}

/*
 * Reserve room for a record, or count a drop and return false. @task is the
 * task that @header describes, or NULL if only its description is known.
 */
bool provcap_output_reserve(enum provcap_class class,
			    const struct provcap_record *header,
			    struct task_struct *task,
			    struct provcap_reservation *reservation)
{
	struct provcap_ring *ring = &provcap_output.ring;
	u64 hold = READ_ONCE(ring->hold);
	s32 unread = PROVCAP_HEAD_POSITION(provcap_ring_fetch_head(ring)) -
		     (u32)hold;

	lockdep_assert_preemption_disabled();

	if (unlikely(hold != PROVCAP_HOLD_NOTHING && unread > 0 &&
		     provcap_fairness_applies(unread, ring->cells)) &&
	    !admit(class, header, task, hold, unread))
		return false;
	if (likely(provcap_ring_reserve(ring, header->size, reservation)))
		return true;
	provcap_output_drop(class, PROVCAP_DROP_RING, 1);
	return false;
}

void provcap_output_commit(enum provcap_class class,
			   const struct provcap_reservation *reservation)
{
	u64 end = reservation->position + reservation->cells;

	provcap_ring_commit(&provcap_output.ring, reservation);
	if ((reservation->position ^ end) >=
	    provcap_output.ring.cells / WAKE_SHARE)
		irq_work_queue(&wake_work);
	else
		schedule_wakeup(provcap_class_is_sampleable(class) ? &normal :
								     &urgent);
}

/*
 * Wake the readers without delay, because something that they must look up for
 * the last record will soon be gone.
 */
void provcap_output_wake_now(void)
{
	irq_work_queue(&wake_work);
}

/*
 * Returns the number of drops since the module was loaded. Unless @by_class is
 * NULL, also adds them to it by class and cause.
 */
u64 provcap_output_dropped(u64 (*by_class)[PROVCAP_DROP_SLOTS])
{
	int cpu, class, cause;
	u64 total = 0;

	for_each_possible_cpu(cpu) {
		const struct drop_counts *own = per_cpu_ptr(drops, cpu);

		for (class = 0; class < PROVCAP_CLASS_SLOTS; class ++) {
			for (cause = 0; cause < PROVCAP_DROP_SLOTS; cause++) {
				u64 count = READ_ONCE(own->count[class][cause]);

				total += count;
				if (by_class)
					by_class[class][cause] += count;
			}
		}
	}
	return total;
}

u64 provcap_output_unread_bytes(void)
{
	const struct provcap_ring *ring = &provcap_output.ring;
	u64 from = max(READ_ONCE(ring->hold), provcap_ring_tail(ring));
	u64 head = provcap_ring_head(ring).position;

	return head > from ? (head - from) * PROVCAP_CELL_SIZE : 0;
}

int provcap_output_start(void)
{
	struct provcap_output *output = &provcap_output;

	if (ring_kb < RING_KB_MIN || ring_kb > RING_KB_MAX) {
		pr_err("ring_kb=%u is not between %d and %d\n", ring_kb,
		       RING_KB_MIN, RING_KB_MAX);
		return -EINVAL;
	}
	ring_kb = roundup_pow_of_two(ring_kb);
	provcap_ring_plan(&output->layout,
			  ring_kb * (1024 / PROVCAP_CELL_SIZE));
	output->layout.load_id = get_random_u64();
	fairness.secret = get_random_u64();

	drops = alloc_percpu(struct drop_counts);
	output->memory = vmalloc_user(output->layout.map_size);
	if (!drops || !output->memory) {
		vfree(output->memory);
		free_percpu(drops);
		return -ENOMEM;
	}
	provcap_ring_locate(&output->ring, output->memory, &output->layout);
	provcap_ring_start(&output->ring);

	init_waitqueue_head(&output->readers);
	init_irq_work(&wake_work, wake_readers);
	init_wake_timer(&normal);
	init_wake_timer(&urgent);
	return 0;
}

/*
 * The hooks are detached by now, so nothing can queue this work or arm these
 * timers again.
 */
void provcap_output_stop(void)
{
	irq_work_sync(&wake_work);
	cancel_wake_timer(&normal);
	cancel_wake_timer(&urgent);
	vfree(provcap_output.memory);
	free_percpu(drops);
}
