// SPDX-License-Identifier: GPL-2.0
/* Detects that the VFS sets a file's flags, as it does since Linux 5.13. */
#include <linux/fs.h>
#include <linux/fileattr.h>
