// SPDX-License-Identifier: GPL-2.0
/* Detects that mappings are kept in a maple tree, as they are since Linux 6.1. */
#include <linux/mm_types.h>

size_t probe = offsetof(struct mm_struct, mm_mt);
