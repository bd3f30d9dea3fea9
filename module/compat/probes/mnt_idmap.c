// SPDX-License-Identifier: GPL-2.0
/* Detects that vfs_*() take a struct mnt_idmap, as they do since Linux 6.3. */
#include <linux/fs.h>

int (*probe)(struct mnt_idmap *, struct inode *, struct dentry *) = vfs_rmdir;
