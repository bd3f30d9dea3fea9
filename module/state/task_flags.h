/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Marks on processes: one bit for each possible pid, so there is nothing to
 * collide or run out. A fork sets them afresh for the child. Any context.
 */
#ifndef PROVCAP_TASK_FLAGS_H
#define PROVCAP_TASK_FLAGS_H

#include <linux/bitops.h>
#include <linux/sched.h>

enum provcap_mark {
	/* Its exit is recorded. */
	PROVCAP_MARK_EXITED,
	/* It reads the device, so its own flows are always cached. */
	PROVCAP_MARK_READER,
	/* It shares memory that it can write. */
	PROVCAP_MARK_SHARES_MEMORY,
	PROVCAP_MARK_COUNT
};

extern unsigned long *provcap_marks;

int provcap_marks_start(void);
void provcap_marks_stop(void);

static inline long provcap_mark_bit(const struct task_struct *task,
				    enum provcap_mark mark)
{
	return (long)task->tgid * PROVCAP_MARK_COUNT + mark;
}

static inline bool provcap_marked(const struct task_struct *task,
				  enum provcap_mark mark)
{
	unsigned long bit = provcap_mark_bit(task, mark);

	/* Unlike test_bit(), this leaves no code where the answer is not used. */
	return provcap_marks[BIT_WORD(bit)] & BIT_MASK(bit);
}

/* Returns whether this call is the one that set the mark. */
static inline bool provcap_mark(const struct task_struct *task,
				enum provcap_mark mark)
{
	return !test_and_set_bit(provcap_mark_bit(task, mark), provcap_marks);
}

static inline void provcap_unmark(const struct task_struct *task,
				  enum provcap_mark mark)
{
	clear_bit(provcap_mark_bit(task, mark), provcap_marks);
}

#endif
