// SPDX-License-Identifier: GPL-2.0
/* Detects bdev_nr_sectors(), which came in Linux 5.11. */
#include <linux/blkdev.h>

void *probe = bdev_nr_sectors;
