// SPDX-License-Identifier: GPL-2.0
/* Detects that unmap_vmas() takes a maple state, as it does since Linux 6.6. */
#include <linux/mm.h>

void (*probe)(struct mmu_gather *, struct ma_state *, struct vm_area_struct *,
	      unsigned long, unsigned long, unsigned long, bool) = unmap_vmas;
