/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Hides the differences between kernels from the rest of the module.
 *
 * Each HAVE_* macro comes from the file of that name in probes/, which says
 * what changed and in which release.
 */
#ifndef PROVCAP_COMPAT_H
#define PROVCAP_COMPAT_H

#include <linux/cgroup.h>
#include <linux/fs.h>
#include <linux/fs_struct.h>
#include <linux/hrtimer.h>
#include <linux/kallsyms.h>
#include <linux/mm.h>
#include <linux/netfilter.h>
#include <linux/ns_common.h>
#include <linux/nsproxy.h>
#include <linux/proc_ns.h>
#include <linux/sched/task.h>
#include <linux/uaccess.h>
#include <net/genetlink.h>

#include "backports.h"
#include "features.h"

#ifdef HAVE_HEX_HEADER
#include <linux/hex.h>
#endif

/*
 * Older kernels restrict a multicast group with the flag that is meant for
 * commands.
 */
#ifndef GENL_MCAST_CAP_NET_ADMIN
#define GENL_MCAST_CAP_NET_ADMIN GENL_UNS_ADMIN_PERM
#endif

#ifndef HAVE_VM_FLAGS_CLEAR
static inline void vm_flags_clear(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags &= ~flags;
}
#endif

#ifndef HAVE_TIMER_DELETE_SYNC
#define timer_delete_sync del_timer_sync
#endif

#ifndef HAVE_HRTIMER_SETUP
static inline void
hrtimer_setup(struct hrtimer *timer,
	      enum hrtimer_restart (*function)(struct hrtimer *),
	      clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

u64 compat_disk_sequence(const struct super_block *sb);

/* The socket that @file is open on, or NULL. */
static inline struct socket *compat_socket_of(struct file *file)
{
#ifdef HAVE_SOCK_FROM_FILE_ERROR
	return sock_from_file(file, &(int){ 0 });
#else
	return sock_from_file(file);
#endif
}

/* The flags that make shmem_file_setup() reserve no memory. */
#ifdef HAVE_VMA_FLAGS
#define COMPAT_SHMEM_NORESERVE mk_vma_flags(VMA_NORESERVE_BIT)
#else
#define COMPAT_SHMEM_NORESERVE VM_NORESERVE
#endif

/* The sequence count of a struct fs_struct, and the spinlock that its writers hold. */
#ifdef HAVE_FS_SEQLOCK
#define compat_fs_seqcount(fs) (&(fs)->seq.seqcount)
#define compat_fs_lock(fs) (&(fs)->seq.lock)
#else
#define compat_fs_seqcount(fs) (&(fs)->seq)
#define compat_fs_lock(fs) (&(fs)->lock)
#endif

/* This holds the host's root, which is that of the init process. It is never freed. */
static inline struct fs_struct *compat_host_fs(void)
{
#ifdef HAVE_USERSPACE_INIT_FS
	return userspace_init_fs;
#else
	return init_task.fs;
#endif
}

/*
 * From Linux 6.5 to 6.8, d_real() may sleep to look up a file's data in a data-only layer.
 * Such a file has the path of its data in the first member of struct ovl_inode, and three
 * more words come before the inode.
 */
static inline bool compat_lookup_is_deferred(const struct dentry *dentry)
{
#ifdef FMODE_BACKING
	return dentry->d_sb->s_magic == OVERLAYFS_SUPER_MAGIC &&
	       d_is_reg(dentry) && ((void *const *)d_inode(dentry))[-4];
#else
	return false;
#endif
}

/*
 * @dentry or, on overlayfs, that of the real file in the layer below. This never
 * sleeps, and takes no reference.
 */
static inline struct dentry *compat_real_dentry(struct dentry *dentry)
{
#ifdef HAVE_D_REAL_TYPE
	return d_real(dentry, D_REAL_METADATA);
#else
	return compat_lookup_is_deferred(dentry) ? dentry :
						   d_real(dentry, NULL);
#endif
}

static inline struct inode *compat_real_inode(struct dentry *dentry)
{
	return d_inode(compat_real_dentry(dentry));
}

/*
 * A backing file is one that overlayfs opens on a layer, to carry out an
 * operation on its own file. file_user_path() gives the path that the user
 * opened.
 */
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

/* These two give seconds, since a user can set a time that overflows nanoseconds. */
#ifndef HAVE_INODE_GET_MTIME
static inline time64_t inode_get_atime_sec(const struct inode *inode)
{
	return inode->i_atime.tv_sec;
}

static inline time64_t inode_get_mtime_sec(const struct inode *inode)
{
	return inode->i_mtime.tv_sec;
}
#endif

/* The caller holds the mmap lock. Returns 1 if it got the page. */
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

/*
 * Linux 6.3 changed kernel_cap_t from two 32-bit words to one 64-bit word. On a
 * little-endian CPU the bytes are the same.
 */
static inline u64 compat_capability_mask(kernel_cap_t capabilities)
{
	u64 mask;

	static_assert(sizeof(capabilities) == sizeof(mask));
	memcpy(&mask, &capabilities, sizeof(mask));
	return mask;
}

/*
 * A task that uses @mm, or NULL if the kernel does not track one. The caller
 * holds the RCU read lock.
 */
static inline struct task_struct *compat_mm_owner(struct mm_struct *mm)
{
#ifdef CONFIG_MEMCG
	return rcu_dereference(mm->owner);
#else
	return NULL;
#endif
}

/* A cgroup of version 2 cannot be renamed, so its name lasts as long as it does. */
static inline const char *compat_cgroup_name(const struct cgroup *cgroup)
{
	return (__force const char *)cgroup->kn->name;
}

/* Whether netfilter's NAT is loaded. */
static inline bool compat_nat_is_loaded(void)
{
#ifdef CONFIG_NETFILTER
	return rcu_access_pointer(nf_nat_hook);
#else
	return false;
#endif
}

/*
 * Take a reference to the executable of @mm, if it has one. Linux 6.7 changed
 * get_file_rcu() from a macro to a function with another argument.
 */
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

/*
 * Whether @function has the symbol @name. The kernel does not export its
 * file_operations, so we recognize a kind of file by the name of one of its
 * methods.
 */
static inline bool compat_function_is(const void *function, const char *name)
{
	char symbol[KSYM_SYMBOL_LEN];

	sprint_symbol_no_offset(symbol, (unsigned long)function);
	*strchrnul(symbol, ' ') = '\0';
	return !strcmp(symbol, name);
}

/*
 * struct mnt_namespace is private to the VFS, but it starts with a struct ns_common, or
 * with a counter and then that. The function below checks this when the module is loaded.
 */
static inline const struct ns_common *
compat_mnt_ns_common(const struct mnt_namespace *namespace)
{
#ifdef HAVE_NAMESPACE_OWN_COUNT
	return (const void *)namespace + sizeof(long);
#else
	return (const void *)namespace;
#endif
}

/* Whether compat_mnt_ns_common() is right for the running kernel. */
static inline bool compat_mnt_ns_layout_is_known(void)
{
	const struct ns_common *common =
		compat_mnt_ns_common(current->nsproxy->mnt_ns);

#ifdef HAVE_NS_TYPE
	return common->ns_type == CLONE_NEWNS;
#else
	int type;

	return !get_kernel_nofault(type, &common->ops->type) &&
	       type == CLONE_NEWNS;
#endif
}

#endif
