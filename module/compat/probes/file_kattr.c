// SPDX-License-Identifier: GPL-2.0
/* Detects the name that struct fileattr has since Linux 6.17. */
#include <linux/fs.h>
#include <linux/fileattr.h>

size_t probe = sizeof(struct file_kattr);
