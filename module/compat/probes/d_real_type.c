// SPDX-License-Identifier: GPL-2.0
/* Linux 6.9 replaced the inode argument of d_real() with a type. */
#include <linux/dcache.h>

int probe = D_REAL_METADATA;
