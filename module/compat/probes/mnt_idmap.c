// SPDX-License-Identifier: GPL-2.0
/* Detects that the VFS passes a struct mnt_idmap, as it does since Linux 6.3. */
#include <linux/fs.h>

int (*probe)(struct mnt_idmap *, struct inode *, int) = inode_permission;
