/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the module's output: the one ring, its drop counters, and the
 * readers that wait on it.
 */
#ifndef PROVCAP_OUTPUT_H
#define PROVCAP_OUTPUT_H

#include <linux/wait.h>

#include "common/ring.h"

struct provcap_output {
	struct provcap_ring ring;
	struct provcap_layout layout;
	void *memory;
	wait_queue_head_t readers;
	/* Readers have been woken for all records before this one. */
	u64 announced_seq;
};

extern struct provcap_output provcap_output;

int provcap_output_start(void);
void provcap_output_stop(void);

/* These work in any context. Preemption must stay off from reserve to commit. */
bool provcap_output_reserve(enum provcap_class class,
			    const struct provcap_record *header,
			    struct task_struct *task,
			    struct provcap_reservation *reservation);
void provcap_output_commit(enum provcap_class class,
			   const struct provcap_reservation *reservation);
void provcap_output_drop(enum provcap_class class,
			 enum provcap_drop_cause cause, u32 count);

void provcap_output_wake_now(void);

u64 provcap_output_dropped(u64 (*by_class)[PROVCAP_DROP_SLOTS]);
u64 provcap_output_unread_bytes(void);

#endif
