// SPDX-License-Identifier: GPL-2.0
/* Detects the unmap_vmas() of Linux 6.3 to 6.5, which has a sixth argument. */
#include <linux/mm.h>

void (*probe)(struct mmu_gather *, struct maple_tree *, struct vm_area_struct *,
	      unsigned long, unsigned long, bool) = unmap_vmas;
