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
#define PROVCAP_SYSCALL_FUNCTION(name) __x64_sys_##name
#define PROVCAP_SYSCALL32_FUNCTION(name) __ia32_sys_##name

static __always_inline int provcap_current_syscall(void)
{
	return syscall_get_nr(current, current_pt_regs());
}

/*
 * The 64-bit number of a 64-bit or x32 system call. x32 adds a bit to the number,
 * and has numbers of its own for the calls whose structures differ. Of those, this
 * knows the ones that move data or run a program.
 */
static inline int provcap_x86_native_syscall(int number)
{
#define X32(name) [__NR_x32_##name - __NR_x32_rt_sigaction] = __NR_##name
	static const u16 native[] = {
		X32(ioctl),
		X32(readv),
		X32(writev),
		X32(recvfrom),
		X32(sendmsg),
		X32(recvmsg),
		X32(execve),
		X32(ptrace),
		X32(vmsplice),
		X32(preadv),
		X32(pwritev),
		X32(recvmmsg),
		X32(sendmmsg),
		X32(process_vm_readv),
		X32(process_vm_writev),
		X32(getsockopt),
		X32(io_submit),
		X32(execveat),
		X32(preadv2),
		X32(pwritev2),
	};
#undef X32
	unsigned int index = number - __X32_SYSCALL_BIT - __NR_x32_rt_sigaction;

	if (unlikely(index < ARRAY_SIZE(native)) && native[index])
		return native[index];
	return number & ~__X32_SYSCALL_BIT;
}

/* ia32 has its own table of numbers. */
static inline bool provcap_x86_in_syscall(int number, int ia32_number)
{
	int current_number = provcap_current_syscall();

	if (in_ia32_syscall())
		return current_number == ia32_number;
	return provcap_x86_native_syscall(current_number) == number;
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
	number = provcap_saved_register(task, regs->orig_ax);
	result = provcap_saved_register(task, regs->ax);

	if ((int)number < 0 || (result != -ENOSYS && result != -1))
		return -1;
	return number;
}

/* Only the numbers of the 64-bit and x32 ABIs are recognized. */
static inline int provcap_reading_descriptor(struct task_struct *task)
{
	const struct pt_regs *regs = task_pt_regs(task);

	switch (provcap_x86_native_syscall(READ_ONCE_NOCHECK(regs->orig_ax))) {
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
