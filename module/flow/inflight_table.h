/* SPDX-License-Identifier: GPL-2.0 */
/* The table of inflight.c, and as much of its use as each read or write needs inline. */
#ifndef PROVCAP_INFLIGHT_TABLE_H
#define PROVCAP_INFLIGHT_TABLE_H

#include <linux/bitfield.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>

#define INFLIGHT_SLOTS (1 << 16)
#define INFLIGHT_THREADS (1 << 14)
#define INFLIGHT_STEPS_MAX 1024

/* A read is one word, so it is claimed and replaced by one cmpxchg. */
#define INFLIGHT_TID GENMASK_ULL(21, 0)
#define INFLIGHT_CALL GENMASK_ULL(31, 22)
#define INFLIGHT_TICKET GENMASK_ULL(39, 32)
#define INFLIGHT_OBJECT GENMASK_ULL(63, 40) /* these bits of the object's key */

/* Not in a system call, as in io_uring: the read lasts until the next one. */
#define INFLIGHT_NO_CALL FIELD_MAX(INFLIGHT_CALL)

static_assert(PID_MAX_LIMIT <= INFLIGHT_TID + 1);

extern struct provcap_inflight_table {
	/* Open addressing, by object. A read that has ended stays until reused. */
	u64 reads[INFLIGHT_SLOTS];
	/* How many steps from each first slot a read has ever been put. */
	u16 reach[INFLIGHT_SLOTS];
	/* The latest read, by thread. Ends the earlier ones of the same call. */
	u64 latest[INFLIGHT_THREADS];
} * provcap_inflight_table;

/*
 * The system call that @task is in. On entry x86 saves a placeholder as the
 * result (-1 for int 0x80), and an interrupt saves -1 as the call's number.
 *
 * Another task may be exiting, but its stack is freed only after a grace period.
 */
static __always_inline u64 inflight_call(const struct task_struct *task)
{
	void *stack = READ_ONCE(task->stack);
	const struct pt_regs *regs;
	long number, result;

	if (!stack)
		return INFLIGHT_NO_CALL;
	regs = stack + THREAD_SIZE - TOP_OF_KERNEL_STACK_PADDING -
	       sizeof(*regs);
	number = READ_ONCE_NOCHECK(regs->orig_ax);
	result = READ_ONCE_NOCHECK(regs->ax);

	if ((int)number < 0 || (result != -ENOSYS && result != -1))
		return INFLIGHT_NO_CALL;
	return number & INFLIGHT_NO_CALL;
}

static __always_inline u64 *inflight_latest(pid_t tid)
{
	return &provcap_inflight_table->latest[tid & (INFLIGHT_THREADS - 1)];
}

static __always_inline u64 *inflight_slot(u64 key, unsigned int step)
{
	return &provcap_inflight_table
			->reads[(key + step * (key / INFLIGHT_SLOTS | 1)) %
				INFLIGHT_SLOTS];
}

static __always_inline u64 inflight_make_read(const struct task_struct *thread,
					      u64 key)
{
	return thread->pid | FIELD_PREP(INFLIGHT_CALL, inflight_call(thread)) |
	       (key & INFLIGHT_OBJECT);
}

/* A new ticket foils whoever has just judged the slot ended. */
static __always_inline u64 inflight_next_ticket(u64 old)
{
	return (old + FIELD_PREP(INFLIGHT_TICKET, 1)) & INFLIGHT_TICKET;
}

/* As provcap_inflight_enter(), if the first slot still has the thread's last read. */
static __always_inline bool provcap_inflight_reenter(u64 key)
{
	u64 read = inflight_make_read(current, key),
	    *slot = inflight_slot(key, 0);
	u64 old = READ_ONCE(*slot);

	WRITE_ONCE(*inflight_latest(current->pid), read);
	return (old & ~INFLIGHT_TICKET) == read &&
	       try_cmpxchg(slot, &old, read | inflight_next_ticket(old));
}

/* False only where provcap_inflight_own() would find no read in this system call. */
static __always_inline bool provcap_inflight_may_own(void)
{
	return FIELD_GET(INFLIGHT_CALL,
			 READ_ONCE(*inflight_latest(current->pid))) ==
		       (current_pt_regs()->orig_ax & INFLIGHT_NO_CALL) &&
	       READ_ONCE(*inflight_latest(current->pid)) & INFLIGHT_OBJECT;
}

#endif
