// SPDX-License-Identifier: GPL-2.0
/* Detects hrtimer_setup(), which replaces hrtimer_init() since Linux 6.13. */
#include <linux/hrtimer.h>

void *probe = hrtimer_setup;
