/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lists every site that the kernel's installed headers do not declare, with the
 * prototype that we rely on.
 *
 * The compiler checks each hook against this list, and attach/prototypes.c checks
 * them against the running kernel, if that has BTF. The list agrees with the source
 * of Linux 5.10, 6.1, 6.12 and 7.3, in the files named below, except for qualifiers.
 *
 * The module never calls these functions or takes their addresses.
 */
#ifndef PROVCAP_PRIVATE_SITES_H
#define PROVCAP_PRIVATE_SITES_H

#include <linux/types.h>

#include "arch/arch.h"
#include "site_prototypes.h"

struct crypto_shash;
struct dentry;
struct file;
struct filename;
struct files_struct;
struct inode;
struct kernel_siginfo;
struct kimage;
struct path;
struct pts_fs_info;
struct sgx_encl;
struct sgx_epc_page;
struct sgx_secs;
struct sock;
struct socket;
struct timespec64;

/* fs/file.c */
int do_dup2(struct files_struct *files, struct file *file, unsigned int fd,
	    unsigned int flags);

/* fs/fs_struct.c */
void chroot_fs_refs(const struct path *old_root, const struct path *new_root);

/* fs/namei.c, as it is in the only kernels for which this is a site */
#ifdef HAVE_VFS_WITHOUT_IDMAP
long do_rmdir(int directory, struct filename *name);
#endif

/* fs/namespace.c */
int path_mount(const char *source, struct path *target, const char *type,
	       unsigned long flags, void *data);
int path_umount(struct path *path, int flags);

/* fs/nfs/unlink.c */
int nfs_sillyrename(struct inode *directory, struct dentry *dentry);

/* fs/open.c */
int chmod_common(const struct path *path, umode_t mode);
int chown_common(const struct path *path, uid_t user, gid_t group);

/* fs/overlayfs/util.c */
void ovl_copy_up_end(struct dentry *dentry);

/* fs/proc/base.c */
ssize_t environ_read(struct file *file, char __user *buffer, size_t size,
		     loff_t *offset);
ssize_t mem_read(struct file *file, char __user *buffer, size_t size,
		 loff_t *offset);
ssize_t mem_write(struct file *file, const char __user *buffer, size_t size,
		  loff_t *offset);
ssize_t proc_loginuid_write(struct file *file, const char __user *buffer,
			    size_t size, loff_t *offset);

/* fs/proc/fd.c */
int proc_fd_permission(COMPAT_DECLARE_IDMAP_AND(struct inode *inode), int mask);

/* ipc/mqueue.c */
int do_mq_timedreceive(mqd_t descriptor, char __user *message, size_t size,
		       unsigned int __user *priority,
		       struct timespec64 *timeout);
int do_mq_timedsend(mqd_t descriptor, const char __user *message, size_t size,
		    unsigned int priority, struct timespec64 *timeout);

/* kernel/kexec_core.c */
void kimage_terminate(struct kimage *image);

/* kernel/ptrace.c */
int __ptrace_may_access(struct task_struct *task, unsigned int mode);

/* kernel/signal.c */
int check_kill_permission(int signal, struct kernel_siginfo *info,
			  struct task_struct *task);

/* mm/memory.c, and the first members of its argument from mm/vma.h */
#ifndef HAVE_UNMAP_VMAS_DECLARED
struct mmu_gather;
struct unmap_desc {
	struct ma_state *mas;
	struct vm_area_struct *first;
};

void unmap_vmas(struct mmu_gather *tlb, struct unmap_desc *unmap);
#endif

/* net/mptcp/protocol.c */
int mptcp_bind(struct socket *socket, compat_sockaddr_t *address, int length);
int mptcp_listen(struct socket *socket, int backlog);

/* net/unix/af_unix.c */
int unix_bind(struct socket *socket, compat_sockaddr_t *address, int length);
int unix_dgram_connect(struct socket *socket, compat_sockaddr_t *address,
		       int length, int flags);
int unix_stream_connect(struct socket *socket, compat_sockaddr_t *address,
			int length, int flags);
int unix_listen(struct socket *socket, int backlog);

/* net/vmw_vsock/af_vsock.c */
int vsock_bind(struct socket *socket, compat_sockaddr_t *address, int length);
int vsock_listen(struct socket *socket, int backlog);
void vsock_sk_destruct(struct sock *sk);

/* security/selinux/hooks.c */
int audit_inode_permission(struct inode *inode, u32 asked, u32 audited,
			   u32 denied, int result);

/* System calls, from fs/fsopen.c, fs/namespace.c, kernel/module/main.c and kernel/nsproxy.c */
long PROVCAP_SYSCALL_FUNCTION(delete_module)(const struct pt_regs *regs);
long PROVCAP_SYSCALL_FUNCTION(finit_module)(const struct pt_regs *regs);
long PROVCAP_SYSCALL_FUNCTION(fsopen)(const struct pt_regs *regs);
long PROVCAP_SYSCALL_FUNCTION(init_module)(const struct pt_regs *regs);
long PROVCAP_SYSCALL_FUNCTION(move_mount)(const struct pt_regs *regs);
long PROVCAP_SYSCALL32_FUNCTION(move_mount)(const struct pt_regs *regs);
long PROVCAP_SYSCALL_FUNCTION(open_tree)(const struct pt_regs *regs);
long PROVCAP_SYSCALL_FUNCTION(setns)(const struct pt_regs *regs);
long PROVCAP_SYSCALL32_FUNCTION(setns)(const struct pt_regs *regs);

/* arch/x86/kernel/cpu/sgx/driver.c, encl.c, ioctl.c and main.c */
int __sgx_get_key_hash(struct crypto_shash *algorithm, const void *modulus,
		       void *hash);
int sgx_encl_create(struct sgx_encl *enclave, struct sgx_secs *secs);
struct sgx_encl_page *sgx_encl_page_alloc(struct sgx_encl *enclave,
					  unsigned long offset,
					  u64 secinfo_flags);
long sgx_ioctl(struct file *file, unsigned int command, unsigned long argument);
void sgx_mark_page_reclaimable(struct sgx_epc_page *page);
int sgx_open(struct inode *inode, struct file *file);
int sgx_release(struct inode *inode, struct file *file);
void sgx_update_lepubkeyhash(u64 *hash);

/* <linux/devpts_fs.h> declares this only for kernels that have the function. */
#ifndef CONFIG_UNIX98_PTYS
struct dentry *devpts_pty_new(struct pts_fs_info *filesystem, int index,
			      void *tty);
#endif

/*
 * The module notifier gets its last argument as a void pointer, which
 * kernel/module/main.c makes a struct module. The prototype of that hook is
 * the member on_module of struct provcap_site.
 */

#endif
