/* SPDX-License-Identifier: GPL-2.0 */
/* Implements arch/arch.h for arm64, with its AArch32 ABI. */
#ifndef PROVCAP_ARM64_ARCH_INLINE_H
#define PROVCAP_ARM64_ARCH_INLINE_H

#include <linux/compat.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>
#include <asm/insn.h>
#include <asm/syscall.h>

#include "syscall_numbers.h"

#define PROVCAP_ARCH_REGISTER_ARGUMENTS 8
#define PROVCAP_SYSCALL_FUNCTION(name) __arm64_sys_##name
#define PROVCAP_SYSCALL32_FUNCTION(name) __arm64_compat_sys_##name

/* The instruction "bti c", with which a function starts if branch targets are checked. */
#define PROVCAP_ARM64_LANDING_PAD 0xd503245f

static __always_inline int provcap_current_syscall(void)
{
	return syscall_get_nr(current, current_pt_regs());
}

#define provcap_in_syscall(name)      \
	(provcap_current_syscall() == \
	 (in_compat_syscall() ? PROVCAP_NR32_##name : PROVCAP_NR_##name))

static inline bool provcap_in_sendfile(void)
{
	return provcap_in_syscall(sendfile) || provcap_in_syscall(sendfile64);
}

/*
 * The user registers are saved at the top of the kernel stack. On entry to a system call,
 * syscallno gets its number and orig_x0 a copy of x0, its first argument. On return the
 * result replaces x0, but the number stays until the task next enters the kernel.
 *
 * So a call has ended if x0 differs from its copy. If a result equals the argument, as when
 * read(3) returns 3, the call seems to go on until the next system call, fault or interrupt.
 * That can add an edge, but cannot lose one.
 *
 * The registers of a thread that the kernel has made are all zero. No call 0 reads a file.
 */
static __always_inline long
provcap_active_syscall(const struct task_struct *task)
{
	void *stack = READ_ONCE(task->stack);
	const struct pt_regs *regs;
	int number;

	if (!stack)
		return -1;
	regs = stack + THREAD_SIZE - sizeof(*regs);
	number = provcap_saved_register(task, regs->syscallno);

	if (number <= 0 || provcap_saved_register(task, regs->regs[0]) !=
				   provcap_saved_register(task, regs->orig_x0))
		return -1;
	return number;
}

/* Only the numbers of the 64-bit ABI are recognized. */
static inline int provcap_reading_descriptor(struct task_struct *task)
{
	const struct pt_regs *regs = task_pt_regs(task);

	if (is_compat_thread(task_thread_info(task)))
		return -1;
	switch (provcap_active_syscall(task)) {
	case __NR_read:
	case __NR_readv:
	case __NR_recvfrom:
	case __NR_recvmsg:
	case __NR_recvmmsg:
	case __NR_mq_timedreceive:
		return provcap_saved_register(task, regs->orig_x0);
	default:
		return -1;
	}
}

/*
 * After any landing pad, a function that ftrace can attach to has an instruction that saves
 * the link register, and then the one that becomes the call. The probe holds a copy of the
 * function's first instruction.
 */
static inline unsigned long provcap_ftrace_address(struct kprobe *probe)
{
	bool has_pad = (__force u32)probe->opcode == PROVCAP_ARM64_LANDING_PAD;

	return (unsigned long)probe->addr + (has_pad + 1) * AARCH64_INSN_SIZE;
}

#endif
