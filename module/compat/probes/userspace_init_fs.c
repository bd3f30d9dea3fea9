// SPDX-License-Identifier: GPL-2.0
/* Detects that init_task no longer shares its root with the init process, as in Linux 7.3. */
#include <linux/sched.h>
#include <linux/fs_struct.h>

void *probe = &userspace_init_fs;
