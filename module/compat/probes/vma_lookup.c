// SPDX-License-Identifier: GPL-2.0
/* Detects vma_lookup(), which came in Linux 5.14. */
#include <linux/mm.h>

void *probe = vma_lookup;
