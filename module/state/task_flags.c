// SPDX-License-Identifier: GPL-2.0
/* Allocates the bitmap of task flags. */
#include <linux/threads.h>
#include <linux/vmalloc.h>

#include "task_flags.h"

unsigned long *provcap_task_flags __read_mostly;

int provcap_task_flags_start(void)
{
	provcap_task_flags = vzalloc(PID_MAX_LIMIT);
	return provcap_task_flags ? 0 : -ENOMEM;
}

void provcap_task_flags_stop(void)
{
	vfree(provcap_task_flags);
}
