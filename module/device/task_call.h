/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lets a hook, which cannot sleep, have a function called later by the same
 * task: when it holds no locks, and before it returns to userspace or exits.
 */
#ifndef PROVCAP_TASK_CALL_H
#define PROVCAP_TASK_CALL_H

#include <linux/types.h>

/* These two need process context, and pseudo files to be enabled. */
void provcap_task_calls_enable(void);
void provcap_task_calls_disable(void);

bool provcap_task_call(void (*function)(void *argument), void *argument);

#endif
