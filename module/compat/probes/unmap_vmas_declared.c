// SPDX-License-Identifier: GPL-2.0
/*
 * Detects that unmap_vmas() is in an installed header, as it is until Linux 7.0.
 * After that it takes a struct unmap_desc.
 */
#include <linux/mm.h>

void *probe = unmap_vmas;
