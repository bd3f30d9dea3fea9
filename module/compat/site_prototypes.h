/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lets a hook be written once for a site whose prototype differs between kernels.
 * The result is still checked against the kernel's own declaration.
 */
#ifndef PROVCAP_SITE_PROTOTYPES_H
#define PROVCAP_SITE_PROTOTYPES_H

#include "features.h"

/* The type of the argument that gives vfs_*() the id mapping of a mount. */
#ifdef HAVE_MNT_IDMAP
typedef struct mnt_idmap compat_idmap_t;
#else
typedef struct user_namespace compat_idmap_t;
#endif

/* All the parameters of unmap_vmas(), of which the first VMA is named @vma. */
/* clang-format off */
#if defined(HAVE_UNMAP_VMAS_MA_STATE)
#define COMPAT_UNMAP_VMAS_PARAMETERS(vma)                                      \
	(struct mmu_gather *, tlb), (struct ma_state *, tree),                 \
	(struct vm_area_struct *, vma), (unsigned long, start),                \
	(unsigned long, end), (unsigned long, tree_end), (bool, write_locked)
#elif defined(HAVE_UNMAP_VMAS_WRITE_LOCKED)
#define COMPAT_UNMAP_VMAS_PARAMETERS(vma)                                      \
	(struct mmu_gather *, tlb), (struct maple_tree *, tree),               \
	(struct vm_area_struct *, vma), (unsigned long, start),                \
	(unsigned long, end), (bool, write_locked)
#else
#define COMPAT_UNMAP_VMAS_PARAMETERS(vma)                                      \
	(struct mmu_gather *, tlb), (struct maple_tree *, tree),               \
	(struct vm_area_struct *, vma), (unsigned long, start),                \
	(unsigned long, end)
#endif
/* clang-format on */

#endif
