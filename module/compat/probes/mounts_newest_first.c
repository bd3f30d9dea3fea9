// SPDX-License-Identifier: GPL-2.0
/*
 * Detects that a superblock points to its newest mount, as it does since Linux 6.18.
 * Before that it had a list_head, with the oldest mount first.
 */
#include <linux/fs.h>

static_assert(__same_type(((struct super_block *)0)->s_mounts, struct mount *));
