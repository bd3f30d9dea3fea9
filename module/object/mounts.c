// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the path by which the host knows a file that a process has reached from another
 * root, or through another mount namespace.
 *
 * All mounts of a filesystem share its dentries. So we look among the mounts of the
 * file's superblock for one that is attached below the host's root, and print the path
 * of the same dentry in that mount.
 *
 * The VFS changes mounts under mount_lock, which a module cannot take. But it frees
 * mounts and dentries only after an RCU grace period, so whatever a hook reaches stays
 * readable. A walk that races with a change can only fail to find a path, and every
 * walk is bounded.
 */
#include <linux/fs_struct.h>
#include <linux/uaccess.h>

#include "compat/compat.h"
#include "compat/mount_layout.h"
#include "compat/real_time.h"
#include "mounts.h"
#include "path_walk.h"

/* How many mounts of a filesystem are tried. The host's are usually the oldest. */
#define MOUNTS_TRIED_MAX 256
/* How many mounts a path may pass through. */
#define MOUNT_DEPTH_MAX 32

/* The offset of struct compat_mount_instance in struct mount. */
static size_t instance_offset __read_mostly;

static struct compat_mount *
mount_of_link(const struct compat_mount_instance *link)
{
	return (void *)link - instance_offset;
}

static bool is_below_host_root(struct compat_mount *mount)
{
	const struct vfsmount *root = READ_ONCE(compat_host_fs()->root.mnt);

	for (int depth = 0; depth < MOUNT_DEPTH_MAX; depth++) {
		struct compat_mount *parent = READ_ONCE(mount->mnt_parent);

		if (&mount->mnt == root)
			return true;
		if (parent == mount)
			break;
		mount = parent;
	}
	return false;
}

/*
 * Whether the current task has the host's root, and @path is in the host's mounts. It
 * need not be: a task can reach another's mounts through /proc/PID/root, or a descriptor.
 */
bool provcap_is_host_path(const struct path *path)
{
	return data_race(path_equal(&current->fs->root,
				    &compat_host_fs()->root)) &&
	       is_below_host_root(compat_real_mount(path->mnt));
}

/*
 * Whether a mount covers @dentry in @mount. The kernel's own test may wait for mount_lock,
 * so under PREEMPT_RT this looks at the children of @mount, and says yes when in doubt.
 */
static bool is_covered(struct compat_mount *mount, struct dentry *dentry)
{
	const struct path here = { .mnt = &mount->mnt, .dentry = dentry };
	const struct list_head *children, *link;

	if (!d_mountpoint(dentry))
		return false;
	if (!COMPAT_REAL_TIME)
		return path_is_mountpoint(&here);

	children = compat_mount_children(mount, instance_offset);
	link = READ_ONCE(children->next);
	for (int tried = 0; link != children && tried < MOUNTS_TRIED_MAX;
	     tried++) {
		const struct compat_mount *child =
			compat_mount_of_child_link(link, instance_offset);

		if (link == LIST_POISON1 ||
		    READ_ONCE(child->mnt_parent) != mount ||
		    READ_ONCE(child->mnt_mountpoint) == dentry)
			break;
		link = READ_ONCE(link->next);
	}
	return link != children;
}

/*
 * Print the path from the host's root to @dentry in @mount, backwards from @end. Returns
 * NULL if the mount does not hold the dentry, or if another mount covers the way to it,
 * since the path would then lead to a different file.
 */
static char *print_in_mount(struct compat_mount *mount, struct dentry *dentry,
			    char *buffer, char *end)
{
	const struct path root = data_race(compat_host_fs()->root);
	struct provcap_path_buffer printed = { buffer, end };
	bool came_from_mount = false;
	int depth = 0;

	while (&mount->mnt != root.mnt || dentry != root.dentry) {
		if (!came_from_mount && is_covered(mount, dentry))
			return NULL;
		came_from_mount = dentry == mount->mnt.mnt_root;
		if (came_from_mount) {
			if (++depth == MOUNT_DEPTH_MAX)
				return NULL;
			dentry = READ_ONCE(mount->mnt_mountpoint);
			mount = READ_ONCE(mount->mnt_parent);
		} else if (IS_ROOT(dentry) ||
			   !provcap_prepend_name(&printed, &dentry)) {
			return NULL;
		}
	}
	if (printed.start == end)
		*--printed.start = '/';
	return printed.start;
}

/*
 * Print the host's path of @dentry so that it ends at @end, with no terminator, and return
 * its start. If the host has several, it is the one in the oldest mount. Returns NULL if
 * the host has none, or if it does not fit after @buffer.
 */
char *provcap_host_path_print(struct dentry *dentry, char *buffer, char *end)
{
	const struct super_block *sb = dentry->d_sb;
	const struct compat_mount_instance *link;
	char *start = NULL;

	if (end <= buffer)
		return NULL;
	rcu_read_lock();
	link = compat_oldest_mount(sb, instance_offset);
	for (int tried = 0; link && !start && tried < MOUNTS_TRIED_MAX;
	     tried++) {
		if (is_below_host_root(mount_of_link(link)))
			start = print_in_mount(mount_of_link(link), dentry,
					       buffer, end);
		link = compat_newer_mount(sb, link);
	}
	rcu_read_unlock();
	return start;
}

struct provcap_mount_origin provcap_mount_origin(const struct super_block *sb)
{
	const struct compat_mount_instance *link =
		compat_oldest_mount(sb, instance_offset);

	/* The mounts through which held files are read have no source. */
	for (int tried = 0; link && tried < MOUNTS_TRIED_MAX &&
			    mount_of_link(link)->mnt.mnt_flags & MNT_INTERNAL;
	     tried++)
		link = compat_newer_mount(sb, link);
	if (!link)
		return (struct provcap_mount_origin){ "", NULL };
	return (struct provcap_mount_origin){
		link->mnt_devname ?: "",
		READ_ONCE(mount_of_link(link)->mnt_mountpoint),
	};
}

/* Whether the members that we read of @mount hold what they should. */
static bool is_plausible(const struct compat_mount *mount)
{
	const struct compat_mount_instance *instance =
		(const void *)mount + instance_offset;
	struct super_block *of_parent, *of_mountpoint;
	char letter;

	return !get_kernel_nofault(of_parent, &mount->mnt_parent->mnt.mnt_sb) &&
	       !get_kernel_nofault(of_mountpoint,
				   &mount->mnt_mountpoint->d_sb) &&
	       of_parent == of_mountpoint &&
	       !get_kernel_nofault(letter, instance->mnt_devname);
}

/* Find instance_offset, and check the layout, on the host's root mount. */
int provcap_mounts_start(void)
{
	const struct compat_mount *mount;
	struct path root;
	bool known;

	get_fs_root(compat_host_fs(), &root);
	mount = compat_real_mount(root.mnt);

	rcu_read_lock();
	instance_offset = compat_find_instance_offset(mount);
	known = instance_offset && is_plausible(mount);
	rcu_read_unlock();
	path_put(&root);

	if (known)
		return 0;
	pr_err("this kernel lays out mounts in an unknown way\n");
	return -EOPNOTSUPP;
}
