// SPDX-License-Identifier: GPL-2.0
/* Detects that task_newtask passes the flags as a u64, as it does since Linux 6.18. */
#include <linux/sched.h>
#include <trace/events/task.h>

void (*probe)(void (*)(void *, struct task_struct *,
		       u64)) = check_trace_callback_type_task_newtask;
