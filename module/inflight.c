// SPDX-License-Identifier: GPL-2.0
#include <linux/bitfield.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task_stack.h>
#include <linux/vmalloc.h>

#include "inflight.h"

#define SLOTS (1 << 16)
#define THREADS (1 << 14)
#define STEPS_MAX 1024

/* A read is one word, so it is claimed and replaced by one cmpxchg. */
#define READ_TID GENMASK_ULL(21, 0)
#define READ_CALL GENMASK_ULL(31, 22)
#define READ_TICKET GENMASK_ULL(39, 32)
#define READ_OBJECT GENMASK_ULL(63, 40) /* these bits of the object's key */

/* Not in a system call, as in io_uring: the read lasts until the next one. */
#define NO_CALL FIELD_MAX(READ_CALL)

static_assert(PID_MAX_LIMIT <= READ_TID + 1);

static struct {
	/* Open addressing, by object. A read that has ended stays until reused. */
	u64 reads[SLOTS];
	/* How many steps from each first slot a read has ever been put. */
	u16 reach[SLOTS];
	/* The latest read, by thread. Ends the earlier ones of the same call. */
	u64 latest[THREADS];
} * table __read_mostly;

/*
 * The system call that @task is in. On entry x86 saves a placeholder as the
 * result (-1 for int 0x80), and an interrupt saves -1 as the call's number.
 *
 * Another task may be exiting, but its stack is freed only after a grace period.
 */
static u64 call_of(const struct task_struct *task)
{
	void *stack = READ_ONCE(task->stack);
	const struct pt_regs *regs;
	long number, result;

	if (!stack)
		return NO_CALL;
	regs = stack + THREAD_SIZE - TOP_OF_KERNEL_STACK_PADDING -
	       sizeof(*regs);
	number = READ_ONCE_NOCHECK(regs->orig_ax);
	result = READ_ONCE_NOCHECK(regs->ax);

	if ((int)number < 0 || (result != -ENOSYS && result != -1))
		return NO_CALL;
	return number & NO_CALL;
}

static u64 *latest_of(pid_t tid)
{
	return &table->latest[tid & (THREADS - 1)];
}

static u64 *slot_of(u64 key, unsigned int step)
{
	return &table->reads[(key + step * (key / SLOTS | 1)) % SLOTS];
}

/* The thread that may still be in @read, or NULL. When in doubt, it is. */
static struct task_struct *reader_of(u64 read)
{
	pid_t tid = FIELD_GET(READ_TID, read);
	u64 call = FIELD_GET(READ_CALL, read);
	u64 latest = READ_ONCE(*latest_of(tid));
	struct task_struct *task;

	if (FIELD_GET(READ_TID, latest) == tid &&
	    latest != (read & ~READ_TICKET))
		return NULL;

	task = pid_task(find_pid_ns(tid, &init_pid_ns), PIDTYPE_PID);
	if (!task || READ_ONCE(task->flags) & PF_EXITING)
		return NULL;
	return call == NO_CALL || call == call_of(task) ? task : NULL;
}

static bool has_ended(u64 read)
{
	bool ended;

	rcu_read_lock();
	ended = !reader_of(read);
	rcu_read_unlock();
	return ended;
}

static void extend_reach(u64 key, u16 steps)
{
	u16 *reach = &table->reach[key % SLOTS];
	u16 old = READ_ONCE(*reach);

	while (old < steps && !try_cmpxchg(reach, &old, steps))
		;
}

static u64 make_read(const struct task_struct *thread, u64 key)
{
	return thread->pid | FIELD_PREP(READ_CALL, call_of(thread)) |
	       (key & READ_OBJECT);
}

static __always_inline bool insert(u64 key, u64 read)
{
	for (unsigned int step = 0; step < STEPS_MAX; step++) {
		u64 *slot = slot_of(key, step);
		u64 old = READ_ONCE(*slot);
		/* A new ticket foils whoever has just judged the slot ended. */
		u64 ticket = (old + FIELD_PREP(READ_TICKET, 1)) & READ_TICKET;

		if (old && (old & ~READ_TICKET) != read && !has_ended(old))
			continue;
		extend_reach(key, step + 1);
		if (try_cmpxchg(slot, &old, read | ticket))
			return true;
	}
	return false;
}

/*
 * The current thread starts to read the object with @key. Returns false if the
 * table has no room.
 *
 * The cmpxchg orders this before the caller looks at the object's generation, and
 * pairs with the increment of that generation before provcap_inflight_next(): the
 * reader sees the write, or the writer sees the read.
 */
bool provcap_inflight_enter(u64 key)
{
	u64 read = make_read(current, key);

	WRITE_ONCE(*latest_of(current->pid), read);
	return insert(key, read);
}

/* @thread began to read @key before there were hooks, unless one has seen it. */
void provcap_inflight_adopt(struct task_struct *thread, u64 key)
{
	u64 *latest = latest_of(thread->pid), old = READ_ONCE(*latest);
	u64 read;

	rcu_read_lock();
	read = make_read(thread, key);
	rcu_read_unlock();
	if (FIELD_GET(READ_CALL, read) != NO_CALL &&
	    FIELD_GET(READ_TID, old) != thread->pid &&
	    try_cmpxchg(latest, &old, read))
		insert(key, read);
}

/* Whatever the current thread was reading, it no longer is. */
void provcap_inflight_leave(void)
{
	WRITE_ONCE(*latest_of(current->pid), current->pid);
}

/*
 * The read that the current system call has begun, or zero. Outside of a call the
 * last read counts only if the caller knows that it is @relaying that.
 */
u64 provcap_inflight_own(bool relaying)
{
	u64 latest = READ_ONCE(*latest_of(current->pid));
	u64 call = FIELD_GET(READ_CALL, latest);

	if (call != call_of(current) || (call == NO_CALL && !relaying) ||
	    FIELD_GET(READ_TID, latest) != current->pid)
		return 0;
	return latest & READ_OBJECT ? latest : 0;
}

/* The next other thread that is reading @walk->key, or NULL. Under RCU. */
struct task_struct *provcap_inflight_next(struct provcap_inflight_walk *walk)
{
	while (walk->step < READ_ONCE(table->reach[walk->key % SLOTS])) {
		u64 read = READ_ONCE(*slot_of(walk->key, walk->step++));
		struct task_struct *reader;

		if (!read || (read ^ walk->key) & READ_OBJECT ||
		    (read & READ_TID) == current->pid)
			continue;
		reader = reader_of(read);
		if (reader) {
			walk->read = read & ~READ_TICKET;
			return reader;
		}
	}
	return NULL;
}

int provcap_inflight_start(void)
{
	table = vzalloc(sizeof(*table));
	return table ? 0 : -ENOMEM;
}

void provcap_inflight_stop(void)
{
	vfree(table);
}
