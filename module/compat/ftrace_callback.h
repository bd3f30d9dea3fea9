/* SPDX-License-Identifier: GPL-2.0 */
/* Hides the differences between kernels in how an ftrace callback is set up and called. */
#ifndef PROVCAP_FTRACE_CALLBACK_H
#define PROVCAP_FTRACE_CALLBACK_H

#include <linux/ftrace.h>
#include <linux/ptrace.h>

#include "features.h"

/*
 * COMPAT_FTRACE_FLAGS asks for the argument registers, and for no guard against recursion,
 * which would drop the call of a hook in an interrupt of another.
 */
#ifndef HAVE_FTRACE_REGS
#define ftrace_regs pt_regs
#define ftrace_regs_get_argument regs_get_kernel_argument
#define COMPAT_FTRACE_FLAGS \
	(FTRACE_OPS_FL_SAVE_REGS | FTRACE_OPS_FL_RECURSION_SAFE)
#else
#ifndef HAVE_FTRACE_REGS_GET_ARGUMENT
#define ftrace_regs_get_argument(fregs, n) \
	regs_get_kernel_argument(&(fregs)->regs, n)
#endif
#define COMPAT_FTRACE_FLAGS                            \
	(IS_ENABLED(CONFIG_DYNAMIC_FTRACE_WITH_ARGS) ? \
		 0 :                                   \
		 FTRACE_OPS_FL_SAVE_REGS)
#endif

/* An empty filter has no memory of its own. */
#ifndef HAVE_FTRACE_FREE_FILTER
#define ftrace_free_filter(ops) ftrace_set_filter(ops, NULL, 0, 1)
#endif

#endif
