// SPDX-License-Identifier: GPL-2.0
/* Detects the name that del_timer_sync() has since Linux 6.2. */
#include <linux/timer.h>

void *probe = timer_delete_sync;
