// SPDX-License-Identifier: GPL-2.0
/* Detects that an ftrace callback gets a struct ftrace_regs, as it does since Linux 5.11. */
#include <linux/ftrace.h>

void *probe = ftrace_get_regs;
