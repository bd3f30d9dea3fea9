// SPDX-License-Identifier: GPL-2.0
/* Size, mode, owner and extended attributes. */
#include <linux/xattr.h>

#include "compat/compat.h"
#include "flow/flow.h"
#include "hooks.h"

/* The caller of each probed function holds the path until that returns. */
struct change_call {
	const struct path *path;
};

static bool on_change(struct change_call *call, const struct path *path)
{
	call->path = path;
	return !provcap_in_kernel_thread();
}

/* Without a file, this is part of a vfs_truncate(). */
static bool on_truncate_file(struct change_call *call, void *idmap,
			     struct dentry *dentry, loff_t length,
			     unsigned int times, struct file *file)
{
	return file && on_change(call, &file->f_path);
}

/* Values are read back from the inode: the arguments are in the caller's ids. */
static const struct inode *begin_change(struct provcap_event *event, u16 type,
					const struct path *path,
					struct provcap_node *node)
{
	provcap_node_of_dentry(node, path->dentry);
	provcap_event_begin(event, type);
	provcap_event_add_node(event, PROVCAP_FIELD_FILE, node);
	provcap_event_add_path(event, PROVCAP_FIELD_PATH, path);
	return d_inode(path->dentry);
}

static void on_truncated(const struct change_call *call)
{
	struct provcap_event event;
	struct provcap_node node;
	const struct inode *inode = begin_change(
		&event, PROVCAP_EVENT_FILE_TRUNCATE, call->path, &node);

	provcap_event_add_number(&event, PROVCAP_FIELD_SIZE,
				 i_size_read(inode));
	provcap_event_submit(&event);
	provcap_flow_node_received(&node,
				   provcap_dentry_mapped(call->path->dentry));
}

static void on_chmod_done(const struct change_call *call)
{
	struct provcap_event event;
	struct provcap_node node;
	const struct inode *inode = begin_change(
		&event, PROVCAP_EVENT_FILE_CHMOD, call->path, &node);

	provcap_event_add_number(&event, PROVCAP_FIELD_MODE,
				 inode->i_mode & S_IALLUGO);
	provcap_event_submit(&event);
}

static void on_chown_done(const struct change_call *call)
{
	struct provcap_event event;
	struct provcap_node node;
	const struct inode *inode = begin_change(
		&event, PROVCAP_EVENT_FILE_CHOWN, call->path, &node);

	provcap_event_add_number(&event, PROVCAP_FIELD_OWNER,
				 __kuid_val(inode->i_uid));
	provcap_event_add_number(&event, PROVCAP_FIELD_GROUP,
				 __kgid_val(inode->i_gid));
	provcap_event_submit(&event);
}

/* An overlay stores a user's attribute of such a name with the word doubled. */
static bool is_overlay_xattr(const char *name)
{
	name = strchrnul(name, '.');
	return str_has_prefix(name, ".overlay.") &&
	       !str_has_prefix(name, ".overlay.overlay.");
}

/*
 * An overlay repeats the call on the layer below, which has the file's identity,
 * and keeps attributes of its own there.
 */
static bool is_user_xattr(const struct dentry *dentry, const char *name)
{
	if (provcap_in_kernel_thread() || dentry->d_flags & DCACHE_OP_REAL)
		return false;
	return !provcap_creds_overridden() || !is_overlay_xattr(name);
}

/* No hook for attributes knows the mount. */
static void record_xattr(u16 type, struct dentry *dentry, const char *name,
			 struct provcap_node *node)
{
	struct provcap_event event;
	const char *path;
	char *buffer;

	provcap_node_of_dentry(node, dentry);
	provcap_event_begin(&event, type);
	provcap_event_add_node(&event, PROVCAP_FIELD_FILE, node);
	buffer = provcap_event_scratch(&event, PATH_MAX);
	path = buffer ? dentry_path_raw(dentry, buffer, PATH_MAX) : NULL;
	if (IS_ERR_OR_NULL(path))
		provcap_event_add(&event, PROVCAP_FIELD_FS_PATH,
				  PROVCAP_VALUE_TRUNCATED, "", 0);
	else
		provcap_event_add_string(&event, PROVCAP_FIELD_FS_PATH, path);
	provcap_event_add_string(&event, PROVCAP_FIELD_ATTRIBUTE, name);
	provcap_event_submit(&event);
}

static void on_xattr_set(struct dentry *dentry, const char *name)
{
	struct provcap_node node;

	if (!is_user_xattr(dentry, name))
		return;
	record_xattr(PROVCAP_EVENT_FILE_SETXATTR, dentry, name, &node);
	provcap_flow_node_received(&node, provcap_dentry_mapped(dentry));
}

/* "ls -l" reads the labels and ACLs of every file, and they hold no free text. */
static void on_xattr_get(struct dentry *dentry, const char *name)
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
	{ PROVCAP_RETURN(vfs_truncate, struct change_call, on_change,
			 on_truncated),
	  PROVCAP_FOR(EVENT(FILE_TRUNCATE)) },
	{ PROVCAP_RETURN(do_truncate, struct change_call, on_truncate_file,
			 on_truncated),
	  PROVCAP_FOR(EVENT(FILE_TRUNCATE)) },
	{ PROVCAP_RETURN(chmod_common, struct change_call, on_change,
			 on_chmod_done),
	  PROVCAP_FOR(EVENT(FILE_CHMOD)) },
	{ PROVCAP_RETURN(chown_common, struct change_call, on_change,
			 on_chown_done),
	  PROVCAP_FOR(EVENT(FILE_CHOWN)) },
	{ PROVCAP_LSM(inode_post_setxattr, on_xattr_set),
	  PROVCAP_FOR(EVENT(FILE_SETXATTR)), .cannot_refuse = true },
	{ PROVCAP_LSM(inode_getxattr, on_xattr_get),
	  PROVCAP_FOR(EVENT(FILE_GETXATTR)) },
	{},
};
