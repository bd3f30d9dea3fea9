/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Marks on processes: one bit for each possible pid, so there is nothing to
 * collide or run out. A fork sets them afresh for the child. Any context.
 */
#ifndef PROVCAP_TASK_FLAGS_H
#define PROVCAP_TASK_FLAGS_H

#include <linux/bitops.h>
#include <linux/sched.h>

enum provcap_task_flag {
	/* Its exit is recorded. */
	PROVCAP_TASK_EXITED,
	/* It reads the device, so its own flows are always cached. */
	PROVCAP_TASK_READER,
	/* It shares memory that it can write. */
	PROVCAP_TASK_SHARES_MEMORY,
	PROVCAP_TASK_FLAG_COUNT
};

extern unsigned long *provcap_task_flags;

int provcap_task_flags_start(void);
void provcap_task_flags_stop(void);

static inline long provcap_task_flag_bit(const struct task_struct *task,
					 enum provcap_task_flag flag)
{
	return (long)task->tgid * PROVCAP_TASK_FLAG_COUNT + flag;
}

static inline bool provcap_task_flag_test(const struct task_struct *task,
					  enum provcap_task_flag flag)
{
	unsigned long bit = provcap_task_flag_bit(task, flag);

	/* Unlike test_bit(), this leaves no code where the answer is not used. */
	return provcap_task_flags[BIT_WORD(bit)] & BIT_MASK(bit);
}

/* Returns whether this call is the one that set the mark. */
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
