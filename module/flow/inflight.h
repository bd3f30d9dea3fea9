/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tracks in-flight reads: those that a thread has started and may not have
 * finished.
 *
 * A read's hook fires before the system call blocks, so its record can come before
 * the record of the write whose data it gets. Each read is therefore entered in a
 * table. A thread that writes to the object looks there, and records the read
 * again on the reader's behalf, before the data can arrive. No hook reports the
 * end of a read. Instead the writer looks at the reader's saved registers, to see
 * whether it is still inside that system call.
 *
 * All of this runs in task context, with preemption off.
 */
#ifndef PROVCAP_INFLIGHT_H
#define PROVCAP_INFLIGHT_H

#include <linux/sched.h>

#include "arch/arch.h"
#include "inflight_table.h"

extern struct provcap_inflight_table *provcap_inflight_reads;

int provcap_inflight_start(void);
void provcap_inflight_stop(void);

bool provcap_inflight_enter(u64 key);
void provcap_inflight_enter_unlisted(const struct file *file);
void provcap_inflight_leave(void);
void provcap_inflight_add_blocked(struct task_struct *thread, u64 key);
u64 provcap_inflight_own(bool relaying);
bool provcap_inflight_displaced(void);
bool provcap_inflight_find_reader(u64 key);
struct task_struct *provcap_inflight_next(struct provcap_inflight_walk *walk);

/* The fast path of provcap_inflight_enter(), which must be called if this fails. */
static __always_inline bool provcap_inflight_reenter(u64 key)
{
	return provcap_inflight_table_reenter(provcap_inflight_reads,
					      current->pid,
					      provcap_active_syscall(current),
					      key);
}

/* If this is false, no thread is reading the object with @key. */
static __always_inline bool provcap_inflight_may_have_readers(u64 key)
{
	struct provcap_inflight_walk walk = { key };

	return provcap_inflight_table_next(provcap_inflight_reads, &walk,
					   current->pid);
}

static __always_inline bool provcap_inflight_has_readers(u64 key)
{
	return provcap_inflight_may_have_readers(key) &&
	       provcap_inflight_find_reader(key);
}

/* If this is false, the current system call has not started a read. */
static __always_inline bool provcap_inflight_may_own(void)
{
	return provcap_inflight_table_may_own(provcap_inflight_reads,
					      current->pid,
					      provcap_current_syscall());
}

#endif
