// SPDX-License-Identifier: GPL-2.0
/*
 * Records changes to a process's namespaces and root directory, and to mounts.
 */
#include <linux/cgroup.h>
#include <linux/ipc_namespace.h>
#include <linux/mount.h>
#include <linux/pid_namespace.h>
#include <linux/syscalls.h>
#include <linux/utsname.h>
#include <net/net_namespace.h>
#include <uapi/linux/mount.h>

#include "compat/compat.h"
#include "denial.h"
#include "object/object.h"
#include "state/op_state.h"

struct flags_call {
	unsigned long flags;
};

/*
 * The caller of the probed function keeps all of these valid until it returns.
 */
struct mount_call {
	const struct path *target;
	const char *source;
	const char *type;
	unsigned long flags;
};

static void add_namespaces(struct provcap_event *event,
			   const struct nsproxy *new)
{
	provcap_event_add_number(event, PROVCAP_FIELD_NEW_USER_NS,
				 current_user_ns()->ns.inum);
	provcap_event_add_number(event, PROVCAP_FIELD_NEW_MNT_NS,
				 compat_mnt_ns_common(new->mnt_ns)->inum);
	provcap_event_add_number(event, PROVCAP_FIELD_NEW_PID_NS,
				 new->pid_ns_for_children->ns.inum);
	provcap_event_add_number(event, PROVCAP_FIELD_NEW_NET_NS,
				 new->net_ns->ns.inum);
	provcap_event_add_number(event, PROVCAP_FIELD_NEW_UTS_NS,
				 new->uts_ns->ns.inum);
	provcap_event_add_number(event, PROVCAP_FIELD_NEW_IPC_NS,
				 new->ipc_ns->ns.inum);
	provcap_event_add_number(event, PROVCAP_FIELD_NEW_CGROUP_NS,
				 new->cgroup_ns->ns.inum);
}

static void record_setns(void)
{
	struct provcap_event event;

	provcap_event_begin(&event, PROVCAP_EVENT_PROCESS_SETNS);
	add_namespaces(&event, current->nsproxy);
	provcap_event_submit(&event);
}

/* A compiler may inline all that setns() calls, so the site is the system call itself. */
/* clang-format off */
#define SETNS_HOOKS(function)                                                  \
	PROVCAP_ENTRY_HOOK(function, (char *, unused),                         \
			   (const struct pt_regs *, registers))                \
	{                                                                      \
		return true;                                                   \
	}                                                                      \
	PROVCAP_RETURN_HOOK(function, (char *, unused), (long, result))        \
	{                                                                      \
		if (result >= 0)                                               \
			record_setns();                                        \
	}
#define SETNS_SITE(function) PROVCAP_RETURN(function), PROVCAP_FOR(EVENT(PROCESS_SETNS))

SETNS_HOOKS(PROVCAP_SYSCALL_FUNCTION(setns))
SETNS_HOOKS(PROVCAP_SYSCALL32_FUNCTION(setns))
/* clang-format on */

PROVCAP_ENTRY_HOOK(ksys_unshare, (struct flags_call *, call),
		   (unsigned long, flags))
{
	call->flags = flags;
	return !provcap_in_kernel_thread();
}

PROVCAP_RETURN_HOOK(ksys_unshare, (struct flags_call *, call), (int, result))
{
	struct provcap_event event;

	if (result < 0)
		return;
	provcap_event_begin(&event, PROVCAP_EVENT_PROCESS_UNSHARE);
	provcap_event_add_number(&event, PROVCAP_FIELD_FLAGS, call->flags);
	add_namespaces(&event, current->nsproxy);
	provcap_event_submit(&event);
}

/* This is the last check that can refuse a chroot(). */
PROVCAP_LSM_HOOK(path_chroot, (const struct path *, path))
{
	struct provcap_event event;
	struct provcap_node node;

	provcap_event_begin_at(&event, PROVCAP_EVENT_PROCESS_CHROOT, path,
			       &node);
	provcap_event_submit(&event);
}

/* Begin the record of a mount or of its refusal. Returns false if it is neither. */
static bool begin_mount(struct provcap_event *event, long result)
{
	if (result < 0)
		return provcap_denial_begin(event, "mount", result);
	provcap_event_begin(event, PROVCAP_EVENT_FILESYSTEM_MOUNT);
	return true;
}

static void submit_mount(struct provcap_event *event,
			 const struct mount_call *call, long result)
{
	if (call->source)
		provcap_event_add_string(event, PROVCAP_FIELD_MOUNT_SOURCE,
					 call->source);
	if (call->type)
		provcap_event_add_string(event, PROVCAP_FIELD_MOUNT_TYPE,
					 call->type);
	provcap_event_add_number(event, PROVCAP_FIELD_FLAGS, call->flags);
	if (result >= 0)
		provcap_event_submit(event);
	else
		provcap_denial_submit(event);
}

PROVCAP_ENTRY_HOOK(path_mount, (struct mount_call *, call),
		   (const char *, source), (struct path *, target),
		   (const char *, type), (unsigned long, flags), (void *, data))
{
	if ((flags & MS_MGC_MSK) == MS_MGC_VAL)
		flags &= ~MS_MGC_MSK;
	*call = (struct mount_call){ target, source, type, flags };
	return !provcap_in_kernel_thread();
}

PROVCAP_RETURN_HOOK(path_mount, (struct mount_call *, call), (int, result))
{
	struct provcap_event event;
	struct provcap_node node;

	if (!begin_mount(&event, result))
		return;
	provcap_node_of_dentry(&node, call->target->dentry);
	provcap_event_add_node(&event, PROVCAP_FIELD_FILE, &node);
	provcap_event_add_path(&event, PROVCAP_FIELD_PATH, call->target);
	submit_mount(&event, call, result);
}

/*
 * move_mount() has no inner function that every compiler keeps. So its LSM hook saves the
 * place and the filesystem, and the return of the system call gives the result.
 */
PROVCAP_LSM_HOOK(move_mount, (const struct path *, from),
		 (const struct path *, to))
{
	struct provcap_mount_state *saved =
		provcap_op_state_claim(PROVCAP_OP_MOUNT, current);

	if (!saved) {
		provcap_event_lose(PROVCAP_EVENT_FILESYSTEM_MOUNT);
		return;
	}
	strscpy(saved->source, from->mnt->mnt_sb->s_id, sizeof(saved->source));
	strscpy(saved->type, from->mnt->mnt_sb->s_type->name,
		sizeof(saved->type));
	provcap_op_state_save_path(to);
}

static bool enter_move(struct flags_call *call)
{
	unsigned long arguments[6];

	provcap_op_state_release(PROVCAP_OP_MOUNT, current);
	syscall_get_arguments(current, current_pt_regs(), arguments);
	call->flags = arguments[4];
	return true;
}

static void record_move(const struct provcap_mount_state *saved, long result)
{
	struct provcap_event event;

	if (!begin_mount(&event, result))
		return;
	provcap_event_add_saved_path(&event, PROVCAP_FIELD_FILE,
				     PROVCAP_FIELD_PATH);
	submit_mount(&event,
		     &(struct mount_call){ NULL, saved->source, saved->type,
					   MS_MOVE },
		     result);
}

/* MOVE_MOUNT_SET_GROUP changes how mounts propagate, and moves nothing. */
static void leave_move(const struct flags_call *call, long result)
{
	const struct provcap_mount_state *saved =
		provcap_op_state_find(PROVCAP_OP_MOUNT, current);

	if (!saved)
		return;
	if (!(call->flags & MOVE_MOUNT_SET_GROUP))
		record_move(saved, result);
	provcap_op_state_release(PROVCAP_OP_MOUNT, current);
	provcap_op_state_release(PROVCAP_OP_PATH, current);
}

/* clang-format off */
#define MOVE_HOOKS(function)                                                   \
	PROVCAP_ENTRY_HOOK(function, (struct flags_call *, call),              \
			   (const struct pt_regs *, registers))                \
	{                                                                      \
		return enter_move(call);                                       \
	}                                                                      \
	PROVCAP_RETURN_HOOK(function, (struct flags_call *, call), (long, result)) \
	{                                                                      \
		leave_move(call, result);                                      \
	}
#define MOVE_SITE(function) PROVCAP_RETURN(function), FOR_EVENT_OR_DENIAL(FILESYSTEM_MOUNT)

MOVE_HOOKS(PROVCAP_SYSCALL_FUNCTION(move_mount))
MOVE_HOOKS(PROVCAP_SYSCALL32_FUNCTION(move_mount))
/* clang-format on */

static void record_saved_path(u16 type, const struct flags_call *call)
{
	struct provcap_event event;

	provcap_event_begin(&event, type);
	provcap_event_add_saved_path(&event, PROVCAP_FIELD_FILE,
				     PROVCAP_FIELD_PATH);
	if (call)
		provcap_event_add_number(&event, PROVCAP_FIELD_FLAGS,
					 call->flags);
	provcap_event_submit(&event);
	provcap_op_state_release(PROVCAP_OP_PATH, current);
}

static void deny_umount(int result)
{
	struct provcap_event event;

	if (provcap_denial_begin(&event, "umount", result)) {
		provcap_event_add_saved_path(&event, PROVCAP_FIELD_FILE,
					     PROVCAP_FIELD_PATH);
		provcap_denial_submit(&event);
	}
	provcap_op_state_release(PROVCAP_OP_PATH, current);
}

/* The path leads somewhere else once it is unmounted, so it is printed first. */
PROVCAP_ENTRY_HOOK(path_umount, (struct flags_call *, call),
		   (struct path *, path), (int, flags))
{
	call->flags = (unsigned int)flags;
	provcap_op_state_save_path(path);
	return true;
}

PROVCAP_RETURN_HOOK(path_umount, (struct flags_call *, call), (int, result))
{
	if (result >= 0)
		record_saved_path(PROVCAP_EVENT_FILESYSTEM_UMOUNT, call);
	else
		deny_umount(result);
}

/* The new root is printed before pivot_root() makes its path "/". */
PROVCAP_LSM_HOOK(sb_pivotroot, (const struct path *, old),
		 (const struct path *, new))
{
	provcap_op_state_save_path(new);
}

/* pivot_root() calls this once it can no longer fail. */
PROVCAP_FUNCTION_HOOK(chroot_fs_refs, (const struct path *, old),
		      (const struct path *, new))
{
	record_saved_path(PROVCAP_EVENT_FILESYSTEM_PIVOT_ROOT, NULL);
}

const struct provcap_site provcap_namespace_sites[] = {
	{ SETNS_SITE(PROVCAP_SYSCALL_FUNCTION(setns)) },
	{ SETNS_SITE(PROVCAP_SYSCALL32_FUNCTION(setns)), .optional = true },
	{ PROVCAP_RETURN(ksys_unshare), PROVCAP_FOR(EVENT(PROCESS_UNSHARE)) },
	{ PROVCAP_LSM(path_chroot), PROVCAP_FOR(EVENT(PROCESS_CHROOT)) },
	{ PROVCAP_RETURN(path_mount), FOR_EVENT_OR_DENIAL(FILESYSTEM_MOUNT) },
	{ MOVE_SITE(PROVCAP_SYSCALL_FUNCTION(move_mount)) },
	{ MOVE_SITE(PROVCAP_SYSCALL32_FUNCTION(move_mount)), .optional = true },
	{ PROVCAP_LSM(move_mount), FOR_EVENT_OR_DENIAL(FILESYSTEM_MOUNT) },
	{ PROVCAP_RETURN(path_umount), FOR_EVENT_OR_DENIAL(FILESYSTEM_UMOUNT) },
	{ PROVCAP_FUNCTION(chroot_fs_refs),
	  PROVCAP_FOR(EVENT(FILESYSTEM_PIVOT_ROOT)) },
	{ PROVCAP_LSM(sb_pivotroot), PROVCAP_FOR(EVENT(FILESYSTEM_PIVOT_ROOT)),
	  .any_cgroup = true },
	{},
};
