// SPDX-License-Identifier: GPL-2.0
/*
 * Fails to compile for a kernel that is too old for the module. A seqlock_t has had a
 * sequence count that knows its lock since Linux 5.10.
 */
#include <linux/dcache.h>

void *probe = &rename_lock.seqcount.seqcount;
