// SPDX-License-Identifier: GPL-2.0
/*
 * Records the opening, reading and writing of anything that has a file
 * descriptor, and the passing of descriptors.
 */
#include <linux/binfmts.h>
#include <linux/coredump.h>
#include <linux/file.h>

#include "compat/compat.h"
#include "denial.h"
#include "device/exec_files.h"
#include "flow/repeat.h"
#include "hooks.h"
#include "state/op_state.h"
#include "state/task_flags.h"

/*
 * How many threads have PROVCAP_OP_COPY_UP state. While there are none, a read
 * or write need not look for it.
 */
static atomic_t copying_up;

/* The copy-up that an overlay is doing for the current thread, or NULL. */
static __always_inline const struct provcap_copy_up_state *current_copy_up(void)
{
	if (likely(!atomic_read(&copying_up)))
		return NULL;
	return provcap_op_state_find(PROVCAP_OP_COPY_UP, current);
}

/*
 * Overlayfs starts to copy a file to its upper layer. If there is no room for
 * the state, the copy is recorded as a read and a write by the process.
 */
PROVCAP_LSM_HOOK(inode_copy_up, (struct dentry *, dentry),
		 (struct cred **, new_cred))
{
	bool counted = current_copy_up();
	struct provcap_copy_up_state *copy_up =
		provcap_op_state_claim(PROVCAP_OP_COPY_UP, current);

	if (!copy_up)
		return;
	provcap_node_of_dentry(&copy_up->source, dentry);
	if (!counted)
		atomic_inc(&copying_up);
}

/* Overlayfs calls this after each file that it has copied up, or has failed to. */
PROVCAP_FUNCTION_HOOK(ovl_copy_up_end, (struct dentry *, dentry))
{
	if (!current_copy_up())
		return;
	provcap_op_state_release(PROVCAP_OP_COPY_UP, current);
	atomic_dec(&copying_up);
}

static noinline void record_copy_up(struct file *copy,
				    const struct provcap_node *source)
{
	struct provcap_event event;
	struct provcap_node node;

	provcap_node_of_file(&node, copy);
	provcap_event_begin(&event, PROVCAP_EVENT_FILE_COPY_UP);
	provcap_event_add_node(&event, PROVCAP_FIELD_FILE, &node);
	provcap_event_add_node(&event, PROVCAP_FIELD_SOURCE, source);
	provcap_event_submit(&event);
	provcap_flow_node_received(&node, false);
}

/*
 * FUSE has opened @real to hold the data of one of its files. Each read and write that
 * follows is recorded for both files.
 */
static noinline void record_passthrough(struct file *real)
{
	struct provcap_node node, source;
	struct provcap_event event;

	provcap_node_of_file(&source, real);
	provcap_event_begin_at(&event, PROVCAP_EVENT_FILE_PASSTHROUGH,
			       file_user_path(real), &node);
	provcap_event_add_node(&event, PROVCAP_FIELD_SOURCE, &source);
	provcap_event_submit(&event);
	provcap_flow_node_received(&node, false);
}

/*
 * Whether @file is a program that exec is loading, or that the recorder has
 * been given to hash. Neither is recorded as an open or a read, and exec may
 * still fail at this point.
 *
 * All the tests are needed. A user can open a file with __FMODE_EXEC, and exec
 * runs the task's pending io_uring work, which may read other files.
 */
static __always_inline bool is_program_being_loaded(const struct file *file)
{
	return unlikely(file->f_flags & __FMODE_EXEC) &&
	       S_ISREG(file_inode(file)->i_mode) &&
	       (current->in_execve ||
		provcap_task_flag_test(current, PROVCAP_TASK_READER) ||
		provcap_in_syscall(execve) || provcap_in_syscall(execveat));
}

/*
 * Whether the process itself is using @file. Overlayfs repeats each operation
 * on a backing file, which would otherwise be recorded twice.
 */
static __always_inline bool is_process_access(struct file *file)
{
	return !provcap_in_kernel_thread() &&
	       (!compat_is_backing_file(file) ||
		provcap_is_passthrough(file)) &&
	       !is_program_being_loaded(file);
}

static const char *access_text(const struct file *file)
{
	if (file->f_mode & FMODE_WRITE)
		return file->f_mode & FMODE_READ ? "rw" : "w";
	return file->f_mode & FMODE_READ ? "r" : "";
}

static u16 open_event(const struct file *file)
{
	if (file->f_mode & FMODE_CREATED || file->f_flags & __O_TMPFILE)
		return PROVCAP_EVENT_FILE_CREATE;
	if (provcap_in_syscall(open_by_handle_at))
		return PROVCAP_EVENT_FILE_OPEN_BY_HANDLE;
	return PROVCAP_EVENT_FILE_OPEN;
}

PROVCAP_LSM_HOOK(file_open, (struct file *, file))
{
	const struct provcap_copy_up_state *copy_up = current_copy_up();
	struct provcap_event event;
	struct provcap_node node;

	provcap_forget_denied_creation();
	if (copy_up) {
		if (file->f_mode & FMODE_WRITE)
			record_copy_up(file, &copy_up->source);
		return;
	}
	if (!is_process_access(file)) {
		/* The record of the exec is of a new node, and so comes too late for this. */
		if (is_program_being_loaded(file))
			provcap_interrupt_bursts(current,
						 PROVCAP_EVENT_PROCESS_EXEC);
		return;
	}
	if (unlikely(compat_is_backing_file(file))) {
		record_passthrough(file);
		return;
	}
	/* Overlayfs lists a directory by opening it in each layer. */
	if (S_ISDIR(file_inode(file)->i_mode) && provcap_creds_overridden())
		return;

	provcap_node_of_file(&node, file);
	provcap_event_begin(&event, open_event(file));
	provcap_event_add_node(&event, PROVCAP_FIELD_FILE, &node);
	provcap_event_add_open_path(&event, &file->f_path, file);
	provcap_event_add_string(&event, PROVCAP_FIELD_ACCESS,
				 access_text(file));
	if (event.header.type == PROVCAP_EVENT_FILE_OPEN)
		provcap_event_add_changed(&event, PROVCAP_FIELD_CHANGED, file);
	provcap_event_submit(&event);

	/*
	 * A new file may have the identity of an earlier one, whose flows are cached. On an
	 * unstable filesystem, that can also happen without a create on this host.
	 */
	if (event.header.type == PROVCAP_EVENT_FILE_CREATE ||
	    provcap_is_unstable(file_inode(file)->i_sb))
		provcap_flow_new_channel(&node);
}

PROVCAP_REFUSAL_HOOK(file_open, error, (struct file *, file))
{
	provcap_forget_denied_creation();
	provcap_deny_file(is_program_being_loaded(file) ? "exec" : "open",
			  error, file_user_path(file));
}

/*
 * Whether this use of @file goes on to the LSM's socket hooks, which record it. sendfile()
 * and splice() can bypass those. A worker of io_uring has the registers of whichever system
 * call started it, and may be splicing.
 */
static __always_inline bool reaches_socket_hook(const struct file *file)
{
	return S_ISSOCK(file_inode(file)->i_mode) &&
	       !(current->flags & PF_IO_WORKER) &&
	       (provcap_in_syscall(read) || provcap_in_syscall(write) ||
		provcap_in_syscall(readv) || provcap_in_syscall(writev));
}

static noinline void record_access(struct file *file,
				   enum provcap_direction direction)
{
	if (!reaches_socket_hook(file) && is_process_access(file) &&
	    !current_copy_up())
		provcap_flow_file(file, direction);
}

/* This runs for every read and write, so the usual case is told apart without any call. */
PROVCAP_LSM_HOOK(file_permission, (struct file *, file), (int, mask))
{
	enum provcap_direction direction = mask & MAY_WRITE ? PROVCAP_OUT :
							      PROVCAP_IN;

	if (S_ISSOCK(file_inode(file)->i_mode) || provcap_in_kernel_thread() ||
	    compat_is_backing_file(file) || file->f_flags & __FMODE_EXEC ||
	    atomic_read(&copying_up))
		record_access(file, direction);
	else
		provcap_flow_file(file, direction);
}

/* The kernel writes a core dump without calling the file_permission hook. */
PROVCAP_FUNCTION_HOOK(dump_emit, (struct coredump_params *, dump),
		      (const void *, bytes), (int, size))
{
	provcap_flow_file(dump->file, PROVCAP_OUT);
}

static void record_descriptor(u16 type, struct file *file, int number)
{
	struct provcap_object object;
	struct provcap_event event;

	provcap_object_describe_file(&object, file);
	object.new_channel = false;
	provcap_event_begin(&event, type);
	provcap_event_add_object(&event, &object);
	if (number >= 0)
		provcap_event_add_number(&event, PROVCAP_FIELD_DESCRIPTOR,
					 number);
	provcap_event_submit(&event);
}

/*
 * A socket or pipe is recorded when it becomes standard input, output or error.
 */
static void record_if_standard_stream(unsigned int number, struct file *file)
{
	umode_t mode = file_inode(file)->i_mode;

	if (number <= 2 && (S_ISSOCK(mode) || S_ISFIFO(mode)) &&
	    !provcap_in_kernel_thread())
		record_descriptor(PROVCAP_EVENT_DESCRIPTOR_DUP, file, number);
}

PROVCAP_FUNCTION_HOOK(fd_install, (unsigned int, number), (struct file *, file))
{
	record_if_standard_stream(number, file);
}

PROVCAP_FUNCTION_HOOK(do_dup2, (struct files_struct *, files),
		      (struct file *, file), (unsigned int, number),
		      (unsigned int, flags))
{
	record_if_standard_stream(number, file);
}

/*
 * A process receives a descriptor from another. This makes no edge, because
 * later flows name the file itself and not the descriptor.
 */
PROVCAP_LSM_HOOK(file_receive, (struct file *, file))
{
	record_descriptor(PROVCAP_EVENT_DESCRIPTOR_RECEIVE, file, -1);
}

const struct provcap_site provcap_file_sites[] = {
	{ PROVCAP_FUNCTION(ovl_copy_up_end), .any_cgroup = true,
	  PROVCAP_IN_MODULE(CONFIG_OVERLAY_FS, "overlay") },
	{ PROVCAP_LSM(inode_copy_up) },
	{ PROVCAP_LSM_WITH_REFUSAL(file_open),
	  PROVCAP_FOR(EVENT(FILE_OPEN), EVENT(FILE_CREATE),
		      EVENT(FILE_OPEN_BY_HANDLE), EVENT(FILE_COPY_UP),
		      EVENT(FILE_PASSTHROUGH), EVENT(ACCESS_DENIED)) },
	{ PROVCAP_LSM(file_permission), PROVCAP_FOR(PROVCAP_FLOW_EVENTS),
	  .hot = true },
	{ PROVCAP_FUNCTION(dump_emit),
	  PROVCAP_FOR(EVENT(FILE_WRITE), EVENT(PIPE_WRITE)) },
	{ PROVCAP_FUNCTION(fd_install), PROVCAP_FOR(EVENT(DESCRIPTOR_DUP)) },
	{ PROVCAP_FUNCTION(do_dup2), PROVCAP_FOR(EVENT(DESCRIPTOR_DUP)) },
	{ PROVCAP_LSM(file_receive), PROVCAP_FOR(EVENT(DESCRIPTOR_RECEIVE)) },
	{},
};
