// SPDX-License-Identifier: GPL-2.0
/*
 * Fails to compile for a kernel that is too old for the module. VMA_ITERATOR came in
 * Linux 6.1.
 */
#include <linux/mm.h>

#ifndef VMA_ITERATOR
#error "too old"
#endif
