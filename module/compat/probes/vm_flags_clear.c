// SPDX-License-Identifier: GPL-2.0
/*
 * Detects vm_flags_clear(). Since Linux 6.3, vma->vm_flags can be changed only
 * through such helpers.
 */
#include <linux/mm.h>

void *probe = vm_flags_clear;
