/* SPDX-License-Identifier: GPL-2.0 */
/* Differences between kernels. Each probe in probes/ names its change. */
#ifndef PROVCAP_COMPAT_H
#define PROVCAP_COMPAT_H

#include <linux/fs.h>
#include <linux/ftrace.h>
#include <linux/kallsyms.h>
#include <linux/mm.h>
#include <linux/ns_common.h>
#include <linux/nsproxy.h>
#include <linux/proc_ns.h>
#include <linux/uaccess.h>
#include <net/genetlink.h>

#include "features.h"

/* The argument registers are saved even without FTRACE_OPS_FL_SAVE_REGS. */
#ifndef HAVE_FTRACE_REGS_GET_ARGUMENT
#define ftrace_regs_get_argument(fregs, n) \
	regs_get_kernel_argument(&(fregs)->regs, n)
#endif

/* The flag for a privileged group has since got a name of its own. */
#ifndef GENL_MCAST_CAP_NET_ADMIN
#define GENL_MCAST_CAP_NET_ADMIN GENL_UNS_ADMIN_PERM
#endif

#ifndef HAVE_VM_FLAGS_CLEAR
static inline void vm_flags_clear(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags &= ~flags;
}
#endif

/* The inode in the layer below an overlay. This never sleeps. */
static inline struct inode *compat_real_inode(struct dentry *dentry)
{
#ifdef HAVE_D_REAL_TYPE
	return d_inode(d_real(dentry, D_REAL_METADATA));
#else
	return d_inode(d_real(dentry, NULL));
#endif
}

#ifdef HAVE_FILE_USER_PATH
static inline bool compat_is_backing_file(const struct file *file)
{
	return file->f_mode & FMODE_BACKING;
}
#else
static inline const struct path *file_user_path(struct file *file)
{
	return &file->f_path;
}

static inline bool compat_is_backing_file(const struct file *file)
{
	return file_inode(file) != d_inode(file->f_path.dentry);
}
#endif

static inline s64 compat_inode_changed(const struct inode *inode)
{
#ifdef HAVE_INODE_GET_CTIME
	struct timespec64 changed = inode_get_ctime(inode);
#else
	struct timespec64 changed = inode->i_ctime;
#endif

	return timespec64_to_ns(&changed);
}

static inline s64 compat_inode_modified(const struct inode *inode)
{
#ifdef HAVE_INODE_GET_MTIME
	struct timespec64 modified = inode_get_mtime(inode);
#else
	struct timespec64 modified = inode->i_mtime;
#endif

	return timespec64_to_ns(&modified);
}

/* Under the mmap lock. Returns 1 if it got the page. */
static inline long compat_get_remote_page(struct mm_struct *mm,
					  unsigned long address,
					  unsigned int flags,
					  struct page **page)
{
#ifdef HAVE_GUP_WITHOUT_VMAS
	return get_user_pages_remote(mm, address, 1, flags, page, NULL);
#else
	return get_user_pages_remote(mm, address, 1, flags, page, NULL, NULL);
#endif
}

/* Linux 6.3 turned kernel_cap_t from two words into one; the bytes are alike. */
static inline u64 compat_capability_mask(kernel_cap_t capabilities)
{
	u64 mask;

	static_assert(sizeof(capabilities) == sizeof(mask));
	memcpy(&mask, &capabilities, sizeof(mask));
	return mask;
}

/* A process that uses @mm, or NULL. Under RCU. */
static inline struct task_struct *compat_mm_owner(struct mm_struct *mm)
{
#ifdef CONFIG_MEMCG
	return rcu_dereference(mm->owner);
#else
	return NULL;
#endif
}

/* Linux 6.7 turned get_file_rcu() from a macro into a function. */
static inline struct file *compat_get_exe_file(struct mm_struct *mm)
{
	struct file *file;

	rcu_read_lock();
#ifdef get_file_rcu
	file = rcu_dereference(mm->exe_file);
	if (file && !get_file_rcu(file))
		file = NULL;
#else
	file = get_file_rcu(&mm->exe_file);
#endif
	rcu_read_unlock();
	return file;
}

/* File operations are private, so a kind of file is told by their names. */
static inline bool compat_function_is(const void *function, const char *name)
{
	char symbol[KSYM_SYMBOL_LEN];

	sprint_symbol_no_offset(symbol, (unsigned long)function);
	*strchrnul(symbol, ' ') = '\0';
	return !strcmp(symbol, name);
}

/*
 * struct mnt_namespace is private, but starts with its ns_common. The module
 * checks at load that this gives a namespace's inode number.
 */
static inline const struct ns_common *
compat_mnt_ns_common(const struct mnt_namespace *namespace)
{
	return (const struct ns_common *)namespace;
}

/* Whether compat_mnt_ns_common() is right for the running kernel. */
static inline bool compat_mnt_ns_layout_is_known(void)
{
	const struct ns_common *common =
		compat_mnt_ns_common(current->nsproxy->mnt_ns);
	int type;

	return !get_kernel_nofault(type, &common->ops->type) &&
	       type == CLONE_NEWNS;
}

#endif
