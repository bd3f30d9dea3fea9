// SPDX-License-Identifier: GPL-2.0
/* Detects inode_get_ctime(), which replaced inode->i_ctime in Linux 6.6. */
#include <linux/fs.h>

void *probe = inode_get_ctime;
