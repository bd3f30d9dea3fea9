// SPDX-License-Identifier: GPL-2.0
/* Detects the second argument that sched_process_exit has since Linux 6.16. */
#include <trace/events/sched.h>

void (*probe)(void (*)(void *, struct task_struct *,
		       bool)) = check_trace_callback_type_sched_process_exit;
