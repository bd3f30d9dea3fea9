// SPDX-License-Identifier: GPL-2.0
/*
 * Makes pseudo files, on an internal filesystem.
 *
 * anon_inode_getfile() will not do, because its files share one inode, and ours
 * must answer fstat() as regular files. Each file keeps the filesystem mounted,
 * and that keeps the module loaded, so the file_operations need no owner.
 */
#include <linux/file.h>
#include <linux/fs_context.h>
#include <linux/magic.h>
#include <linux/module.h>
#include <linux/mount.h>
#include <linux/pseudo_fs.h>

#include "pseudo_file.h"

static struct vfsmount *mount; /* NULL unless a recorder is attached */
static DEFINE_MUTEX(mount_lock);

static int init_context(struct fs_context *context)
{
	return init_pseudo(context, ANON_INODE_FS_MAGIC) ? 0 : -ENOMEM;
}

static struct file_system_type type = {
	.owner = THIS_MODULE,
	.name = "provcap",
	.init_fs_context = init_context,
	.kill_sb = kill_anon_super,
};

int provcap_pseudo_files_enable(void)
{
	struct vfsmount *new =
		vfs_kern_mount(&type, SB_KERNMOUNT, type.name, NULL);

	if (IS_ERR(new))
		return PTR_ERR(new);
	mutex_lock(&mount_lock);
	mount = new;
	mutex_unlock(&mount_lock);
	return 0;
}

/* Files that have been made stay usable. */
void provcap_pseudo_files_disable(void)
{
	mutex_lock(&mount_lock);
	mntput(mount);
	mount = NULL;
	mutex_unlock(&mount_lock);
}

static struct file *new_file(const struct file_operations *operations)
{
	struct inode *inode = alloc_anon_inode(mount->mnt_sb);
	struct file *file;

	if (IS_ERR(inode))
		return ERR_CAST(inode);
	inode->i_mode = S_IFREG | 0400;
	file = alloc_file_pseudo(inode, mount, type.name, O_RDONLY, operations);
	if (IS_ERR(file))
		iput(inode);
	return file;
}

/* Returns a read-only file with an inode of its own, or an error pointer. */
struct file *provcap_pseudo_file_new(const struct file_operations *operations)
{
	struct file *file;

	mutex_lock(&mount_lock);
	file = mount ? new_file(operations) : ERR_PTR(-ENODEV);
	mutex_unlock(&mount_lock);
	return file;
}
