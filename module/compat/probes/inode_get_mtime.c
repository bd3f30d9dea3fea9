// SPDX-License-Identifier: GPL-2.0
/* Linux 6.7 hid inode->i_mtime behind accessors. */
#include <linux/fs.h>

void *probe = inode_get_mtime;
