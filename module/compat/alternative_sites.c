// SPDX-License-Identifier: GPL-2.0
/*
 * Has the hooks for which some kernels need another site, and not only another prototype.
 * Each only passes on what has happened, to a function of the file in hooks/ that it serves.
 */
#include <linux/anon_inodes.h>
#include <linux/fsnotify_backend.h>
#include <linux/hash.h>
#include <linux/skmsg.h>
#include <net/udp.h>
#include <net/inet_common.h>

#include "flow/repeat.h"
#include "hooks/denial.h"
#include "hooks/network.h"
#include "real_time.h"
#include "state/op_state.h"

/* clang-format off */

#ifndef HAVE_DISK_SEQUENCE
/* How many times a filesystem has been unmounted from each device. */
static atomic_t unmounts[1 << 12];

static atomic_t *unmounts_of(const struct super_block *sb)
{
	return &unmounts[hash_32(sb->s_dev, ilog2(ARRAY_SIZE(unmounts)))];
}
#endif

/* A number that the disk of @sb does not keep when it is given another medium or image. */
u64 compat_disk_sequence(const struct super_block *sb)
{
#ifdef HAVE_DISK_SEQUENCE
	return sb->s_bdev->bd_disk->diskseq;
#else
	return atomic_read(unmounts_of(sb));
#endif
}

/* The last mount of a filesystem is gone, and none of its files is in use. */
#ifdef HAVE_SB_DELETE_HOOK
#define UNMOUNT_SITE PROVCAP_LSM(sb_delete)
PROVCAP_LSM_HOOK(sb_delete, (struct super_block *, sb))
#else
#define UNMOUNT_SITE PROVCAP_FUNCTION(fsnotify_sb_delete)
PROVCAP_FUNCTION_HOOK(fsnotify_sb_delete, (struct super_block *, sb))
#endif
{
	provcap_volume_unmounted(sb);
	provcap_repeats_forget();
#ifndef HAVE_DISK_SEQUENCE
	if (sb->s_bdev)
		atomic_inc(unmounts_of(sb));
#endif
}

#ifdef HAVE_ANONYMOUS_INODE_HOOK
#define ANONYMOUS_FILE_SITE PROVCAP_LSM(inode_init_security_anon)
PROVCAP_LSM_HOOK(inode_init_security_anon, (struct inode *, inode),
		 (const struct qstr *, name), (const struct inode *, context))
{
	provcap_record_anonymous_file((const char *)name->name);
}
#else
#define ANONYMOUS_FILE_SITE PROVCAP_FUNCTION(anon_inode_getfd)
PROVCAP_FUNCTION_HOOK(anon_inode_getfd, (const char *, name),
		      (const struct file_operations *, operations),
		      (void *, private), (int, flags))
{
	provcap_record_anonymous_file(name);
}
#endif

#ifdef HAVE_VFS_WITHOUT_IDMAP
/*
 * In these kernels gcc inlines the start of vfs_rmdir() into its caller. If the hook of that
 * has not taken the state of the operation, it is recorded here, by a path that was saved.
 */
PROVCAP_FUNCTION_HOOK(security_path_rmdir, (const struct path *, parent), (struct dentry *, dentry))
{
	provcap_op_state_save_path(&(struct path){ .mnt = parent->mnt, .dentry = dentry });
}

PROVCAP_ENTRY_HOOK(do_rmdir, (char *, unused), (int, directory), (struct filename *, name))
{
	provcap_op_state_release(PROVCAP_OP_NAME, current);
	return true;
}

PROVCAP_RETURN_HOOK(do_rmdir, (char *, unused), (long, result))
{
	if (provcap_op_state_find(PROVCAP_OP_NAME, current))
		provcap_record_saved_rmdir(result);
	provcap_op_state_release(PROVCAP_OP_NAME, current);
	provcap_op_state_release(PROVCAP_OP_PATH, current);
}
#endif

/* Overlayfs repeats a change of flags on its upper layer, with its mounter's credentials. */
static bool is_users_change(void)
{
	return !provcap_in_kernel_thread() && !provcap_creds_overridden();
}

#ifdef HAVE_FILEATTR
PROVCAP_ENTRY_HOOK(vfs_fileattr_set, (struct inode **, saved),
		   (compat_idmap_t *, idmap), (struct dentry *, dentry),
		   (compat_fileattr_t *, attributes))
{
	*saved = d_inode(dentry);
	return is_users_change();
}

PROVCAP_RETURN_HOOK(vfs_fileattr_set, (struct inode **, saved), (int, result))
{
	provcap_record_chattr(*saved, result, IS_IMMUTABLE(*saved), IS_APPEND(*saved));
}
#else
/* Each filesystem sets the flags by itself, once one of these two checks has allowed that. */
struct flags_call {
	struct inode *inode;
	bool immutable, append_only;
};

PROVCAP_ENTRY_HOOK(vfs_ioc_setflags_prepare, (struct flags_call *, call),
		   (struct inode *, inode), (unsigned int, old), (unsigned int, new))
{
	*call = (struct flags_call){ inode, new & FS_IMMUTABLE_FL, new & FS_APPEND_FL };
	return is_users_change();
}

PROVCAP_RETURN_HOOK(vfs_ioc_setflags_prepare, (struct flags_call *, call), (int, result))
{
	provcap_record_chattr(call->inode, result, call->immutable, call->append_only);
}

PROVCAP_ENTRY_HOOK(vfs_ioc_fssetxattr_check, (struct flags_call *, call),
		   (struct inode *, inode), (const struct fsxattr *, old),
		   (struct fsxattr *, new))
{
	*call = (struct flags_call){ inode, new->fsx_xflags & FS_XFLAG_IMMUTABLE,
				     new->fsx_xflags & FS_XFLAG_APPEND };
	return is_users_change();
}

PROVCAP_RETURN_HOOK(vfs_ioc_fssetxattr_check, (struct flags_call *, call), (int, result))
{
	provcap_record_chattr(call->inode, result, call->immutable, call->append_only);
}
#endif

/* Clang inlines skb_consume_udp() for IPv4. The other site is dearer, since it needs a result. */
#ifndef CONFIG_CC_IS_CLANG
#define UDP_RECEIVE_SITE PROVCAP_FUNCTION(skb_consume_udp)
PROVCAP_FUNCTION_HOOK(skb_consume_udp, (struct sock *, sk), (struct sk_buff *, skb), (int, length))
{
	provcap_record_udp_receive(sk, skb, length <= 0);
}
#else
#define UDP_RECEIVE_SITE PROVCAP_RETURN(__skb_recv_udp)
struct receive_call {
	struct sock *sk;
	bool peeks;
};

#ifdef HAVE_UDP_NOBLOCK
PROVCAP_ENTRY_HOOK(__skb_recv_udp, (struct receive_call *, call), (struct sock *, sk),
		   (unsigned int, flags), (int, noblock), (int *, offset), (int *, error))
#else
PROVCAP_ENTRY_HOOK(__skb_recv_udp, (struct receive_call *, call), (struct sock *, sk),
		   (unsigned int, flags), (int *, offset), (int *, error))
#endif
{
	*call = (struct receive_call){ sk, flags & MSG_PEEK };
	return provcap_is_user_sock(sk);
}

PROVCAP_RETURN_HOOK(__skb_recv_udp, (struct receive_call *, call), (struct sk_buff *, skb))
{
	if (skb)
		provcap_record_udp_receive(call->sk, skb, call->peeks);
}
#endif

/* Clang inlines __sys_connect_file() too. There, each function that it calls is a site. */
#define CONNECT_HOOKS(site, socket, ...)                                       \
	PROVCAP_ENTRY_HOOK(site, (struct provcap_connect_call *, call), __VA_ARGS__) \
	{                                                                      \
		return provcap_connect_call_enter(call, socket, address, length); \
	}                                                                      \
	PROVCAP_RETURN_HOOK(site, (struct provcap_connect_call *, call), (int, result)) \
	{                                                                      \
		provcap_connect_call_leave(call, result);                      \
	}
#define PROTOCOL_CONNECT_HOOKS(site)                                           \
	CONNECT_HOOKS(site, socket, (struct socket *, socket), (compat_sockaddr_t *, address), \
		      (int, length), (int, flags))

#ifndef CONFIG_CC_IS_CLANG
CONNECT_HOOKS(__sys_connect_file, compat_socket_of(file), (struct file *, file),
	      (struct sockaddr_storage *, address), (int, length), (int, flags))
#else
CONNECT_HOOKS(security_socket_connect, socket, (struct socket *, socket),
	      (struct sockaddr *, address), (int, length))
PROTOCOL_CONNECT_HOOKS(inet_stream_connect)
PROTOCOL_CONNECT_HOOKS(unix_stream_connect)
PROTOCOL_CONNECT_HOOKS(unix_dgram_connect)
#endif

/*
 * A socket in a BPF sockmap receives from a queue of its own, and takes as many datagrams as
 * fit in @length bytes. Without this function, a kernel can redirect only to TCP sockets.
 */
#ifdef HAVE_SK_MSG_RECVMSG
PROVCAP_FUNCTION_HOOK(sk_msg_recvmsg, (struct sock *, sk), (struct sk_psock *, psock),
		      (struct msghdr *, header), (int, length), (int, flags))
{
	const struct sk_msg *message;

	if (!(provcap_sock_is_udp(sk) || provcap_sock_is_unix_datagram(sk)) ||
	    !provcap_is_user_sock(sk))
		return;

	if (!compat_hook_lock_bh(&psock->ingress_lock)) {
		provcap_event_lose(PROVCAP_EVENT_SOCKET_RECEIVE);
		return;
	}
	list_for_each_entry(message, &psock->ingress_msg, list) {
		if (length <= 0)
			break;
		provcap_record_redirected(sk, message->skb);
		length -= message->sg.size;
	}
	compat_hook_unlock_bh(&psock->ingress_lock);
}
#endif

const struct provcap_site provcap_alternative_sites[] = {
	{ UNMOUNT_SITE, .any_cgroup = true },
	{ UDP_RECEIVE_SITE, PROVCAP_FOR(EVENT(SOCKET_RECEIVE), EVENT(DNS_ANSWER)) },
	{ ANONYMOUS_FILE_SITE, PROVCAP_FOR(EVENT(MEMORY_USERFAULTFD)) },
#ifndef CONFIG_CC_IS_CLANG
	{ PROVCAP_RETURN(__sys_connect_file), PROVCAP_FOR(EVENT(SOCKET_FAIL)) },
#else
	{ PROVCAP_RETURN(security_socket_connect), PROVCAP_FOR(EVENT(SOCKET_FAIL)) },
	{ PROVCAP_RETURN(inet_stream_connect), PROVCAP_FOR(EVENT(SOCKET_FAIL)) },
	{ PROVCAP_RETURN(unix_stream_connect), PROVCAP_FOR(EVENT(SOCKET_FAIL)) },
	{ PROVCAP_RETURN(unix_dgram_connect), PROVCAP_FOR(EVENT(SOCKET_FAIL)) },
#endif
#ifdef HAVE_VFS_WITHOUT_IDMAP
	{ PROVCAP_RETURN(do_rmdir), FOR_EVENT_OR_DENIAL(FILE_RMDIR) },
	{ PROVCAP_FUNCTION(security_path_rmdir), FOR_EVENT_OR_DENIAL(FILE_RMDIR) },
#endif
#ifdef HAVE_FILEATTR
	{ PROVCAP_RETURN(vfs_fileattr_set), FOR_EVENT_OR_DENIAL(FILE_CHATTR) },
#else
	{ PROVCAP_RETURN(vfs_ioc_setflags_prepare), FOR_EVENT_OR_DENIAL(FILE_CHATTR) },
	{ PROVCAP_RETURN(vfs_ioc_fssetxattr_check), FOR_EVENT_OR_DENIAL(FILE_CHATTR) },
#endif
#ifdef HAVE_SK_MSG_RECVMSG
	{ PROVCAP_FUNCTION(sk_msg_recvmsg), PROVCAP_FOR(EVENT(SOCKET_RECEIVE)),
	  .optional = !IS_ENABLED(CONFIG_NET_SOCK_MSG) },
#endif
	{},
};

/* clang-format on */
