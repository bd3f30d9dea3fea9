// SPDX-License-Identifier: GPL-2.0
/* Records fork, exec and exit. All the threads of a process are one node. */
#include <linux/binfmts.h>
#include <linux/fs_struct.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#include "compat/compat.h"
#include "compat/real_time.h"
#include "device/exec_files.h"
#include "emit/attempts.h"
#include "flow/flow.h"
#include "flow/inflight.h"
#include "flow/sharing.h"
#include "hooks.h"
#include "object/terminal.h"
#include "state/op_state.h"
#include "state/task_flags.h"

static void inherit_sharing(struct task_struct *child, u64 clone_flags)
{
	if (clone_flags & CLONE_VM ||
	    provcap_task_flag_test(current, PROVCAP_TASK_SHARES_MEMORY))
		provcap_sharing_join(child);
	else if (provcap_is_sharer(current))
		provcap_task_flag_set(child, PROVCAP_TASK_SEES_MEMORY);
	if (!(clone_flags & CLONE_VM))
		return;

	/*
	 * A parent that has only one thread sleeps during a vfork(), so it
	 * receives nothing that could reach the child through their shared
	 * memory.
	 */
	if (!(clone_flags & CLONE_VFORK) || !thread_group_empty(current))
		provcap_task_flag_set(current, PROVCAP_TASK_SHARES_MEMORY);
	if (provcap_task_flag_set(current, PROVCAP_TASK_SEES_MEMORY))
		provcap_flow_task_received(current);
}

/* The child already has its pid, and has not yet run. */
PROVCAP_TRACEPOINT_HOOK(task_newtask, (struct task_struct *, child),
			(compat_clone_flags_t, clone_flags))
{
	struct provcap_node node = provcap_task_node(child);
	struct provcap_event event;

	if (clone_flags & CLONE_THREAD)
		return;

	for (int flag = 0; flag < PROVCAP_TASK_FLAG_COUNT; flag++)
		provcap_task_flag_clear(child, flag);
	if (provcap_in_kernel_thread())
		return;

	inherit_sharing(child, clone_flags);
	provcap_event_begin(&event, PROVCAP_EVENT_PROCESS_FORK);
	provcap_event_concerns(&event, task_dfl_cgroup(child));
	provcap_event_add_node(&event, PROVCAP_FIELD_CHILD, &node);
	if (clone_flags & CLONE_VM)
		provcap_event_add_string(&event, PROVCAP_FIELD_SHARING,
					 "memory");
	provcap_event_submit(&event);
}

/*
 * The kernel calls this when a "#!" line or binfmt_misc hands @bprm->file to an
 * interpreter, which may in turn have its own. Only the last of those files is
 * still open when the exec succeeds, so the path of the first is saved here.
 */
PROVCAP_FUNCTION_HOOK(bprm_change_interp, (const char *, interpreter),
		      (struct linux_binprm *, bprm))
{
	if (bprm->interp == bprm->filename)
		provcap_op_state_save_path(&bprm->file->f_path);
}

/*
 * Add the dynamic loader, if the program has one. It is the file that is mapped
 * at the address where the process will start.
 */
static void add_loader(struct provcap_event *event, struct provcap_node *loader,
		       const struct provcap_node *program)
{
	struct vm_area_struct *start;

	*loader = *program;
	if (!mmap_read_trylock(current->mm)) {
		provcap_event_add(event, PROVCAP_FIELD_LOADER_PATH,
				  PROVCAP_VALUE_TRUNCATED, "", 0);
		return;
	}
	start = vma_lookup(current->mm, instruction_pointer(current_pt_regs()));
	if (start && start->vm_file)
		provcap_node_of_file(loader, start->vm_file);
	if (memcmp(loader, program, sizeof(*loader))) {
		provcap_sharing_map_to_read(current, provcap_flow_key(loader),
					    start->vm_file);
		provcap_event_add_node(event, PROVCAP_FIELD_LOADER, loader);
		provcap_event_add_path(event, PROVCAP_FIELD_LOADER_PATH,
				       file_user_path(start->vm_file));
		provcap_event_add_changed(event, PROVCAP_FIELD_LOADER_CHANGED,
					  start->vm_file);
	}
	mmap_read_unlock(current->mm);
}

/*
 * Add the arguments or the environment, from the new stack. The kernel has just
 * written these pages, so they are resident, and the program has not yet run,
 * so it cannot have changed them.
 */
static void add_new_strings(struct provcap_event *event, u16 id,
			    unsigned long start, unsigned long end,
			    size_t limit)
{
	size_t size = min(end - start, limit);
	char *copy = provcap_event_scratch(event, size);

	if (!copy || copy_from_user_nofault(copy, (void __user *)start, size))
		size = 0;
	provcap_event_add(event, id,
			  size < end - start ? PROVCAP_VALUE_TRUNCATED : 0,
			  copy, size);
}

/*
 * Add how the program was run. This comes after the arguments, so that a long path cannot
 * take their scratch space. Another process may share the working directory.
 */
static void add_circumstances(struct provcap_event *event,
			      const struct linux_binprm *bprm)
{
	struct fs_struct *fs = current->fs;

	provcap_event_add_copy(event, PROVCAP_FIELD_EXECUTED_AS,
			       bprm->filename);
	provcap_event_add_number(event, PROVCAP_FIELD_PARENT_PID,
				 task_ppid_nr(current));
	if (compat_hook_lock(compat_fs_lock(fs))) {
		provcap_event_add_plain_path(event, PROVCAP_FIELD_CWD,
					     &fs->pwd);
		spin_unlock(compat_fs_lock(fs));
	} else {
		provcap_event_add(event, PROVCAP_FIELD_CWD,
				  PROVCAP_VALUE_TRUNCATED, "", 0);
	}
	provcap_event_add_terminal(event, current);
}

static void record_exec(struct linux_binprm *bprm)
{
	struct provcap_node previous = provcap_task_node(current), program,
			    loader;
	const struct provcap_rules *rules = provcap_filter_rules();
	const struct mm_struct *mm = current->mm;
	struct provcap_event event;

	previous.generation--;
	provcap_node_of_file(&program, bprm->file);
	provcap_sharing_map_to_read(current, provcap_flow_key(&program),
				    bprm->file);

	provcap_event_begin(&event, PROVCAP_EVENT_PROCESS_EXEC);
	if (!provcap_event_wanted(&event, NULL))
		return;
	provcap_event_add_node(&event, PROVCAP_FIELD_FILE, &program);
	provcap_event_add_path(&event, PROVCAP_FIELD_PATH, &bprm->file->f_path);
	provcap_event_add_version(&event, bprm->file);
	if (bprm->interp != bprm->filename)
		provcap_event_add_saved_path(&event, PROVCAP_FIELD_SCRIPT,
					     PROVCAP_FIELD_SCRIPT_PATH);
	add_loader(&event, &loader, &program);
	provcap_event_add_node(&event, PROVCAP_FIELD_PREVIOUS, &previous);
	add_new_strings(&event, PROVCAP_FIELD_ARGV, mm->arg_start, mm->arg_end,
			rules->argv_max);
	if (provcap_rules_have(rules, PROVCAP_RULE_CAPTURE_ENV))
		add_new_strings(&event, PROVCAP_FIELD_ENVIRONMENT,
				mm->env_start, mm->env_end,
				PROVCAP_ENVIRONMENT_MAX);
	add_circumstances(&event, bprm);
	if (provcap_event_submit(&event)) {
		provcap_imply_mapping(&program);
		provcap_imply_mapping(&loader);
	}
	provcap_exec_files_queue(bprm->file, &program, &event.header.process);
}

PROVCAP_TRACEPOINT_HOOK(sched_process_exec, (struct task_struct *, task),
			(pid_t, old_pid), (struct linux_binprm *, bprm))
{
	provcap_task_flag_clear(task, PROVCAP_TASK_READER);
	if (!task->ptrace && list_empty(&task->ptraced)) {
		provcap_task_flag_clear(task, PROVCAP_TASK_SHARES_MEMORY);
		provcap_task_flag_clear(task, PROVCAP_TASK_SEES_MEMORY);
	}
	if (!provcap_filter_skips_current())
		record_exec(bprm);
	provcap_op_state_release(PROVCAP_OP_PATH, task);
}

PROVCAP_TRACEPOINT_HOOK(sched_process_exit, COMPAT_EXIT_PARAMETERS(task))
{
	const struct signal_struct *signal = task->signal;
	struct provcap_event event;
	int code = task->exit_code;

	provcap_op_state_release_thread(task);
	provcap_inflight_leave();

	/*
	 * When the last threads exit together, several may see that none is
	 * left alive. The task flag lets only one of them record the exit.
	 */
	if (provcap_in_kernel_thread() || atomic_read(&signal->live) ||
	    !provcap_task_flag_set(task, PROVCAP_TASK_EXITED))
		return;

	provcap_attempts_flush(task->tgid);
	if (provcap_filter_skips_current())
		return;
	if (signal->flags & SIGNAL_GROUP_EXIT)
		code = signal->group_exit_code;

	provcap_event_begin(&event, PROVCAP_EVENT_PROCESS_EXIT);
	if (code & 0x7f)
		provcap_event_add_number(&event, PROVCAP_FIELD_SIGNAL,
					 code & 0x7f);
	else
		provcap_event_add_number(&event, PROVCAP_FIELD_STATUS,
					 code >> 8 & 0xff);
	provcap_event_submit(&event);
}

const struct provcap_site provcap_process_sites[] = {
	{ PROVCAP_TRACEPOINT(task_newtask), .any_cgroup = true },
	{ PROVCAP_TRACEPOINT(sched_process_exit), .any_cgroup = true },
	{ PROVCAP_TRACEPOINT(sched_process_exec), .any_cgroup = true },
	{ PROVCAP_FUNCTION(bprm_change_interp),
	  PROVCAP_FOR(EVENT(PROCESS_EXEC)), .any_cgroup = true },
	{},
};
