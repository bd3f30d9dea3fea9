// SPDX-License-Identifier: GPL-2.0
/* Connects the table of in-flight reads to the kernel's tasks. */
#include <linux/hash.h>
#include <linux/pid_namespace.h>
#include <linux/vmalloc.h>

#include "inflight.h"

static_assert(PID_MAX_LIMIT <= PROVCAP_INFLIGHT_TID_MASK + 1);

struct provcap_inflight_table *provcap_inflight_reads __read_mostly;

/*
 * The thread of @read if it may still be in that system call, and otherwise NULL.
 * A wrong guess that it is can only add an edge, so that is the guess when in
 * doubt. The caller holds the RCU read lock.
 */
static struct task_struct *running_reader(u64 read)
{
	struct pid *pid = find_pid_ns(provcap_inflight_tid(read), &init_pid_ns);
	struct task_struct *task = pid_task(pid, PIDTYPE_PID);
	u32 syscall = provcap_inflight_syscall(read);

	if (!task || READ_ONCE(task->flags) & PF_EXITING)
		return NULL;
	if (syscall != PROVCAP_INFLIGHT_NO_SYSCALL &&
	    syscall != provcap_inflight_syscall_field(
			       provcap_active_syscall(task)))
		return NULL;
	return task;
}

static bool is_running(u64 read)
{
	bool running;

	rcu_read_lock();
	running = running_reader(read);
	rcu_read_unlock();
	return running;
}

/*
 * The current thread starts to read the object with @key. Returns false if the
 * table has no room.
 *
 * The reader enters its read with a cmpxchg, and then loads the object's
 * generation from the flow cache. A writer increments that generation, and then
 * calls provcap_inflight_next(). Both atomic operations are full barriers, so the
 * reader sees the write, or the writer sees the read.
 */
bool provcap_inflight_enter(u64 key)
{
	return provcap_inflight_table_enter(provcap_inflight_reads,
					    current->pid,
					    provcap_active_syscall(current),
					    key, is_running);
}

/*
 * The current thread starts a read of @file that will be recorded when it gets its
 * message. Writers cannot find this read, but it can be relayed like any other.
 */
void provcap_inflight_enter_unlisted(const struct file *file)
{
	u64 key = (u64)hash_ptr(file, 32) << 32 | BIT_ULL(63);

	provcap_inflight_table_set_latest(provcap_inflight_reads, current->pid,
					  provcap_active_syscall(current), key);
}

/* Enter a read that @thread may have started before the hooks were attached. */
void provcap_inflight_add_blocked(struct task_struct *thread, u64 key)
{
	rcu_read_lock();
	provcap_inflight_table_add_blocked(provcap_inflight_reads, thread->pid,
					   provcap_active_syscall(thread), key,
					   is_running);
	rcu_read_unlock();
}

/* End any read that the current thread has in flight. */
void provcap_inflight_leave(void)
{
	provcap_inflight_table_leave(provcap_inflight_reads, current->pid);
}

/* The read that the current system call has started, or zero. */
u64 provcap_inflight_own(bool relaying)
{
	return provcap_inflight_table_own(provcap_inflight_reads, current->pid,
					  provcap_active_syscall(current),
					  relaying);
}

/* Whether another thread has made the table forget the current one's read. */
bool provcap_inflight_displaced(void)
{
	return provcap_inflight_table_displaced(provcap_inflight_reads,
						current->pid);
}

/*
 * The next thread, other than the current one, that is reading the object with
 * @walk->key, or NULL. The caller holds the RCU read lock.
 */
struct task_struct *provcap_inflight_next(struct provcap_inflight_walk *walk)
{
	while (provcap_inflight_table_next(provcap_inflight_reads, walk,
					   current->pid)) {
		struct task_struct *reader = running_reader(walk->read);

		if (reader)
			return reader;
	}
	return NULL;
}

/* Whether another thread is reading the object with @key. */
bool provcap_inflight_find_reader(u64 key)
{
	struct provcap_inflight_walk walk = { key };
	bool found;

	rcu_read_lock();
	found = provcap_inflight_next(&walk);
	rcu_read_unlock();
	return found;
}

int provcap_inflight_start(void)
{
	provcap_inflight_reads = vzalloc(sizeof(*provcap_inflight_reads));
	return provcap_inflight_reads ? 0 : -ENOMEM;
}

void provcap_inflight_stop(void)
{
	vfree(provcap_inflight_reads);
}
