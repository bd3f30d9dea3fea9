// SPDX-License-Identifier: GPL-2.0
/* Linux 6.6 hid inode->i_ctime behind accessors. */
#include <linux/fs.h>

void *probe = inode_get_ctime;
