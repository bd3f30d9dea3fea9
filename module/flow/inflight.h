/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads in flight.
 *
 * The read hook fires before the call blocks, so it can precede the write whose
 * data it gets. Each read is therefore entered here, and whoever next writes to
 * the object records the read again, on the reader's behalf, before its data can
 * arrive. Nothing marks the end of a read: the writer sees from the reader's
 * saved registers whether it is still inside that system call.
 *
 * Task context, with preemption off.
 */
#ifndef PROVCAP_INFLIGHT_H
#define PROVCAP_INFLIGHT_H

#include <linux/sched.h>

struct provcap_inflight_walk {
	u64 key;
	unsigned int step;
	u64 read; /* the read that was last returned */
};

int provcap_inflight_start(void);
void provcap_inflight_stop(void);

bool provcap_inflight_enter(u64 key);
void provcap_inflight_leave(void);
void provcap_inflight_add_blocked(struct task_struct *thread, u64 key);
u64 provcap_inflight_own(bool relaying);
bool provcap_inflight_displaced(void);
struct task_struct *provcap_inflight_next(struct provcap_inflight_walk *walk);

#endif
