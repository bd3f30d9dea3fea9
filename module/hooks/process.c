// SPDX-License-Identifier: GPL-2.0
/* Fork, exec and exit. All the threads of a process are one node. */
#include <linux/binfmts.h>
#include <linux/elf.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include "hooks.h"
#include "inflight.h"
#include "marks.h"
#include "notes.h"

/* The child has its pid, and has not yet run. */
static void on_new_task(struct task_struct *child, unsigned long clone_flags)
{
	struct provcap_node node = provcap_task_node(child);
	struct provcap_event event;

	if (clone_flags & CLONE_THREAD)
		return;

	for (int mark = 0; mark < PROVCAP_MARK_COUNT; mark++)
		provcap_unmark(child, mark);
	if (provcap_in_kernel_thread())
		return;

	provcap_event_begin(&event, PROVCAP_EVENT_PROCESS_FORK);
	provcap_event_add_node(&event, PROVCAP_FIELD_CHILD, &node);
	provcap_event_submit(&event);
}

/*
 * Called for the file that exec was given, and then for each interpreter. By the
 * time the exec is certain only the last is left, so note the first here.
 */
static void on_exec_check(struct linux_binprm *bprm)
{
	struct provcap_script_note *note;

	if (bprm->interp != bprm->filename)
		return;
	if (!memcmp(bprm->buf, ELFMAG, SELFMAG)) {
		provcap_note_release(PROVCAP_NOTE_SCRIPT, current);
		return;
	}

	note = provcap_note_claim(PROVCAP_NOTE_SCRIPT, current);
	if (!note)
		return;
	provcap_node_of_file(&note->node, bprm->file);
	note->path = provcap_path_print(&bprm->file->f_path, note->buffer);
}

static void add_script(struct provcap_event *event)
{
	struct provcap_script_note *note =
		provcap_note_find(PROVCAP_NOTE_SCRIPT, current);

	if (!note) {
		provcap_event_add(event, PROVCAP_FIELD_SCRIPT_PATH,
				  PROVCAP_VALUE_TRUNCATED, "", 0);
		return;
	}
	provcap_event_add_node(event, PROVCAP_FIELD_SCRIPT, &note->node);
	provcap_event_add_text(event, PROVCAP_FIELD_SCRIPT_PATH, note->path);
}

/* The kernel has just written these pages, and the program has not yet run. */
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

static void on_exec(struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *bprm)
{
	struct provcap_node previous = provcap_task_node(task), program;
	const struct mm_struct *mm = task->mm;
	struct provcap_event event;

	provcap_unmark(task, PROVCAP_MARK_READER);
	previous.generation--;
	provcap_node_of_file(&program, bprm->file);

	provcap_event_begin(&event, PROVCAP_EVENT_PROCESS_EXEC);
	provcap_event_add_node(&event, PROVCAP_FIELD_FILE, &program);
	provcap_event_add_path(&event, PROVCAP_FIELD_PATH, &bprm->file->f_path);
	if (bprm->interp != bprm->filename)
		add_script(&event);
	provcap_event_add_node(&event, PROVCAP_FIELD_PREVIOUS, &previous);
	add_new_strings(&event, PROVCAP_FIELD_ARGV, mm->arg_start, mm->arg_end,
			PROVCAP_ARGV_MAX);
	provcap_event_submit(&event);
	provcap_note_release(PROVCAP_NOTE_SCRIPT, task);
}

static void on_thread_exit(struct task_struct *task)
{
	const struct signal_struct *signal = task->signal;
	struct provcap_event event;
	int code = task->exit_code;

	provcap_notes_release_thread(task);
	provcap_inflight_leave();

	/* More than one of the last threads may see that none is left alive. */
	if (provcap_in_kernel_thread() || atomic_read(&signal->live) ||
	    !provcap_mark(task, PROVCAP_MARK_EXITED))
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
	PROVCAP_TRACEPOINT(task_newtask, on_new_task),
	PROVCAP_TRACEPOINT(sched_process_exit, on_thread_exit),
	PROVCAP_TRACEPOINT(sched_process_exec, on_exec),
	PROVCAP_LSM(bprm_check_security, on_exec_check),
	{},
};
