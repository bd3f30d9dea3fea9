// SPDX-License-Identifier: GPL-2.0
/* Detects that one seqlock guards struct fs_struct, as it does since Linux 6.17. */
#include <linux/sched.h>
#include <linux/fs_struct.h>

static_assert(__same_type(((struct fs_struct *)0)->seq, seqlock_t));
