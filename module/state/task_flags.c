// SPDX-License-Identifier: GPL-2.0
#include <linux/threads.h>
#include <linux/vmalloc.h>

#include "task_flags.h"

unsigned long *provcap_marks __read_mostly;

int provcap_marks_start(void)
{
	provcap_marks =
		vzalloc(BITS_TO_BYTES(PID_MAX_LIMIT * PROVCAP_MARK_COUNT));
	return provcap_marks ? 0 : -ENOMEM;
}

void provcap_marks_stop(void)
{
	vfree(provcap_marks);
}
