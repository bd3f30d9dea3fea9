// SPDX-License-Identifier: GPL-2.0
/*
 * Records changes to a file's size, mode, owner, times and flags, and the use of
 * its extended attributes.
 */
#include <linux/fs.h>
#include <linux/xattr.h>

#include "compat/compat.h"
#include "denial.h"
#include "flow/flow.h"
#include "object/path_walk.h"

/*
 * The caller of each probed function holds a reference to the path until the
 * function returns.
 */
struct change_call {
	const struct path *path;
};

static bool save_path(struct change_call *call, const struct path *path)
{
	call->path = path;
	return !provcap_in_kernel_thread();
}

static void record_truncate(const struct path *path)
{
	struct provcap_event event;
	struct provcap_node node;

	provcap_event_begin_at(&event, PROVCAP_EVENT_FILE_TRUNCATE, path,
			       &node);
	provcap_event_add_number(&event, PROVCAP_FIELD_SIZE,
				 i_size_read(d_inode(path->dentry)));
	provcap_event_submit(&event);
	provcap_flow_node_received(&node, provcap_dentry_mapped(path->dentry));
}

PROVCAP_ENTRY_HOOK(vfs_truncate, (struct change_call *, call),
		   (const struct path *, path), (loff_t, length))
{
	return save_path(call, path);
}

PROVCAP_RETURN_HOOK(vfs_truncate, (struct change_call *, call),
		    (result_of_vfs_truncate, result))
{
	if (result >= 0)
		record_truncate(call->path);
	else
		provcap_deny_file("truncate", result, call->path);
}

/*
 * ftruncate() and O_TRUNC get here with their file. The function that they share before
 * this one, do_truncate(), is no site because clang inlines it.
 */
PROVCAP_ENTRY_HOOK(notify_change, (struct change_call *, call),
		   COMPAT_IDMAP_AND((struct dentry *, dentry)),
		   (struct iattr *, change), (compat_delegated_t *, delegated))
{
	return change->ia_valid & ATTR_SIZE && change->ia_valid & ATTR_FILE &&
	       change->ia_file->f_path.dentry == dentry &&
	       save_path(call, &change->ia_file->f_path);
}

PROVCAP_RETURN_HOOK(notify_change, (struct change_call *, call), (int, result))
{
	if (result >= 0)
		record_truncate(call->path);
}

static void record_chmod(const struct path *path)
{
	struct provcap_event event;
	struct provcap_node node;

	provcap_event_begin_at(&event, PROVCAP_EVENT_FILE_CHMOD, path, &node);
	provcap_event_add_number(&event, PROVCAP_FIELD_MODE,
				 d_inode(path->dentry)->i_mode & S_IALLUGO);
	provcap_event_submit(&event);
}

PROVCAP_ENTRY_HOOK(chmod_common, (struct change_call *, call),
		   (const struct path *, path), (umode_t, mode))
{
	return save_path(call, path);
}

PROVCAP_RETURN_HOOK(chmod_common, (struct change_call *, call), (int, result))
{
	if (result >= 0)
		record_chmod(call->path);
	else
		provcap_deny_file("chmod", result, call->path);
}

/* The ids come from the inode, since the arguments are in the caller's namespace. */
static void record_chown(const struct path *path)
{
	const struct inode *inode = d_inode(path->dentry);
	struct provcap_event event;
	struct provcap_node node;

	provcap_event_begin_at(&event, PROVCAP_EVENT_FILE_CHOWN, path, &node);
	provcap_event_add_number(&event, PROVCAP_FIELD_OWNER,
				 __kuid_val(inode->i_uid));
	provcap_event_add_number(&event, PROVCAP_FIELD_GROUP,
				 __kgid_val(inode->i_gid));
	provcap_event_submit(&event);
}

PROVCAP_ENTRY_HOOK(chown_common, (struct change_call *, call),
		   (const struct path *, path), (uid_t, user), (gid_t, group))
{
	return save_path(call, path);
}

PROVCAP_RETURN_HOOK(chown_common, (struct change_call *, call), (int, result))
{
	if (result >= 0)
		record_chown(call->path);
	else
		provcap_deny_file("chown", result, call->path);
}

static void record_utime(const struct path *path)
{
	const struct inode *inode = d_inode(path->dentry);
	struct provcap_event event;
	struct provcap_node node;

	provcap_event_begin_at(&event, PROVCAP_EVENT_FILE_UTIME, path, &node);
	provcap_event_add_number(&event, PROVCAP_FIELD_ACCESSED,
				 inode_get_atime_sec(inode));
	provcap_event_add_number(&event, PROVCAP_FIELD_MODIFIED,
				 inode_get_mtime_sec(inode));
	provcap_event_submit(&event);
}

PROVCAP_ENTRY_HOOK(vfs_utimes, (struct change_call *, call),
		   (const struct path *, path), (struct timespec64 *, times))
{
	return save_path(call, path);
}

PROVCAP_RETURN_HOOK(vfs_utimes, (struct change_call *, call), (int, result))
{
	if (result >= 0)
		record_utime(call->path);
	else
		provcap_deny_file("utime", result, call->path);
}

/* No site for this is given a mount, so the path comes from the descriptor of the ioctl(). */
void provcap_record_chattr(const struct inode *inode, int result,
			   bool immutable, bool append_only)
{
	struct provcap_event event;
	struct provcap_node node;

	if (result >= 0)
		provcap_event_begin(&event, PROVCAP_EVENT_FILE_CHATTR);
	else if (!provcap_denial_begin(&event, "chattr", result))
		return;
	if (!provcap_event_add_first_argument(&event, &node, inode)) {
		provcap_node_of_inode(&node, inode);
		provcap_event_add_node(&event, PROVCAP_FIELD_FILE, &node);
	}
	if (result < 0) {
		provcap_denial_submit(&event);
		return;
	}
	provcap_event_add_number(&event, PROVCAP_FIELD_IMMUTABLE, immutable);
	provcap_event_add_number(&event, PROVCAP_FIELD_APPEND_ONLY,
				 append_only);
	provcap_event_submit(&event);
}

/*
 * Whether overlayfs keeps @name for its own purposes. If a user sets an
 * attribute with such a name, overlayfs stores it with "overlay." doubled.
 */
static bool is_overlay_xattr(const char *name)
{
	name = strchrnul(name, '.');
	return str_has_prefix(name, ".overlay.") &&
	       !str_has_prefix(name, ".overlay.overlay.");
}

/*
 * Whether to record this access. Overlayfs repeats each call on the real file
 * in the layer below, and we record that call because the real file has the
 * identity. We leave out the attributes that overlayfs itself keeps there.
 */
static bool is_user_xattr(const struct dentry *dentry, const char *name)
{
	if (provcap_in_kernel_thread() || dentry->d_flags & DCACHE_OP_REAL)
		return false;
	return !provcap_creds_overridden() || !is_overlay_xattr(name);
}

/*
 * The LSM hooks for attributes get no mount, so the path is relative to the
 * root of the filesystem.
 */
static void record_xattr(u16 type, struct dentry *dentry, const char *name,
			 struct provcap_node *node)
{
	struct provcap_path_buffer printed;
	struct provcap_event event;
	char *buffer;

	provcap_node_of_dentry(node, dentry);
	provcap_event_begin(&event, type);
	provcap_event_add_node(&event, PROVCAP_FIELD_FILE, node);
	buffer = provcap_event_scratch(&event, PATH_MAX);
	printed = (struct provcap_path_buffer){ buffer, buffer + PATH_MAX };
	if (buffer && provcap_prepend_path_in_filesystem(&printed, dentry))
		provcap_event_add(&event, PROVCAP_FIELD_FS_PATH, 0,
				  printed.start,
				  buffer + PATH_MAX - printed.start);
	else
		provcap_event_add(&event, PROVCAP_FIELD_FS_PATH,
				  PROVCAP_VALUE_TRUNCATED, "", 0);
	provcap_event_add_string(&event, PROVCAP_FIELD_ATTRIBUTE, name);
	provcap_event_submit(&event);
}

PROVCAP_LSM_HOOK(inode_post_setxattr, (struct dentry *, dentry),
		 (const char *, name), (const void *, value), (size_t, size),
		 (int, flags))
{
	struct provcap_node node;

	if (!is_user_xattr(dentry, name))
		return;
	record_xattr(PROVCAP_EVENT_FILE_SETXATTR, dentry, name, &node);
	provcap_flow_node_received(&node, provcap_dentry_mapped(dentry));
}

/*
 * Only user and trusted attributes are recorded. The others, security labels
 * and ACLs, hold no free text, and "ls -l" reads them for every file.
 */
PROVCAP_LSM_HOOK(inode_getxattr, (struct dentry *, dentry),
		 (const char *, name))
{
	struct provcap_node node;

	if (!str_has_prefix(name, XATTR_USER_PREFIX) &&
	    !str_has_prefix(name, XATTR_TRUSTED_PREFIX))
		return;
	if (!is_user_xattr(dentry, name))
		return;
	record_xattr(PROVCAP_EVENT_FILE_GETXATTR, dentry, name, &node);
	provcap_flow_task_received(current);
}

const struct provcap_site provcap_attribute_sites[] = {
	{ PROVCAP_RETURN(vfs_truncate), FOR_EVENT_OR_DENIAL(FILE_TRUNCATE) },
	{ PROVCAP_RETURN(notify_change), PROVCAP_FOR(EVENT(FILE_TRUNCATE)) },
	{ PROVCAP_RETURN(chmod_common), FOR_EVENT_OR_DENIAL(FILE_CHMOD) },
	{ PROVCAP_RETURN(chown_common), FOR_EVENT_OR_DENIAL(FILE_CHOWN) },
	{ PROVCAP_RETURN(vfs_utimes), FOR_EVENT_OR_DENIAL(FILE_UTIME) },
	{ PROVCAP_LSM(inode_post_setxattr), PROVCAP_FOR(EVENT(FILE_SETXATTR)) },
	{ PROVCAP_LSM(inode_getxattr), PROVCAP_FOR(EVENT(FILE_GETXATTR)) },
	{},
};
