// SPDX-License-Identifier: GPL-2.0
/* Detects that a disk has a sequence number, as it does since Linux 5.15. */
#include <linux/blkdev.h>

size_t probe = offsetof(struct gendisk, diskseq);
