// SPDX-License-Identifier: GPL-2.0
/*
 * Describes the processes that are already running, when the module is loaded
 * and when a recorder asks for them to be restated.
 *
 * Nothing here is a hook. It runs in process context, and may sleep.
 */
#include <linux/cgroup.h>
#include <linux/fdtable.h>
#include <linux/file.h>
#include <linux/highmem.h>
#include <linux/mm.h>
#include <linux/pid_namespace.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "compat/compat.h"
#include "device/exec_files.h"
#include "emit/output.h"
#include "flow/flow.h"
#include "hooks.h"
#include "object/terminal.h"

/*
 * How many jiffies to wait for mmap locks. Each process gets OWN_TICKS, and any
 * further wait comes out of SHARED_TICKS, which is the budget for one whole
 * call.
 */
#define OWN_TICKS 10
#define SHARED_TICKS HZ

/*
 * Find the first user process whose pid is at least *@pid, and advance *@pid
 * past it. Returns a reference to one of its threads that still has an address
 * space, or NULL if there are no more.
 */
static struct task_struct *get_next_process(u32 *pid)
{
	struct task_struct *leader, *thread, *found = NULL;
	int number = min_t(u32, *pid, PID_MAX_LIMIT);
	struct pid *next;

	rcu_read_lock();
	while (!found && (next = idr_get_next(&init_pid_ns.idr, &number))) {
		*pid = ++number;
		leader = pid_task(next, PIDTYPE_TGID);
		if (!leader || leader->flags & PF_KTHREAD)
			continue;
		for_each_thread(leader, thread) {
			if (READ_ONCE(thread->mm)) {
				found = get_task_struct(thread);
				break;
			}
		}
	}
	rcu_read_unlock();
	return found;
}

/*
 * Whether to pause until the recorder has read. A quarter of the ring is well
 * below the level at which the busiest processes have their records dropped.
 */
static bool recorder_must_read(void)
{
	return provcap_output_unread_bytes() >
	       provcap_output.ring.cells * PROVCAP_CELL_SIZE / 4;
}

/*
 * Take the mmap lock for reading, or give up. A busy process holds that lock
 * most of the time, so a short wait may not be enough. But any process can hold
 * it for ever, for example by faulting on a FUSE file that it serves itself, so
 * long waits share one budget.
 */
static bool lock_briefly(struct mm_struct *mm, int *shared_ticks)
{
	for (int waited = 0; !mmap_read_trylock(mm); waited++) {
		if (waited >= OWN_TICKS &&
		    (recorder_must_read() || --*shared_ticks < 0))
			return false;
		schedule_timeout_killable(1);
	}
	return true;
}

/* The caller holds the mmap lock. Returns how many bytes were copied. */
static size_t copy_memory(struct mm_struct *mm, unsigned long start,
			  size_t size, char *buffer)
{
	size_t copied = 0;

	while (copied < size) {
		size_t offset = offset_in_page(start + copied);
		size_t part = min_t(size_t, size - copied, PAGE_SIZE - offset);
		struct page *page;

		/*
		 * FOLL_ANON refuses file mappings, so we never wait for a
		 * filesystem.
		 */
		if (compat_get_remote_page(mm, start + copied, FOLL_ANON,
					   &page) != 1)
			break;
		memcpy_from_page(buffer + copied, page, offset, part);
		put_page(page);
		copied += part;
	}
	return copied;
}

/*
 * Read the arguments as /proc/PID/cmdline does. If their last byte is not NUL,
 * the process has written a title over them. That is one string, and it may run
 * on into the environment if that comes next in memory.
 */
static struct provcap_text read_argv(struct mm_struct *mm, bool locked,
				     char *buffer)
{
	unsigned long start, size, room;
	size_t copied, limit;
	char last = '\0';

	preempt_disable();
	limit = provcap_filter_rules()->argv_max;
	preempt_enable();

	spin_lock(&mm->arg_lock);
	start = mm->arg_start;
	size = mm->arg_end > start ? mm->arg_end - start : 0;
	room = size;
	if (mm->env_start == mm->arg_end && mm->env_end > mm->env_start)
		room += mm->env_end - mm->env_start;
	spin_unlock(&mm->arg_lock);

	if (!locked || !size)
		return (struct provcap_text){ buffer, 0,
					      size ? PROVCAP_VALUE_TRUNCATED :
						     0 };

	copy_memory(mm, start + size - 1, 1, &last);
	copied = copy_memory(mm, start,
			     min_t(size_t, last ? room : size, limit), buffer);
	if (last) {
		size = strnlen(buffer, copied) + 1;
		copied = min_t(size_t, copied, size);
	}
	return (struct provcap_text){ buffer, copied,
				      copied < size ? PROVCAP_VALUE_TRUNCATED :
						      0 };
}

/*
 * Print the path of @cgroup into PATH_MAX bytes, or return NULL if it does not fit. Unlike
 * cgroup_path(), this takes no lock.
 */
static char *print_cgroup(struct cgroup *cgroup, char *buffer)
{
	char *start = buffer + PATH_MAX - 1;

	*start = '\0';
	if (!cgroup->level)
		*--start = '/';
	for (; cgroup->level; cgroup = cgroup_parent(cgroup)) {
		const char *name = compat_cgroup_name(cgroup);
		size_t length = strlen(name);

		if (length >= start - buffer)
			return NULL;
		start = memcpy(start - length, name, length);
		*--start = '/';
	}
	return start;
}

/* The caller holds the RCU read lock. */
static void add_cgroup(struct provcap_event *event, struct task_struct *task)
{
	struct cgroup *cgroup = task_dfl_cgroup(task);
	char *path = provcap_event_scratch(event, PATH_MAX);

	path = path ? print_cgroup(cgroup, path) : NULL;
	if (!path)
		return;
	provcap_event_add_number(event, PROVCAP_FIELD_CGROUP,
				 cgroup_id(cgroup));
	provcap_event_add_string(event, PROVCAP_FIELD_CGROUP_PATH, path);
}

/*
 * The caller holds the RCU read lock with preemption off, and has checked that
 * @task is alive.
 */
static void record_running(struct task_struct *task, struct mm_struct *mm,
			   struct file *exe, struct provcap_text argv,
			   u64 exec_count)
{
	struct provcap_node program, parent;
	struct task_struct *real_parent;
	struct provcap_event event;

	provcap_event_begin_for(&event, PROVCAP_EVENT_PROCESS_PRESENT, task);
	if (!provcap_event_wanted(&event, NULL))
		return;
	if (exe) {
		provcap_node_of_file(&program, exe);
		provcap_event_add_node(&event, PROVCAP_FIELD_FILE, &program);
		provcap_event_add_path(&event, PROVCAP_FIELD_PATH,
				       &exe->f_path);
		provcap_event_add_version(&event, exe);
	}
	real_parent = rcu_dereference(task->real_parent);
	if (!(real_parent->flags & PF_KTHREAD)) {
		parent = provcap_task_node(real_parent);
		provcap_event_add_node(&event, PROVCAP_FIELD_PARENT, &parent);
	}
	provcap_event_add_text(&event, PROVCAP_FIELD_ARGV, argv);
	add_cgroup(&event, task);
	provcap_event_add_terminal(&event, task);

	/*
	 * If the process has exited or called exec in the meantime, a hook has
	 * recorded that, and this description is out of date.
	 */
	if (event.header.process.exec_count == exec_count &&
	    READ_ONCE(task->mm) == mm) {
		provcap_event_submit(&event);
		if (exe)
			provcap_exec_files_queue(exe, &program,
						 &event.header.process);
		provcap_record_running_session(task, real_parent);
	}
}

/* The caller holds the mmap lock. */
static void record_mappings(struct task_struct *task, struct mm_struct *mm)
{
	VMA_ITERATOR(iterator, mm, 0);
	struct vm_area_struct *vma;

	for_each_vma(iterator, vma) {
		if (!vma->vm_file)
			continue;
		rcu_read_lock();
		preempt_disable();
		if (pid_alive(task))
			provcap_record_mapping(task, vma);
		preempt_enable();
		rcu_read_unlock();
		cond_resched();
	}
}

/*
 * If @thread is blocked in a read, enter that as an in-flight read. No hook has
 * seen it if it began before the module was loaded.
 */
static void add_blocked_read(struct task_struct *thread)
{
	struct file *file = NULL;
	int descriptor;

	/* A thread has its stack for as long as it has files. */
	task_lock(thread);
	if (thread->files) {
		spin_lock(&thread->files->file_lock);
		descriptor = provcap_reading_descriptor(thread);
		if (descriptor >= 0)
			file = files_lookup_fd_locked(thread->files,
						      descriptor);
		preempt_disable();
		if (file && file->f_mode & FMODE_READ)
			provcap_flow_add_blocked_read(thread, file);
		preempt_enable();
		spin_unlock(&thread->files->file_lock);
	}
	task_unlock(thread);
}

static void describe_threads(struct task_struct *task)
{
	struct task_struct *thread;

	rcu_read_lock();
	for_each_thread(task, thread) {
		add_blocked_read(thread);
		preempt_disable();
		if (READ_ONCE(thread->ptrace) && pid_alive(thread))
			provcap_record_tracing(thread,
					       rcu_dereference(thread->parent));
		preempt_enable();
	}
	rcu_read_unlock();
}

static void describe(struct task_struct *task, char *buffer, int *shared_ticks)
{
	u64 exec_count = READ_ONCE(task->self_exec_id);
	struct mm_struct *mm = get_task_mm(task);
	struct provcap_text argv;
	struct file *exe;
	bool locked;

	if (!mm)
		return;
	exe = compat_get_exe_file(mm);
	locked = lock_briefly(mm, shared_ticks);
	argv = read_argv(mm, locked, buffer);

	rcu_read_lock();
	preempt_disable();
	if (pid_alive(task))
		record_running(task, mm, exe, argv, exec_count);
	preempt_enable();
	rcu_read_unlock();

	if (locked) {
		record_mappings(task, mm);
		mmap_read_unlock(mm);
	} else {
		provcap_event_lose(PROVCAP_EVENT_FILE_MAP);
	}
	describe_threads(task);
	if (exe)
		fput(exe);
	/*
	 * Dropping the last reference tears down the mappings, which may wait
	 * for a FUSE daemon to write them back. So leave that to a worker.
	 */
	mmput_async(mm);
}

/*
 * Describe the processes whose pids are at least *@next_pid. If this stops
 * early so that the recorder can read, *@next_pid is where to continue.
 * Otherwise it is set to zero.
 */
int provcap_describe_running(u32 *next_pid)
{
	char *buffer = kvmalloc(PROVCAP_ARGV_MAX, GFP_KERNEL);
	int shared_ticks = SHARED_TICKS;
	struct task_struct *task;

	if (!buffer)
		return -ENOMEM;

	do {
		task = get_next_process(next_pid);
		if (!task) {
			*next_pid = 0;
			break;
		}
		describe(task, buffer, &shared_ticks);
		put_task_struct(task);
		cond_resched();
	} while (!recorder_must_read());

	kvfree(buffer);
	return 0;
}
