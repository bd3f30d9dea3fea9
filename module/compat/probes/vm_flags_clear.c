// SPDX-License-Identifier: GPL-2.0
/* Linux 6.3 made vma->vm_flags writable only through helpers. */
#include <linux/mm.h>

void *probe = vm_flags_clear;
