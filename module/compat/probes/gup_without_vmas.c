// SPDX-License-Identifier: GPL-2.0
/* Linux 6.5 took the vmas argument from get_user_pages_remote(). */
#include <linux/mm.h>

long (*probe)(struct mm_struct *, unsigned long, unsigned long, unsigned int,
	      struct page **, int *) = get_user_pages_remote;
