// SPDX-License-Identifier: GPL-2.0
/*
 * A hook takes its site's arguments on trust, so a kernel in which they may have
 * changed must not be built for. These came in 6.1, and changed in 6.14.
 */
#include <linux/cred.h>
#include <linux/fs.h>
#include <linux/mm.h>

#ifndef VMA_ITERATOR
#error "too old"
#endif

extern void revert_creds(const struct cred *old);
