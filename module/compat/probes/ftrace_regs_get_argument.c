// SPDX-License-Identifier: GPL-2.0
/*
 * Detects the accessors for struct ftrace_regs, which came in Linux 6.2. The
 * structure later became opaque.
 */
#include <linux/ftrace.h>

unsigned long probe(struct ftrace_regs *fregs);

unsigned long probe(struct ftrace_regs *fregs)
{
	return ftrace_regs_get_argument(fregs, 0);
}
