// SPDX-License-Identifier: GPL-2.0
/* Compiles on every kernel that provcap supports. */
#include <linux/module.h>

#if !defined(CONFIG_X86_64)
#error "provcap supports only x86-64"
#elif defined(CONFIG_PREEMPT_RT)
#error "provcap does not support PREEMPT_RT kernels"
#elif !defined(CONFIG_DYNAMIC_FTRACE_WITH_ARGS) || !defined(CONFIG_KRETPROBES)
#error "provcap needs a kernel with CONFIG_DYNAMIC_FTRACE and CONFIG_KPROBES"
#endif
