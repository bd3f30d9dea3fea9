// SPDX-License-Identifier: GPL-2.0
/*
 * Makes the records of refused operations, and has the sites that exist only to see a
 * refusal. An operation whose success is recorded from its result, such as chmod(), has
 * its refusal recorded by the same hook.
 *
 * No name is read from user memory, where another thread could change it.
 */
#include <linux/binfmts.h>
#include <linux/capability.h>
#include <linux/file.h>
#include <linux/magic.h>
#include <linux/ptrace.h>

#include "compat/lookup_layout.h"
#include "denial.h"
#include "emit/attempts.h"
#include "object/object.h"
#include "state/op_state.h"

bool provcap_denial_begin(struct provcap_event *event, const char *operation,
			  long result)
{
	/* The last two refuse a module for its signature. */
	if ((result != -EACCES && result != -EPERM && result != -EKEYREJECTED &&
	     result != -ENOKEY) ||
	    provcap_in_kernel_thread())
		return false;
	provcap_event_begin(event, PROVCAP_EVENT_ACCESS_DENIED);
	provcap_event_add_string(event, PROVCAP_FIELD_OPERATION, operation);
	provcap_event_add_error(event, result);
	return true;
}

void provcap_denial_submit(struct provcap_event *event)
{
	provcap_attempt_submit(event, event->count);
}

void provcap_deny_file(const char *operation, long result,
		       const struct path *path)
{
	struct provcap_event event;
	struct provcap_node node;

	if (!provcap_denial_begin(&event, operation, result))
		return;
	/* An overlay opens the real file for O_TMPFILE before its own has an inode. */
	if (d_is_positive(path->dentry)) {
		provcap_node_of_dentry(&node, path->dentry);
		provcap_event_add_node(&event, PROVCAP_FIELD_FILE, &node);
	}
	provcap_event_add_path(&event, PROVCAP_FIELD_PATH, path);
	provcap_denial_submit(&event);
}

void provcap_deny_name(const char *operation, long result,
		       struct vfsmount *mount, struct dentry *dentry)
{
	struct path parent = { .mnt = mount, .dentry = dentry->d_parent };
	struct provcap_event event;
	struct provcap_node node;

	if (!provcap_denial_begin(&event, operation, result))
		return;
	if (d_is_positive(dentry)) {
		provcap_node_of_dentry(&node, dentry);
		provcap_event_add_node(&event, PROVCAP_FIELD_FILE, &node);
	}
	provcap_event_add_child_path(&event, PROVCAP_FIELD_PATH, &parent,
				     (const char *)dentry->d_name.name, false);
	provcap_denial_submit(&event);
}

/* The caller keeps @target alive. @signal is zero if the operation has none. */
void provcap_deny_task(const char *operation, long result,
		       struct task_struct *target, int signal)
{
	struct provcap_event event;
	struct provcap_node node;

	if (!provcap_denial_begin(&event, operation, result))
		return;
	rcu_read_lock();
	node = provcap_task_node(target);
	rcu_read_unlock();
	provcap_event_add_node(&event, PROVCAP_FIELD_TARGET, &node);
	if (signal)
		provcap_event_add_number(&event, PROVCAP_FIELD_SIGNAL, signal);
	provcap_denial_submit(&event);
}

void provcap_deny_creation(long result, const struct path *parent,
			   const char *name)
{
	struct provcap_attempt *attempt;
	struct provcap_event event;

	if (!provcap_denial_begin(&event, "open", result))
		return;
	provcap_event_add_child_path(&event, PROVCAP_FIELD_PATH, parent, name,
				     false);
	attempt = provcap_op_state_claim(PROVCAP_OP_CREATE, current);
	if (!attempt)
		provcap_event_lose(PROVCAP_EVENT_ACCESS_DENIED);
	else if (!provcap_attempt_save(attempt, &event))
		provcap_forget_denied_creation();
}

/* The file has turned out to exist. */
void provcap_forget_denied_creation(void)
{
	provcap_op_state_release(PROVCAP_OP_CREATE, current);
}

/* An open gives back the descriptor that it has reserved only if it fails. */
PROVCAP_FUNCTION_HOOK(put_unused_fd, (unsigned int, number))
{
	const struct provcap_attempt *attempt =
		provcap_op_state_find(PROVCAP_OP_CREATE, current);

	if (!attempt)
		return;
	provcap_attempt_submit_saved(attempt);
	provcap_forget_denied_creation();
}

static bool in_exec(void)
{
	return provcap_in_syscall(execve) || provcap_in_syscall(execveat);
}

/*
 * What the current task is looking up a path for, or NULL for a call that only asks, such
 * as stat() or access(). Only io_uring opens a file in any other system call.
 */
static const char *operation_of(const struct compat_lookup *lookup)
{
	if (in_exec())
		return "exec";
	if (lookup->flags & LOOKUP_OPEN || provcap_in_syscall(openat) ||
	    provcap_in_syscall(open) || provcap_in_syscall(openat2) ||
	    provcap_in_syscall(creat))
		return "open";
	if (provcap_in_syscall(unlinkat) || provcap_in_syscall(unlink))
		return "unlink";
	if (provcap_in_syscall(renameat2) || provcap_in_syscall(renameat) ||
	    provcap_in_syscall(rename))
		return "rename";
	if (provcap_in_syscall(fchmodat) || provcap_in_syscall(chmod))
		return "chmod";
	if (provcap_in_syscall(fchownat) || provcap_in_syscall(chown) ||
	    provcap_in_syscall(lchown))
		return "chown";
	if (provcap_in_syscall(mkdirat) || provcap_in_syscall(mkdir))
		return "mkdir";
	if (provcap_in_syscall(rmdir))
		return "rmdir";
	if (provcap_in_syscall(linkat) || provcap_in_syscall(link))
		return "link";
	if (provcap_in_syscall(symlinkat) || provcap_in_syscall(symlink))
		return "symlink";
	if (provcap_in_syscall(mknodat) || provcap_in_syscall(mknod))
		return "mknod";
	if (provcap_in_syscall(truncate))
		return "truncate";
	if (provcap_in_syscall(utimensat))
		return "utime";
	if (provcap_in_syscall(umount2))
		return "umount";
	return provcap_in_syscall(mount) ? "mount" : NULL;
}

/*
 * A directory on the way could not be searched. The lookup may be in RCU mode, and hold
 * no reference to that directory, so its inode is not identified.
 */
static void deny_search(const char *operation, int result,
			const struct compat_lookup *lookup)
{
	const char *rest = compat_lookup_rest(lookup);
	struct provcap_event event;

	if (!provcap_denial_begin(&event, operation, result))
		return;
	if (rest)
		provcap_event_add_child_path(&event, PROVCAP_FIELD_PATH,
					     &lookup->path, rest, false);
	else
		provcap_event_add_path(&event, PROVCAP_FIELD_PATH,
				       &lookup->path);
	provcap_event_add_plain_path(&event, PROVCAP_FIELD_REFUSED_AT,
				     &lookup->path);
	provcap_denial_submit(&event);
}

/* The permission check on @inode has failed. That matters here only within a lookup. */
static void deny_lookup(const struct inode *inode, int result)
{
	const struct compat_lookup *lookup = compat_lookup_at(inode);
	const char *operation = lookup ? operation_of(lookup) : NULL;

	if (!operation)
		return;
	if (lookup->flags & LOOKUP_PARENT) {
		deny_search(operation, result, lookup);
	} else if (lookup->flags & LOOKUP_CREATE && S_ISDIR(inode->i_mode)) {
		provcap_deny_creation(result, &lookup->path,
				      (const char *)lookup->last.name);
	} else if (!(lookup->flags & LOOKUP_RCU)) {
		provcap_forget_denied_creation();
		provcap_deny_file(operation, result, &lookup->path);
	}
}

/*
 * The kernel asks for CAP_DAC_OVERRIDE only when the mode and ACL of @inode have said no,
 * and that answer is the last, except in /proc/PID/fd.
 */
PROVCAP_ENTRY_HOOK(capable_wrt_inode_uidgid, (const struct inode **, saved),
		   COMPAT_IDMAP_AND((const struct inode *, inode)),
		   (int, capability))
{
	*saved = inode;
	return capability == CAP_DAC_OVERRIDE && compat_lookup_at(inode);
}

PROVCAP_RETURN_HOOK(capable_wrt_inode_uidgid, (const struct inode **, saved),
		    (bool, capable))
{
	const struct inode *inode = *saved;

	if (capable ||
	    (inode->i_sb->s_magic == PROC_SUPER_MAGIC &&
	     inode->i_op->permission &&
	     compat_function_is(inode->i_op->permission, "proc_fd_permission")))
		return;
	deny_lookup(inode, -EACCES);
}

/* A process may use its own /proc/PID/fd, whatever the mode of that says. */
PROVCAP_ENTRY_HOOK(proc_fd_permission, (const struct inode **, saved),
		   COMPAT_IDMAP_AND((struct inode *, inode)), (int, mask))
{
	*saved = inode;
	return true;
}

PROVCAP_RETURN_HOOK(proc_fd_permission, (const struct inode **, saved),
		    (int, result))
{
	if (result == -EACCES)
		deny_lookup(*saved, result);
}

/* SELinux calls this for the checks that it logs. In permissive mode, @result is zero. */
PROVCAP_FUNCTION_HOOK(audit_inode_permission, (struct inode *, inode),
		      (u32, asked), (u32, audited), (u32, denied),
		      (int, result))
{
	if (result)
		deny_lookup(inode, result);
}

/*
 * No capability lets a file be run that has no execute bit, or is on a noexec mount, so
 * the kernel asks for none. It calls this function just before it refuses either.
 */
PROVCAP_FUNCTION_HOOK(path_noexec, (const struct path *, path))
{
	if (current->nameidata &&
	    (!(d_inode(path->dentry)->i_mode & S_IXUGO) ||
	     path->mnt->mnt_flags & MNT_NOEXEC ||
	     path->mnt->mnt_sb->s_iflags & SB_I_NOEXEC) &&
	    in_exec())
		provcap_deny_file("exec", -EACCES, path);
}

/* This is where AppArmor and SELinux refuse to run a program. */
PROVCAP_ENTRY_HOOK(security_bprm_creds_for_exec,
		   (struct linux_binprm **, saved),
		   (struct linux_binprm *, bprm))
{
	*saved = bprm;
	return true;
}

PROVCAP_RETURN_HOOK(security_bprm_creds_for_exec,
		    (struct linux_binprm **, saved), (int, result))
{
	if (result)
		provcap_deny_file("exec", result, &(*saved)->file->f_path);
}

struct task_call {
	struct task_struct *target;
	int signal;
};

/* Signal 0 only tests whether the target exists. */
PROVCAP_ENTRY_HOOK(check_kill_permission, (struct task_call *, call),
		   (int, signal), (struct kernel_siginfo *, info),
		   (struct task_struct *, target))
{
	*call = (struct task_call){ target, signal };
	return signal && in_task() && !same_thread_group(target, current);
}

PROVCAP_RETURN_HOOK(check_kill_permission, (struct task_call *, call),
		    (int, result))
{
	provcap_deny_task("signal", result, call->target, call->signal);
}

/* The other modes only decide how much /proc shows of a process. */
PROVCAP_ENTRY_HOOK(__ptrace_may_access, (struct task_call *, call),
		   (struct task_struct *, target), (unsigned int, mode))
{
	call->target = target;
	return (mode & (PTRACE_MODE_ATTACH | PTRACE_MODE_NOAUDIT)) ==
	       PTRACE_MODE_ATTACH;
}

PROVCAP_RETURN_HOOK(__ptrace_may_access, (struct task_call *, call),
		    (int, result))
{
	provcap_deny_task("ptrace", result, call->target, 0);
}

/* If @has_file, the first argument of the call is the descriptor of its object. */
static void deny_call(const char *operation, long result, bool has_file)
{
	struct provcap_event event;
	struct provcap_node node;

	if (!provcap_denial_begin(&event, operation, result))
		return;
	if (has_file)
		provcap_event_add_first_argument(&event, &node, NULL);
	provcap_denial_submit(&event);
}

/*
 * These system calls check a capability before they call anything that has an object, so
 * only their own result shows every refusal. The second macro expands the function's name.
 */
/* clang-format off */
#define CALL_HOOKS(function, operation, has_file)                              \
	PROVCAP_ENTRY_HOOK(function, (char *, unused),                         \
			   (const struct pt_regs *, registers))                \
	{                                                                      \
		return true;                                                   \
	}                                                                      \
	PROVCAP_RETURN_HOOK(function, (char *, unused), (long, result))        \
	{                                                                      \
		deny_call(operation, result, has_file);                        \
	}
#define SYSCALL_HOOKS(name, ...) CALL_HOOKS(PROVCAP_SYSCALL_FUNCTION(name), __VA_ARGS__)

SYSCALL_HOOKS(init_module, "module", false)
SYSCALL_HOOKS(finit_module, "module", true)
SYSCALL_HOOKS(delete_module, "module_unload", false)
SYSCALL_HOOKS(fsopen, "mount", false)
SYSCALL_HOOKS(open_tree, "mount", false)
/* clang-format on */

#define DENIALS PROVCAP_FOR(EVENT(ACCESS_DENIED))
#define CALL_SITE(function) PROVCAP_RETURN(function)
#define SYSCALL_SITE(name) CALL_SITE(PROVCAP_SYSCALL_FUNCTION(name))

const struct provcap_site provcap_denial_sites[] = {
	{ PROVCAP_FUNCTION(put_unused_fd), DENIALS },
	{ PROVCAP_RETURN(capable_wrt_inode_uidgid), DENIALS },
	{ PROVCAP_RETURN(proc_fd_permission), DENIALS },
	{ PROVCAP_FUNCTION(audit_inode_permission), DENIALS,
	  .optional = !IS_ENABLED(CONFIG_SECURITY_SELINUX) },
	{ PROVCAP_FUNCTION(path_noexec), DENIALS },
	{ PROVCAP_RETURN(security_bprm_creds_for_exec), DENIALS },
	{ PROVCAP_RETURN(check_kill_permission), DENIALS },
	{ PROVCAP_RETURN(__ptrace_may_access), DENIALS },
	{ SYSCALL_SITE(init_module), DENIALS },
	{ SYSCALL_SITE(finit_module), DENIALS },
	{ SYSCALL_SITE(delete_module), DENIALS },
	{ SYSCALL_SITE(fsopen), DENIALS },
	{ SYSCALL_SITE(open_tree), DENIALS },
	{},
};
