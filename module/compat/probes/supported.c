// SPDX-License-Identifier: GPL-2.0
/*
 * Fails to compile for a kernel that is too old or too new for the module.
 *
 * The prototypes in private_sites.h are taken on trust, so we must not build
 * for a kernel in which they may differ. VMA_ITERATOR came in Linux 6.1, and
 * the prototype of revert_creds(), which changed in 6.14, marks the other end.
 */
#include <linux/cred.h>
#include <linux/fs.h>
#include <linux/mm.h>

#ifndef VMA_ITERATOR
#error "too old"
#endif

extern void revert_creds(const struct cred *old);
