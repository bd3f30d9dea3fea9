// SPDX-License-Identifier: GPL-2.0
/* Detects inode_get_mtime(), which replaced inode->i_mtime in Linux 6.7. */
#include <linux/fs.h>

void *probe = inode_get_mtime;
