/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares what the module needs to know of a CPU architecture: its registers,
 * system call numbers and kernel stacks.
 *
 * A port defines all of this in <architecture>/arch_inline.h, and adds itself to the
 * Kbuild file in this folder. The functions are inline because some of them run for
 * every read and write.
 *
 * Besides the functions below, a port defines four macros:
 *
 * PROVCAP_ARCH_REGISTER_ARGUMENTS is how many arguments of a kernel function are
 * passed in registers.
 *
 * provcap_in_syscall(name) tells whether the current task entered the kernel
 * through the system call @name, by any ABI. A hook uses it where several system
 * calls share one site.
 *
 * PROVCAP_SYSCALL_FUNCTION(name) is the function that implements the system call
 * @name for the native ABI. Its one parameter points to the user's registers.
 * PROVCAP_SYSCALL32_FUNCTION(name) is the same for the 32-bit ABI, and need not exist.
 */
#ifndef PROVCAP_ARCH_H
#define PROVCAP_ARCH_H

#include <linux/kprobes.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

/*
 * Reads a @member of the saved user registers of @task. Before Linux 5.18, the stack of a
 * task that exits is freed at once, so that of another task is read without faulting.
 */
#define provcap_saved_register(task, member)                   \
	({                                                     \
		__unqual_scalar_typeof(member) value_ = -1;    \
		if ((task) == current)                         \
			value_ = (member);                     \
		else                                           \
			get_kernel_nofault(value_, &(member)); \
		value_;                                        \
	})

/* The number of the current task's system call, in the ABI that it used. */
static __always_inline int provcap_current_syscall(void);

/* As provcap_in_syscall(sendfile), but a 32-bit ABI also has sendfile64(). */
static inline bool provcap_in_sendfile(void);

/*
 * The number of the system call that @task has entered and not yet returned from,
 * or -1 if there is none. @task may be running on another CPU, or exiting. Unless
 * it is the current task, the caller holds the RCU read lock.
 */
static __always_inline long
provcap_active_syscall(const struct task_struct *task);

/*
 * The file descriptor that @task passed to its latest system call, if that is
 * one that can block until data arrives, and otherwise -1. The caller keeps the
 * stack of @task from being freed.
 */
static inline int provcap_reading_descriptor(struct task_struct *task);

/*
 * The address that an ftrace callback gets for the function on which @probe is
 * registered, or zero if it is known that ftrace cannot attach to that function.
 */
static inline unsigned long provcap_ftrace_address(struct kprobe *probe);

/* Kbuild puts the architecture's folder on the include path. */
#include "arch_inline.h"

#endif
