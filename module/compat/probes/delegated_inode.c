// SPDX-License-Identifier: GPL-2.0
/*
 * Detects that each vfs_*() function that changes a directory takes a struct
 * delegated_inode, and that vfs_create() takes no parent, as since Linux 6.19.
 */
#include <linux/fs.h>

int (*probe)(struct mnt_idmap *, struct dentry *, umode_t,
	     struct delegated_inode *) = vfs_create;
