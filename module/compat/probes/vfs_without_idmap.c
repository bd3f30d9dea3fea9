// SPDX-License-Identifier: GPL-2.0
/* Detects that the VFS passes no id mapping, as before Linux 5.12. */
#include <linux/fs.h>

int (*probe)(struct inode *, int) = inode_permission;
