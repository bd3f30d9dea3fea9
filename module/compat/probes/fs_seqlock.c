// SPDX-License-Identifier: GPL-2.0
/* Detects that one seqlock guards struct fs_struct, as it does since Linux 6.17. */
#include <linux/sched.h>
#include <linux/fs_struct.h>

size_t probe = offsetof(struct fs_struct, seq.seqcount);
