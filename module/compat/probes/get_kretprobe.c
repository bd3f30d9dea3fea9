// SPDX-License-Identifier: GPL-2.0
/* Detects get_kretprobe(), which came in Linux 5.11. */
#include <linux/kprobes.h>

void *probe = get_kretprobe;
