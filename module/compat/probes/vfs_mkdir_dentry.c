// SPDX-License-Identifier: GPL-2.0
/* Detects that vfs_mkdir() returns a dentry, as it does since Linux 6.15. */
#include <linux/fs.h>

static_assert(__same_type(*((struct inode_operations *)0)->mkdir,
			  struct dentry *(struct mnt_idmap *, struct inode *,
					  struct dentry *, umode_t)));
