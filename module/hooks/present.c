// SPDX-License-Identifier: GPL-2.0
/* Processes that are already running. This is no hook, and may sleep. */
#include <linux/file.h>
#include <linux/mm.h>
#include <linux/pid_namespace.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "compat/compat.h"
#include "hooks.h"
#include "object.h"
#include "stream.h"

/* A thread of the first process from *@pid on that has memory, or NULL. */
static struct task_struct *get_next_process(u32 *pid)
{
	struct task_struct *leader, *thread, *found = NULL;
	struct pid *next;

	rcu_read_lock();
	while (!found && (next = find_ge_pid(*pid, &init_pid_ns))) {
		*pid = pid_nr(next) + 1;
		leader = pid_task(next, PIDTYPE_TGID);
		if (!leader || leader->flags & PF_KTHREAD)
			continue;
		for_each_thread(leader, thread)
		{
			if (READ_ONCE(thread->mm)) {
				found = get_task_struct(thread);
				break;
			}
		}
	}
	rcu_read_unlock();
	return found;
}

static struct provcap_text read_argv(struct task_struct *task,
				     struct mm_struct *mm, char *buffer)
{
	unsigned long start, size;
	int copied;

	spin_lock(&mm->arg_lock);
	start = mm->arg_start;
	size = mm->arg_end > start ? mm->arg_end - start : 0;
	spin_unlock(&mm->arg_lock);

	/* FOLL_ANON, so that a process cannot make us wait for its filesystem. */
	copied = access_process_vm(task, start, buffer,
				   min_t(size_t, size, PROVCAP_ARGV_MAX),
				   FOLL_ANON);
	return (struct provcap_text){ buffer, copied,
				      copied < size ? PROVCAP_VALUE_TRUNCATED :
						      0 };
}

static void record_present(struct task_struct *task, struct mm_struct *mm,
			   struct provcap_text argv, u64 exec_count)
{
	struct file *exe = compat_get_exe_file(mm);
	struct provcap_node program, parent;
	struct task_struct *real_parent;
	struct provcap_event event;

	rcu_read_lock();
	preempt_disable();
	provcap_event_begin_for(&event, PROVCAP_EVENT_PROCESS_PRESENT, task);
	if (exe) {
		provcap_node_of_file(&program, exe);
		provcap_event_add_node(&event, PROVCAP_FIELD_FILE, &program);
		provcap_event_add_path(&event, PROVCAP_FIELD_PATH,
				       &exe->f_path);
	}
	real_parent = pid_alive(task) ? rcu_dereference(task->real_parent) :
					NULL;
	if (real_parent && !(real_parent->flags & PF_KTHREAD)) {
		parent = provcap_task_node(real_parent);
		provcap_event_add_node(&event, PROVCAP_FIELD_PARENT, &parent);
	}
	provcap_event_add_text(&event, PROVCAP_FIELD_ARGV, argv);

	/* If it has left or run another program meanwhile, a hook has said so. */
	if (real_parent && event.header.process.exec_count == exec_count &&
	    READ_ONCE(task->mm) == mm)
		provcap_event_submit(&event);
	preempt_enable();
	rcu_read_unlock();

	if (exe)
		fput(exe);
}

static void describe(struct task_struct *task, char *buffer)
{
	u64 exec_count = READ_ONCE(task->self_exec_id);
	struct mm_struct *mm = get_task_mm(task);

	if (!mm)
		return;
	record_present(task, mm, read_argv(task, mm, buffer), exec_count);
	mmput(mm);
}

static bool ring_is_half_full(void)
{
	return provcap_stream_unread_bytes() >
	       provcap_stream.ring.cells * PROVCAP_CELL_SIZE / 2;
}

/*
 * Describe the processes from *@next_pid on. If the recorder must read first, it
 * is left as the place to go on from; otherwise it becomes zero.
 */
int provcap_describe_running(u32 *next_pid)
{
	char *buffer = kvmalloc(PROVCAP_ARGV_MAX, GFP_KERNEL);
	struct task_struct *task;

	if (!buffer)
		return -ENOMEM;

	do {
		task = get_next_process(next_pid);
		if (!task) {
			*next_pid = 0;
			break;
		}
		describe(task, buffer);
		put_task_struct(task);
		cond_resched();
	} while (!ring_is_half_full());

	kvfree(buffer);
	return 0;
}
