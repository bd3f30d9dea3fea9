/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Task flags are the bits that the module keeps about each process.
 *
 * A module cannot add members to task_struct, so they are in a little-endian bitmap with a
 * byte for every possible pid, which cannot collide or fill up. The fork hook resets
 * the child's flags. These functions work in any context.
 */
#ifndef PROVCAP_TASK_FLAGS_H
#define PROVCAP_TASK_FLAGS_H

#include <linux/bitops.h>
#include <linux/sched.h>

enum provcap_task_flag {
	/* The exit of the process has been recorded. */
	PROVCAP_TASK_EXITED,
	/*
	 * The process reads our device, so its flows always use the flow cache.
	 */
	PROVCAP_TASK_READER,
	/* The process can write to memory that another process can read. */
	PROVCAP_TASK_SHARES_MEMORY,
	/* The process can read memory that another process can write to. */
	PROVCAP_TASK_SEES_MEMORY,
	/* The process has had a hot flow. See flow/burst.h. */
	PROVCAP_TASK_BURSTS,
	/* One of those was a receive on a connection that was accepted. */
	PROVCAP_TASK_SERVES,
	PROVCAP_TASK_FLAG_COUNT
};

extern unsigned long *provcap_task_flags;

int provcap_task_flags_start(void);
void provcap_task_flags_stop(void);

static_assert(PROVCAP_TASK_FLAG_COUNT <= BITS_PER_BYTE);

static inline long provcap_task_flag_bit(const struct task_struct *task,
					 enum provcap_task_flag flag)
{
	return (long)task->tgid * BITS_PER_BYTE + flag;
}

static inline bool provcap_task_flag_test(const struct task_struct *task,
					  enum provcap_task_flag flag)
{
	/*
	 * Unlike test_bit(), this load is not volatile, so the compiler drops
	 * it if the result is unused.
	 */
	return ((const u8 *)provcap_task_flags)[task->tgid] & BIT(flag);
}

/* Returns true if the flag was clear before. */
static inline bool provcap_task_flag_set(const struct task_struct *task,
					 enum provcap_task_flag flag)
{
	return !test_and_set_bit(provcap_task_flag_bit(task, flag),
				 provcap_task_flags);
}

static inline void provcap_task_flag_clear(const struct task_struct *task,
					   enum provcap_task_flag flag)
{
	clear_bit(provcap_task_flag_bit(task, flag), provcap_task_flags);
}

#endif
