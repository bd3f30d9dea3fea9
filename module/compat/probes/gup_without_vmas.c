// SPDX-License-Identifier: GPL-2.0
/*
 * Detects that get_user_pages_remote() has no vmas argument, which Linux 6.5
 * removed.
 */
#include <linux/mm.h>

long (*probe)(struct mm_struct *, unsigned long, unsigned long, unsigned int,
	      struct page **, int *) = get_user_pages_remote;
