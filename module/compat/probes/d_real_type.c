// SPDX-License-Identifier: GPL-2.0
/*
 * Detects that d_real() takes a type instead of an inode, as it does since
 * Linux 6.9.
 */
#include <linux/dcache.h>

int probe = D_REAL_METADATA;
