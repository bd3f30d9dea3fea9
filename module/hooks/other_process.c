// SPDX-License-Identifier: GPL-2.0
/*
 * Records one process acting on another: tracing it, reading or writing its
 * memory, or signalling it.
 */
#include <linux/ptrace.h>
#include <linux/sched/signal.h>

#include "compat/compat.h"
#include "flow/flow.h"
#include "flow/sharing.h"
#include "hooks.h"

static void begin_on(struct provcap_event *event, u16 type,
		     struct task_struct *actor, struct provcap_node *node,
		     struct task_struct *target)
{
	*node = provcap_task_node(target);
	provcap_event_begin_for(event, type, actor);
	provcap_event_add_node(event, PROVCAP_FIELD_TARGET, node);
}

/*
 * PTRACE_PEEKDATA and PTRACE_POKEDATA have no site of their own, so a tracer
 * and its tracee count as sharing memory for as long as the tracing lasts.
 */
void provcap_record_tracing(struct task_struct *tracee,
			    struct task_struct *tracer)
{
	struct provcap_event event;
	struct provcap_node node;

	provcap_sharing_join(tracee);
	provcap_sharing_join(tracer);
	begin_on(&event, PROVCAP_EVENT_PROCESS_TRACE, tracer, &node, tracee);
	event.header.flags |= PROVCAP_RECORD_TWO_WAY;
	provcap_event_submit(&event);
	provcap_flow_task_received(tracee);
	provcap_flow_task_received(tracer);
}

/*
 * A new child inherits its parent's tracer. The caller holds tasklist_lock for writing.
 *
 * ptrace() itself links tasks in the same way, but some compilers inline that call. So it is
 * recorded at its LSM hooks instead, after which only an exit can make it fail.
 */
PROVCAP_FUNCTION_HOOK(__ptrace_link, (struct task_struct *, tracee),
		      (struct task_struct *, tracer),
		      (const struct cred *, tracer_cred))
{
	if (!provcap_in_syscall(ptrace))
		provcap_record_tracing(tracee, tracer);
}

/* The caller holds tasklist_lock for writing. */
PROVCAP_LSM_HOOK(ptrace_traceme, (struct task_struct *, tracer))
{
	if (!(tracer->flags & PF_EXITING))
		provcap_record_tracing(current, tracer);
}

/*
 * The caller holds tasklist_lock for writing, which keeps the tracer in
 * @tracee->parent.
 */
PROVCAP_FUNCTION_HOOK(__ptrace_unlink, (struct task_struct *, tracee))
{
	struct provcap_event event;
	struct provcap_node node;

	begin_on(&event, PROVCAP_EVENT_PROCESS_UNTRACE,
		 rcu_dereference_protected(tracee->parent, true), &node,
		 tracee);
	provcap_event_submit(&event);
}

static void record_memory(struct task_struct *target,
			  enum provcap_direction direction)
{
	struct provcap_object object;

	if (same_thread_group(target, current))
		return;
	provcap_object_of_task(&object, target);
	provcap_flow(&object, direction);
}

/*
 * The caller holds task_lock(@target). The arguments do not say which way the
 * data will go, so that is taken from the system call.
 */
PROVCAP_LSM_HOOK(ptrace_access_check, (struct task_struct *, target),
		 (unsigned int, mode))
{
	if (!(mode & PTRACE_MODE_ATTACH))
		return;
	if (provcap_in_syscall(ptrace) && !READ_ONCE(target->ptrace) &&
	    !READ_ONCE(target->exit_state))
		provcap_record_tracing(target, current);
	if (provcap_filter_skips_current())
		return;
	if (provcap_in_syscall(process_vm_readv))
		record_memory(target, PROVCAP_IN);
	else if (provcap_in_syscall(process_vm_writev))
		record_memory(target, PROVCAP_OUT);
}

/*
 * /proc/PID/mem and /proc/PID/environ keep the address space that they were
 * opened on as their private data.
 */
static void record_proc_file(const struct file *file,
			     enum provcap_direction direction)
{
	struct mm_struct *mm = file->private_data;
	struct task_struct *owner;

	if (!mm || mm == current->mm || !atomic_read(&mm->mm_users))
		return;

	rcu_read_lock();
	owner = compat_mm_owner(mm);
	if (owner)
		record_memory(owner, direction);
	else
		provcap_event_lose(PROVCAP_EVENT_MEMORY_READ);
	rcu_read_unlock();
}

PROVCAP_FUNCTION_HOOK(mem_read, (struct file *, file), (char __user *, buffer),
		      (size_t, size), (loff_t *, offset))
{
	record_proc_file(file, PROVCAP_IN);
}

PROVCAP_FUNCTION_HOOK(mem_write, (struct file *, file),
		      (const char __user *, buffer), (size_t, size),
		      (loff_t *, offset))
{
	record_proc_file(file, PROVCAP_OUT);
}

PROVCAP_FUNCTION_HOOK(environ_read, (struct file *, file),
		      (char __user *, buffer), (size_t, size),
		      (loff_t *, offset))
{
	record_proc_file(file, PROVCAP_IN);
}

/*
 * If @cred is set, a driver is sending the signal on behalf of another process.
 * Signal 0 only tests whether the target exists.
 */
PROVCAP_LSM_HOOK(task_kill, (struct task_struct *, target),
		 (struct kernel_siginfo *, info), (int, signal),
		 (const struct cred *, cred))
{
	struct provcap_event event;
	struct provcap_node node;

	if (!signal || cred || !provcap_in_user_task() ||
	    same_thread_group(target, current))
		return;
	begin_on(&event, PROVCAP_EVENT_PROCESS_SIGNAL, current, &node, target);
	provcap_event_add_number(&event, PROVCAP_FIELD_SIGNAL, signal);
	provcap_event_submit(&event);
}

const struct provcap_site provcap_other_process_sites[] = {
	{ PROVCAP_FUNCTION(__ptrace_unlink),
	  PROVCAP_FOR(EVENT(PROCESS_UNTRACE)), .any_cgroup = true },
	{ PROVCAP_FUNCTION(__ptrace_link), PROVCAP_FOR(EVENT(PROCESS_TRACE)),
	  .any_cgroup = true },
	{ PROVCAP_LSM(ptrace_traceme), PROVCAP_FOR(EVENT(PROCESS_TRACE)),
	  .any_cgroup = true },
	{ PROVCAP_LSM(ptrace_access_check),
	  PROVCAP_FOR(EVENT(MEMORY_READ), EVENT(MEMORY_WRITE),
		      EVENT(PROCESS_TRACE)),
	  .any_cgroup = true },
	{ PROVCAP_FUNCTION(mem_read), PROVCAP_FOR(EVENT(MEMORY_READ)) },
	{ PROVCAP_FUNCTION(mem_write), PROVCAP_FOR(EVENT(MEMORY_WRITE)) },
	{ PROVCAP_FUNCTION(environ_read), PROVCAP_FOR(EVENT(MEMORY_READ)) },
	{ PROVCAP_LSM(task_kill), PROVCAP_FOR(EVENT(PROCESS_SIGNAL)) },
	{},
};
