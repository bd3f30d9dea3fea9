// SPDX-License-Identifier: GPL-2.0
/*
 * Records the creation, renaming and removal of names in a directory.
 *
 * Each operation needs two sites. The LSM's path_* hook knows the mount, but
 * runs before the permission check. The vfs_*() function that is called next
 * has the result, but not the mount. So the first saves the mount as operation
 * state for the second. A vfs_*() call with no such state comes from the kernel
 * itself, for example from overlayfs on its upper layer, and is not recorded.
 */
#include <linux/namei.h>

#include "compat/compat.h"
#include "denial.h"
#include "flow/flow.h"
#include "state/op_state.h"

/*
 * The caller of vfs_*() holds references to the mount and the dentries until it
 * returns.
 */
struct name_call {
	struct path path;
	struct provcap_node node;
};

/*
 * A name in a directory, as it was on entry. A rename changes the names and parents of its
 * dentries, and so does NFS when it is asked to unlink a file that is open.
 */
struct saved_name {
	struct path parent;
	struct dentry *dentry; /* leads to the same file afterwards */
	char name[NAME_MAX + 1];
	bool cut; /* the name did not fit, as can happen on FUSE */
};

struct rename_call {
	struct saved_name old, new;
	/* Its kind is zero if no file is replaced. */
	struct provcap_node replaced;
	unsigned int replaced_links;
	bool exchange;
};

struct unlink_call {
	struct name_call name;
	struct saved_name saved;
	unsigned int links;
};

/* vfs_mkdir() may drop the dentry that it was given, so the name is saved. */
struct mkdir_call {
	struct name_call name;
	struct saved_name saved;
};

struct link_call {
	struct name_call name;
	struct dentry *old;
};

struct symlink_call {
	struct name_call name;
	const char *target;
};

static void save_mount(const struct path *parent, const struct dentry *dentry)
{
	struct provcap_name_state *saved;

	if (provcap_in_kernel_thread())
		return;
	saved = provcap_op_state_claim(PROVCAP_OP_NAME, current);
	if (saved)
		*saved = (struct provcap_name_state){
			dentry, parent->mnt, current_cred(),
			provcap_current_syscall()
		};
	else
		provcap_event_lose(PROVCAP_EVENT_FILE_UNLINK);
}

static void deny_call(const char *operation, int result,
		      const struct name_call *call)
{
	provcap_deny_name(operation, result, call->path.mnt, call->path.dentry);
}

/* The rename has failed, so the names are as they were, and both parents are still locked. */
static void deny_rename(int result, struct vfsmount *mount, struct dentry *old,
			struct dentry *new)
{
	struct path parent = { .mnt = mount, .dentry = new->d_parent };
	struct path from = { .mnt = mount, .dentry = old };
	struct provcap_event event;
	struct provcap_node node;

	if (!provcap_denial_begin(&event, "rename", result))
		return;
	provcap_node_of_dentry(&node, old);
	provcap_event_add_node(&event, PROVCAP_FIELD_FILE, &node);
	provcap_event_add_child_path(&event, PROVCAP_FIELD_PATH, &parent,
				     (const char *)new->d_name.name, false);
	provcap_event_add_path(&event, PROVCAP_FIELD_OLD_PATH, &from);
	provcap_denial_submit(&event);
}

PROVCAP_LSM_HOOK(path_unlink, (const struct path *, parent),
		 (struct dentry *, dentry))
{
	save_mount(parent, dentry);
}

PROVCAP_REFUSAL_HOOK(path_unlink, error, (const struct path *, parent),
		     (struct dentry *, dentry))
{
	provcap_deny_name("unlink", error, parent->mnt, dentry);
}

PROVCAP_LSM_HOOK(path_rmdir, (const struct path *, parent),
		 (struct dentry *, dentry))
{
	save_mount(parent, dentry);
}

PROVCAP_REFUSAL_HOOK(path_rmdir, error, (const struct path *, parent),
		     (struct dentry *, dentry))
{
	provcap_deny_name("rmdir", error, parent->mnt, dentry);
}

PROVCAP_LSM_HOOK(path_mkdir, (const struct path *, parent),
		 (struct dentry *, dentry), (umode_t, mode))
{
	save_mount(parent, dentry);
}

PROVCAP_REFUSAL_HOOK(path_mkdir, error, (const struct path *, parent),
		     (struct dentry *, dentry), (umode_t, mode))
{
	provcap_deny_name("mkdir", error, parent->mnt, dentry);
}

PROVCAP_LSM_HOOK(path_symlink, (const struct path *, parent),
		 (struct dentry *, dentry), (const char *, target))
{
	save_mount(parent, dentry);
}

PROVCAP_REFUSAL_HOOK(path_symlink, error, (const struct path *, parent),
		     (struct dentry *, dentry), (const char *, target))
{
	provcap_deny_name("symlink", error, parent->mnt, dentry);
}

/* Before Linux 5.19, only the caller of this hook has the flags. */
PROVCAP_SECURITY_HOOK(path_rename, (const struct path *, parent),
		      (struct dentry *, dentry),
		      (const struct path *, new_parent),
		      (struct dentry *, new_dentry), (unsigned int, flags))
{
	save_mount(parent, dentry);
}

PROVCAP_REFUSAL_HOOK(path_rename, error, (const struct path *, parent),
		     (struct dentry *, dentry),
		     (const struct path *, new_parent),
		     (struct dentry *, new_dentry), (unsigned int, flags))
{
	deny_rename(error, parent->mnt, dentry, new_dentry);
}

/*
 * open(O_CREAT) calls the path_mknod hook too, but then calls no vfs_*() function
 * that would release the state.
 */
static bool is_creating_open(umode_t mode)
{
	return (S_ISREG(mode) || !(mode & S_IFMT)) &&
	       !provcap_in_syscall(mknod) && !provcap_in_syscall(mknodat);
}

PROVCAP_LSM_HOOK(path_mknod, (const struct path *, parent),
		 (struct dentry *, dentry), (umode_t, mode),
		 (unsigned int, device))
{
	if (!is_creating_open(mode))
		save_mount(parent, dentry);
}

PROVCAP_REFUSAL_HOOK(path_mknod, error, (const struct path *, parent),
		     (struct dentry *, dentry), (umode_t, mode),
		     (unsigned int, device))
{
	if (is_creating_open(mode))
		provcap_deny_creation(error, parent,
				      (const char *)dentry->d_name.name);
	else
		provcap_deny_name("mknod", error, parent->mnt, dentry);
}

PROVCAP_LSM_HOOK(path_link, (struct dentry *, old),
		 (const struct path *, parent), (struct dentry *, dentry))
{
	save_mount(parent, dentry);
}

PROVCAP_REFUSAL_HOOK(path_link, error, (struct dentry *, old),
		     (const struct path *, parent), (struct dentry *, dentry))
{
	provcap_deny_name("link", error, parent->mnt, dentry);
}

/*
 * Release the saved state, and return its mount if it was saved for this
 * operation.
 *
 * An operation that fails between the two sites leaves its state behind, and
 * that mount may since have been freed. Stale state cannot pass the test below:
 * a later system call with the same number runs the path_* hook first, which
 * overwrites it.
 */
static struct vfsmount *take_mount(const struct dentry *dentry)
{
	struct provcap_name_state *saved =
		provcap_op_state_find(PROVCAP_OP_NAME, current);
	struct vfsmount *mount;

	if (!saved)
		return NULL;
	mount = saved->mount;
	if (saved->dentry != dentry || saved->cred != current_cred() ||
	    saved->syscall != provcap_current_syscall())
		mount = NULL;
	provcap_op_state_release(PROVCAP_OP_NAME, current);
	return mount;
}

/* The file is identified on entry, while the dentry still leads to it. */
static bool prepare_removal(struct name_call *call, struct dentry *dentry)
{
	call->path =
		(struct path){ .mnt = take_mount(dentry), .dentry = dentry };
	if (!call->path.mnt || d_is_negative(dentry))
		return false;
	provcap_node_of_dentry(&call->node, dentry);
	return true;
}

/*
 * Add the path without the "deleted" flag. The dentry may be unhashed by now,
 * but the name existed when the operation used it.
 */
static void add_name(struct provcap_event *event, const struct name_call *call)
{
	struct provcap_text path = provcap_path_print(
		&call->path, provcap_event_scratch(event, PROVCAP_PATH_ROOM));

	path.flags &= ~PROVCAP_VALUE_DELETED;
	provcap_event_add_printed_path(event, PROVCAP_FIELD_PATH, &call->path,
				       path);
}

/* The parent is locked, so the name cannot change. */
static void save_name(struct saved_name *saved, struct vfsmount *mount,
		      struct dentry *dentry)
{
	saved->parent =
		(struct path){ .mnt = mount, .dentry = dentry->d_parent };
	saved->cut = strscpy(saved->name, (const char *)dentry->d_name.name,
			     sizeof(saved->name)) < 0;
	saved->dentry = dentry;
}

static void add_saved_name(struct provcap_event *event, u16 id,
			   const struct saved_name *saved)
{
	provcap_event_add_child_path(event, id, &saved->parent, saved->name,
				     saved->cut);
}

/* How many names the file at @dentry has besides this one. */
static unsigned int other_links(const struct dentry *dentry)
{
	return d_is_dir(dentry) ? 0 : max(d_inode(dentry)->i_nlink, 1U) - 1;
}

PROVCAP_ENTRY_HOOK(vfs_unlink, (struct unlink_call *, call),
		   COMPAT_IDMAP_AND((struct inode *, parent)),
		   (struct dentry *, dentry), (compat_delegated_t *, delegated))
{
	if (!prepare_removal(&call->name, dentry))
		return false;
	save_name(&call->saved, call->name.path.mnt, dentry);
	call->links = other_links(dentry);
	return true;
}

PROVCAP_RETURN_HOOK(vfs_unlink, (struct unlink_call *, call), (int, result))
{
	struct provcap_event event;

	if (result < 0) {
		deny_call("unlink", result, &call->name);
		return;
	}
	provcap_event_begin(&event, PROVCAP_EVENT_FILE_UNLINK);
	provcap_event_add_node(&event, PROVCAP_FIELD_FILE, &call->name.node);
	if (call->saved.dentry->d_flags & DCACHE_NFSFS_RENAMED)
		add_saved_name(&event, PROVCAP_FIELD_PATH, &call->saved);
	else
		add_name(&event, &call->name);
	if (call->links)
		provcap_event_add_number(&event, PROVCAP_FIELD_LINKS,
					 call->links);
	provcap_event_submit(&event);
}

PROVCAP_ENTRY_HOOK(vfs_rmdir, (struct name_call *, call),
		   COMPAT_IDMAP_AND((struct inode *, parent)),
		   COMPAT_AND_DELEGATED((struct dentry *, dentry)))
{
	return prepare_removal(call, dentry);
}

PROVCAP_RETURN_HOOK(vfs_rmdir, (struct name_call *, call), (int, result))
{
	struct provcap_event event;

	if (result < 0) {
		deny_call("rmdir", result, call);
		return;
	}
	provcap_event_begin(&event, PROVCAP_EVENT_FILE_RMDIR);
	provcap_event_add_node(&event, PROVCAP_FIELD_FILE, &call->node);
	add_name(&event, call);
	provcap_event_submit(&event);
}

/* Record an rmdir, or its refusal, whose path has been saved as operation state. */
void provcap_record_saved_rmdir(long result)
{
	struct provcap_event event;

	if (result >= 0)
		provcap_event_begin(&event, PROVCAP_EVENT_FILE_RMDIR);
	else if (!provcap_denial_begin(&event, "rmdir", result))
		return;
	provcap_event_add_saved_path(&event, PROVCAP_FIELD_FILE,
				     PROVCAP_FIELD_PATH);
	if (result >= 0)
		provcap_event_submit(&event);
	else
		provcap_denial_submit(&event);
}

static bool prepare_creation(struct name_call *call, struct dentry *dentry)
{
	call->path =
		(struct path){ .mnt = take_mount(dentry), .dentry = dentry };
	return call->path.mnt;
}

/*
 * Begin the event for a new name, and return its inode. Some filesystems, such
 * as cgroupfs, leave the dentry negative until a later lookup. The result is
 * then NULL, and the record has a path but no node.
 */
static struct inode *begin_creation(struct provcap_event *event, u16 type,
				    struct name_call *call)
{
	struct inode *inode = d_inode(call->path.dentry);

	provcap_event_begin(event, type);
	if (inode) {
		provcap_node_of_dentry(&call->node, call->path.dentry);
		provcap_event_add_node(event, PROVCAP_FIELD_FILE, &call->node);
	}
	add_name(event, call);
	return inode;
}

static void record_mkdir(struct name_call *call)
{
	struct provcap_event event;
	struct inode *inode =
		begin_creation(&event, PROVCAP_EVENT_FILE_MKDIR, call);

	if (inode)
		provcap_event_add_number(&event, PROVCAP_FIELD_MODE,
					 inode->i_mode & S_IALLUGO);
	provcap_event_submit(&event);
}

PROVCAP_ENTRY_HOOK(vfs_mkdir, (struct mkdir_call *, call),
		   COMPAT_IDMAP_AND((struct inode *, parent)),
		   (struct dentry *, dentry),
		   COMPAT_AND_DELEGATED((umode_t, mode)))
{
	if (!prepare_creation(&call->name, dentry))
		return false;
	save_name(&call->saved, call->name.path.mnt, dentry);
	return true;
}

PROVCAP_RETURN_HOOK(vfs_mkdir, (struct mkdir_call *, call),
		    (result_of_vfs_mkdir, result))
{
	struct dentry *made = compat_made_directory(result, call->saved.dentry);
	struct provcap_event event;

	if (!IS_ERR(made)) {
		call->name.path.dentry = made;
		record_mkdir(&call->name);
	} else if (provcap_denial_begin(&event, "mkdir", PTR_ERR(made))) {
		add_saved_name(&event, PROVCAP_FIELD_PATH, &call->saved);
		provcap_denial_submit(&event);
	}
}

static void record_mknod(struct name_call *call)
{
	struct provcap_event event;
	struct inode *inode =
		begin_creation(&event, PROVCAP_EVENT_FILE_MKNOD, call);

	if (inode)
		provcap_event_add_number(&event, PROVCAP_FIELD_MODE,
					 inode->i_mode);
	if (inode && (S_ISCHR(inode->i_mode) || S_ISBLK(inode->i_mode))) {
		provcap_event_add_number(&event, PROVCAP_FIELD_MAJOR,
					 imajor(inode));
		provcap_event_add_number(&event, PROVCAP_FIELD_MINOR,
					 iminor(inode));
	}
	provcap_event_submit(&event);
}

PROVCAP_ENTRY_HOOK(vfs_mknod, (struct name_call *, call),
		   COMPAT_IDMAP_AND((struct inode *, parent)),
		   (struct dentry *, dentry), (umode_t, mode),
		   COMPAT_AND_DELEGATED((dev_t, device)))
{
	return prepare_creation(call, dentry);
}

PROVCAP_RETURN_HOOK(vfs_mknod, (struct name_call *, call), (int, result))
{
	if (result >= 0)
		record_mknod(call);
	else
		deny_call("mknod", result, call);
}

/* mknod() calls this instead of vfs_mknod() to make a regular file. */
PROVCAP_ENTRY_HOOK(vfs_create, (struct name_call *, call),
		   COMPAT_VFS_CREATE_PARAMETERS(dentry))
{
	return prepare_creation(call, dentry);
}

PROVCAP_RETURN_HOOK(vfs_create, (struct name_call *, call), (int, result))
{
	if (result >= 0)
		record_mknod(call);
	else
		deny_call("mknod", result, call);
}

static void record_symlink(struct symlink_call *call)
{
	struct provcap_event event;

	begin_creation(&event, PROVCAP_EVENT_FILE_SYMLINK, &call->name);
	provcap_event_add_string(&event, PROVCAP_FIELD_LINK_TARGET,
				 call->target);
	provcap_event_submit(&event);
}

PROVCAP_ENTRY_HOOK(vfs_symlink, (struct symlink_call *, call),
		   COMPAT_IDMAP_AND((struct inode *, parent)),
		   (struct dentry *, dentry),
		   COMPAT_AND_DELEGATED((const char *, target)))
{
	call->target = target;
	return prepare_creation(&call->name, dentry);
}

PROVCAP_RETURN_HOOK(vfs_symlink, (struct symlink_call *, call), (int, result))
{
	if (result >= 0)
		record_symlink(call);
	else
		deny_call("symlink", result, &call->name);
}

/*
 * SMB leaves the new dentry negative, and the file is then identified by the old one. Some
 * FUSE daemons give each name an inode of its own, and only the old location joins the two.
 */
static void record_link(struct link_call *call)
{
	struct dentry *new = call->name.path.dentry;
	struct dentry *file = d_inode(new) ? new : call->old;
	struct provcap_event event;
	struct provcap_node node;

	provcap_node_of_dentry(&node, file);
	provcap_event_begin(&event, PROVCAP_EVENT_FILE_LINK);
	provcap_event_add_node(&event, PROVCAP_FIELD_FILE, &node);
	add_name(&event, &call->name);
	provcap_event_add_location(&event, PROVCAP_FIELD_OLD_LOCATION,
				   call->old, NULL);
	provcap_event_submit(&event);
	provcap_flow_node_received(&node, provcap_dentry_mapped(file));
}

PROVCAP_ENTRY_HOOK(vfs_link, (struct link_call *, call), (struct dentry *, old),
		   COMPAT_IDMAP_AND((struct inode *, parent)),
		   (struct dentry *, dentry), (compat_delegated_t *, delegated))
{
	call->old = old;
	return prepare_creation(&call->name, dentry);
}

PROVCAP_RETURN_HOOK(vfs_link, (struct link_call *, call), (int, result))
{
	if (result >= 0)
		record_link(call);
	else
		deny_call("link", result, &call->name);
}

/*
 * The file is identified after the rename, because overlayfs may have copied it
 * up to a new inode.
 */
static void record_move(const struct saved_name *from,
			const struct saved_name *to,
			const struct rename_call *call)
{
	struct provcap_event event;
	struct provcap_node node;

	provcap_node_of_dentry(&node, from->dentry);
	provcap_event_begin(&event, PROVCAP_EVENT_FILE_RENAME);
	provcap_event_add_node(&event, PROVCAP_FIELD_FILE, &node);
	add_saved_name(&event, PROVCAP_FIELD_PATH, to);
	add_saved_name(&event, PROVCAP_FIELD_OLD_PATH, from);
	if (call->replaced.kind)
		provcap_event_add_node(&event, PROVCAP_FIELD_REPLACED,
				       &call->replaced);
	if (call->replaced.kind && call->replaced_links)
		provcap_event_add_number(&event, PROVCAP_FIELD_REPLACED_LINKS,
					 call->replaced_links);
	if (call->exchange)
		provcap_event_add_number(&event, PROVCAP_FIELD_EXCHANGE,
					 from == &call->old ? 1 : 2);
	provcap_event_submit(&event);
	provcap_flow_node_received(&node, provcap_dentry_mapped(from->dentry));
}

PROVCAP_ENTRY_HOOK(vfs_rename, (struct rename_call *, call),
		   (struct renamedata *, rename))
{
	/*
	 * RENAME_EXCHANGE calls the path_rename hook twice. The second call has
	 * the dentries in the same order as here.
	 */
	struct vfsmount *mount = take_mount(rename->old_dentry);

	/* Renaming a file onto itself succeeds, and does nothing. */
	if (!mount ||
	    d_inode(rename->old_dentry) == d_inode(rename->new_dentry))
		return false;
	save_name(&call->old, mount, rename->old_dentry);
	save_name(&call->new, mount, rename->new_dentry);
	call->exchange = rename->flags & RENAME_EXCHANGE;
	call->replaced.kind = 0;
	if (!call->exchange && d_is_positive(rename->new_dentry)) {
		provcap_node_of_dentry(&call->replaced, rename->new_dentry);
		call->replaced_links = other_links(rename->new_dentry);
	}
	return true;
}

PROVCAP_RETURN_HOOK(vfs_rename, (struct rename_call *, call), (int, result))
{
	if (result < 0) {
		deny_rename(result, call->old.parent.mnt, call->old.dentry,
			    call->new.dentry);
		return;
	}
	record_move(&call->old, &call->new, call);
	if (call->exchange)
		record_move(&call->new, &call->old, call);
}

/*
 * The path_* sites come first, so that they are attached before the vfs_*()
 * sites and detached after them, and they run in every cgroup. Otherwise
 * take_mount() could find stale state that nothing had overwritten.
 */
const struct provcap_site provcap_name_sites[] = {
	{ PROVCAP_LSM_WITH_REFUSAL(path_rmdir), FOR_EVENT_OR_DENIAL(FILE_RMDIR),
	  .any_cgroup = true },
	{ PROVCAP_LSM_WITH_REFUSAL(path_mkdir), FOR_EVENT_OR_DENIAL(FILE_MKDIR),
	  .any_cgroup = true },
	{ PROVCAP_LSM_WITH_REFUSAL(path_mknod), FOR_EVENT_OR_DENIAL(FILE_MKNOD),
	  .any_cgroup = true },
	{ PROVCAP_LSM_WITH_REFUSAL(path_symlink),
	  FOR_EVENT_OR_DENIAL(FILE_SYMLINK), .any_cgroup = true },
	{ PROVCAP_LSM_WITH_REFUSAL(path_link), FOR_EVENT_OR_DENIAL(FILE_LINK),
	  .any_cgroup = true },
	{ PROVCAP_LSM_WITH_REFUSAL(path_unlink),
	  FOR_EVENT_OR_DENIAL(FILE_UNLINK), .any_cgroup = true },
	{ PROVCAP_LSM_WITH_REFUSAL(path_rename),
	  FOR_EVENT_OR_DENIAL(FILE_RENAME), .any_cgroup = true },
	{ PROVCAP_RETURN(vfs_unlink), FOR_EVENT_OR_DENIAL(FILE_UNLINK) },
	{ PROVCAP_RETURN(vfs_rename), FOR_EVENT_OR_DENIAL(FILE_RENAME) },
	{ PROVCAP_RETURN(vfs_rmdir), FOR_EVENT_OR_DENIAL(FILE_RMDIR) },
	{ PROVCAP_RETURN(vfs_mkdir), FOR_EVENT_OR_DENIAL(FILE_MKDIR) },
	{ PROVCAP_RETURN(vfs_mknod), FOR_EVENT_OR_DENIAL(FILE_MKNOD) },
	{ PROVCAP_RETURN(vfs_create), FOR_EVENT_OR_DENIAL(FILE_MKNOD) },
	{ PROVCAP_RETURN(vfs_symlink), FOR_EVENT_OR_DENIAL(FILE_SYMLINK) },
	{ PROVCAP_RETURN(vfs_link), FOR_EVENT_OR_DENIAL(FILE_LINK) },
	{},
};
