/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Notes: what one hook leaves for a later hook of the same operation.
 *
 * A note belongs to a thread or a socket, which has at most one of each kind.
 * Only its owner claims, writes or releases it, so notes need no lock, and a
 * note stays until it is released. Any context.
 */
#ifndef PROVCAP_OP_STATE_H
#define PROVCAP_OP_STATE_H

#include <linux/seqlock.h>

#include "object/object.h"

enum provcap_op_state_kind {
	PROVCAP_OP_NAME,
	PROVCAP_OP_PATH,
	PROVCAP_OP_COPY_UP, /* a struct provcap_node: the file being copied */
	PROVCAP_OP_RELAY,
	PROVCAP_OP_ENCLAVE,
	/* The kinds above belong to threads, those below to sockets. */
	PROVCAP_OP_CONNECT,
	PROVCAP_OP_KINDS
};

/* The mount through which @dentry is about to be made, moved or removed. */
struct provcap_name_state {
	const struct dentry *dentry;
	struct vfsmount *mount;
	const struct cred *cred;
	int call;
};

/* A path that will be gone when the operation is certain, such as a script's. */
struct provcap_path_state {
	struct provcap_node node;
	struct provcap_text path;
	char buffer[PROVCAP_PATH_ROOM];
};

/* Where a thread passes on what its read in flight brings. */
struct provcap_relay_state {
	seqcount_t changes; /* other threads read this note */
	u64 read;
	struct provcap_object sink;
};

/* The TCS page that a thread is adding or, with no @key, the signature it offers. */
struct provcap_enclave_state {
	const void *key;
	u64 tcs;
	u8 mrenclave[32];
	u8 mrsigner[32];
	u16 product_id;
	u16 svn;
};

/* Who asked for a connection that is not yet established. */
struct provcap_connect_state {
	struct provcap_process process;
	struct provcap_object socket;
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
