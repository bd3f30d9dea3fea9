// SPDX-License-Identifier: GPL-2.0
/* Linux 6.2 added accessors for struct ftrace_regs, which later went opaque. */
#include <linux/ftrace.h>

unsigned long probe(struct ftrace_regs *fregs);

unsigned long probe(struct ftrace_regs *fregs)
{
	return ftrace_regs_get_argument(fregs, 0);
}
