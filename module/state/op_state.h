/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Operation state carries values from one hook to a later hook of the same
 * operation.
 *
 * Each piece of state has an owner, a thread or a socket, which has at most one
 * of each kind. Only the owner claims, writes or releases it, so it needs no
 * lock. It stays until it is released. These functions work in any context,
 * except where they say otherwise.
 */
#ifndef PROVCAP_OP_STATE_H
#define PROVCAP_OP_STATE_H

#include <linux/seqlock.h>

#include "object/object.h"

enum provcap_op_state_kind {
	PROVCAP_OP_NAME,
	PROVCAP_OP_PATH,
	PROVCAP_OP_MOUNT,
	PROVCAP_OP_COPY_UP,
	PROVCAP_OP_RELAY,
	PROVCAP_OP_ENCLAVE,
	PROVCAP_OP_CREATE, /* a struct provcap_attempt */
	/* The kinds above belong to threads, those below to sockets. */
	PROVCAP_OP_CONNECT,
	PROVCAP_OP_DNS,
	PROVCAP_OP_KINDS
};

/*
 * The mount through which @dentry is about to be created, renamed or removed.
 * @cred and @syscall, the number of the system call, identify the operation.
 */
struct provcap_name_state {
	const struct dentry *dentry;
	struct vfsmount *mount;
	const struct cred *cred;
	int syscall;
};

/*
 * A path that can no longer be printed once its operation succeeds, such as
 * that of a script or of a mount that is being removed.
 */
struct provcap_path_state {
	struct provcap_node node;
	struct provcap_text path; /* at the end of @buffer */
	struct provcap_text host_path; /* in what that leaves of it */
	char buffer[PROVCAP_PATH_ROOM];
};

/* The filesystem that move_mount() is moving. */
struct provcap_mount_state {
	char source[sizeof_field(struct super_block, s_id)];
	char type[32];
};

/* The file that an overlay is copying up. */
struct provcap_copy_up_state {
	struct provcap_node source;
};

/*
 * The object @sink, to which a thread will write the data of its in-flight
 * @read, as in splice().
 */
struct provcap_relay_state {
	seqcount_t changes; /* writers to the source read this state */
	u64 read;
	struct provcap_object sink;
};

/*
 * The offset of the TCS page that a thread is adding to the enclave @key or, if
 * @key is NULL, the identity from the signature that it has passed to EINIT.
 */
struct provcap_enclave_state {
	const void *key;
	u64 tcs;
	u8 mrenclave[32];
	u8 mrsigner[32];
	u16 product_id;
	u16 svn;
	bool awaits_signature;
};

/* The process that started a TCP connection which is not yet established. */
struct provcap_connect_state {
	struct provcap_process process;
	struct provcap_login login;
	struct provcap_object socket;
};

#define PROVCAP_DNS_MESSAGE_MAX 4096

/* The part of a DNS message that a process has read from a TCP connection so far. */
struct provcap_dns_state {
	u32 next_seq; /* the TCP sequence number of the next byte */
	u32 received; /* including the two bytes of @length */
	struct {
		__be16 length;
		u8 bytes[PROVCAP_DNS_MESSAGE_MAX];
	} message;
};

int provcap_op_state_start(void);
void provcap_op_state_stop(void);

void *provcap_op_state_claim(enum provcap_op_state_kind kind,
			     const void *owner);
void *provcap_op_state_find(enum provcap_op_state_kind kind, const void *owner);
void provcap_op_state_release(enum provcap_op_state_kind kind,
			      const void *owner);
void provcap_op_state_save_path(const struct path *path);
void provcap_event_add_saved_path(struct provcap_event *event, u16 node_id,
				  u16 path_id);
void provcap_op_state_release_thread(const struct task_struct *thread);

#endif
