/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lets a hook be written once for a site whose prototype differs between kernels.
 * The result is still checked against the kernel's own declaration.
 */
#ifndef PROVCAP_SITE_PROTOTYPES_H
#define PROVCAP_SITE_PROTOTYPES_H

#include <linux/types.h>

#include "features.h"

/* The type of the argument that gives vfs_*() the id mapping of a mount. */
#ifdef HAVE_MNT_IDMAP
typedef struct mnt_idmap compat_idmap_t;
#else
typedef struct user_namespace compat_idmap_t;
#endif

#ifdef HAVE_SOCKADDR_UNSIZED
typedef struct sockaddr_unsized compat_sockaddr_t;
#else
typedef struct sockaddr compat_sockaddr_t;
#endif

#ifdef HAVE_FILE_KATTR
typedef struct file_kattr compat_fileattr_t;
#else
typedef struct fileattr compat_fileattr_t;
#endif

#ifdef HAVE_SHA256_SIZE_T
typedef size_t compat_sha256_size_t;
#else
typedef unsigned int compat_sha256_size_t;
#endif

#ifdef HAVE_CLONE_FLAGS_U64
typedef u64 compat_clone_flags_t;
#else
typedef unsigned long compat_clone_flags_t;
#endif

/* clang-format off */

/* Puts the id mapping, where the VFS has one, before the @next parameter of a hook or function. */
#ifdef HAVE_VFS_WITHOUT_IDMAP
#define COMPAT_IDMAP_AND(next) next
#define COMPAT_DECLARE_IDMAP_AND(next) next
#else
#define COMPAT_IDMAP_AND(next) (compat_idmap_t *, idmap), next
#define COMPAT_DECLARE_IDMAP_AND(next) compat_idmap_t *idmap, next
#endif

#ifdef HAVE_EXIT_GROUP_DEAD
#define COMPAT_EXIT_PARAMETERS(task) (struct task_struct *, task), (bool, group_dead)
#else
#define COMPAT_EXIT_PARAMETERS(task) (struct task_struct *, task)
#endif

/*
 * vfs_unlink() and vfs_link() end with a pointer to a compat_delegated_t. On later kernels
 * the other functions that change a directory do too, which COMPAT_AND_DELEGATED() adds
 * after their @last parameter.
 */
#ifdef HAVE_DELEGATED_INODE
typedef struct delegated_inode compat_delegated_t;
#define COMPAT_AND_DELEGATED(last) last, (compat_delegated_t *, delegated)
#define COMPAT_VFS_CREATE_PARAMETERS(name)                                     \
	(compat_idmap_t *, idmap), (struct dentry *, name), (umode_t, mode),   \
	(compat_delegated_t *, delegated)
#else
typedef struct inode *compat_delegated_t;
#define COMPAT_AND_DELEGATED(last) last
#define COMPAT_VFS_CREATE_PARAMETERS(name)                                     \
	COMPAT_IDMAP_AND((struct inode *, parent)),                            \
	(struct dentry *, name), (umode_t, mode), (bool, exclusive)
#endif

/* Turns the @result of vfs_mkdir() for @dentry into the directory or an error pointer. */
#ifdef HAVE_VFS_MKDIR_DENTRY
#define compat_made_directory(result, dentry) (result)
#else
#define compat_made_directory(result, dentry) ((result) < 0 ? ERR_PTR(result) : (dentry))
#endif

/* All the parameters of unmap_vmas(). compat_first_unmapped(@vma) gives the first VMA. */
#ifdef HAVE_UNMAP_VMAS_DECLARED
#define compat_first_unmapped(vma) (vma)
#else
#define compat_first_unmapped(vma) ((vma)->first)
#endif

#ifndef HAVE_UNMAP_VMAS_DECLARED
#define COMPAT_UNMAP_VMAS_PARAMETERS(vma)                                      \
	(struct mmu_gather *, tlb), (struct unmap_desc *, vma)
#elif !defined(HAVE_MAPLE_TREE)
#define COMPAT_UNMAP_VMAS_PARAMETERS(vma)                                      \
	(struct mmu_gather *, tlb), (struct vm_area_struct *, vma),            \
	(unsigned long, start), (unsigned long, end)
#elif defined(HAVE_UNMAP_VMAS_MA_STATE)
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
