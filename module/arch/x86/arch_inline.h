/* SPDX-License-Identifier: GPL-2.0 */
/* Implements arch/arch.h for x86-64, with its ia32 and x32 ABIs. */
#ifndef PROVCAP_X86_ARCH_INLINE_H
#define PROVCAP_X86_ARCH_INLINE_H

#include <linux/compat.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>
#include <asm/syscall.h>
#include <asm/unistd.h>

#define PROVCAP_ARCH_REGISTER_ARGUMENTS 6

static __always_inline int provcap_current_syscall(void)
{
	return syscall_get_nr(current, current_pt_regs());
}

/* ia32 has its own table of numbers. x32 adds a bit to the 64-bit number. */
static inline bool provcap_x86_in_syscall(int number, int ia32_number)
{
	int current_number = provcap_current_syscall();

	if (in_ia32_syscall())
		return current_number == ia32_number;
	return (current_number & ~__X32_SYSCALL_BIT) == number;
}

#define provcap_in_syscall(name) \
	provcap_x86_in_syscall(__NR_##name, __NR_ia32_##name)

static inline bool provcap_in_sendfile(void)
{
	return provcap_in_syscall(sendfile) ||
	       provcap_x86_in_syscall(__NR_sendfile, __NR_ia32_sendfile64);
}

/*
 * The user registers are saved at the top of the kernel stack. On entry to a
 * system call, orig_ax gets its number and ax gets a placeholder (-ENOSYS, or -1
 * for int 0x80), which the result replaces on return. An interrupt from user mode
 * saves -1 in orig_ax.
 *
 * The stack of a task that has exited is freed only after an RCU grace period.
 */
static __always_inline long
provcap_active_syscall(const struct task_struct *task)
{
	void *stack = READ_ONCE(task->stack);
	const struct pt_regs *regs;
	long number, result;

	if (!stack)
		return -1;
	regs = stack + THREAD_SIZE - TOP_OF_KERNEL_STACK_PADDING -
	       sizeof(*regs);
	number = READ_ONCE_NOCHECK(regs->orig_ax);
	result = READ_ONCE_NOCHECK(regs->ax);

	if ((int)number < 0 || (result != -ENOSYS && result != -1))
		return -1;
	return number;
}

/* Only the numbers of the 64-bit ABI are recognized. */
static inline int provcap_reading_descriptor(struct task_struct *task)
{
	const struct pt_regs *regs = task_pt_regs(task);

	switch (READ_ONCE_NOCHECK(regs->orig_ax)) {
	case __NR_read:
	case __NR_readv:
	case __NR_recvfrom:
	case __NR_recvmsg:
	case __NR_recvmmsg:
	case __NR_mq_timedreceive:
		return READ_ONCE_NOCHECK(regs->di);
	default:
		return -1;
	}
}

/* With KPROBES_ON_FTRACE, a kprobe on a function's entry is on its ftrace site. */
static inline unsigned long provcap_ftrace_address(struct kprobe *probe)
{
	return kprobe_ftrace(probe) ? (unsigned long)probe->addr : 0;
}

#endif
