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

enum provcap_note_kind {
	PROVCAP_NOTE_NAME,
	PROVCAP_NOTE_PATH,
	PROVCAP_NOTE_COPY_UP, /* a struct provcap_node: the file being copied */
	PROVCAP_NOTE_RELAY,
	PROVCAP_NOTE_ENCLAVE,
	/* The kinds above belong to threads, those below to sockets. */
	PROVCAP_NOTE_CONNECT,
	PROVCAP_NOTE_KINDS
};

/* The mount through which @dentry is about to be made, moved or removed. */
struct provcap_name_note {
	const struct dentry *dentry;
	struct vfsmount *mount;
	const struct cred *cred;
	int call;
};

/* A path that will be gone when the operation is certain, such as a script's. */
struct provcap_path_note {
	struct provcap_node node;
	struct provcap_text path;
	char buffer[PROVCAP_PATH_ROOM];
};

/* Where a thread passes on what its read in flight brings. */
struct provcap_relay_note {
	seqcount_t changes; /* other threads read this note */
	u64 read;
	struct provcap_object sink;
};

/* The TCS page that a thread is adding or, with no @key, the signature it offers. */
struct provcap_enclave_note {
	const void *key;
	u64 tcs;
	u8 mrenclave[32];
	u8 mrsigner[32];
	u16 product_id;
	u16 svn;
};

/* Who asked for a connection that is not yet established. */
struct provcap_connect_note {
	struct provcap_process process;
	struct provcap_object socket;
};

int provcap_notes_start(void);
void provcap_notes_stop(void);

void *provcap_note_claim(enum provcap_note_kind kind, const void *owner);
void *provcap_note_find(enum provcap_note_kind kind, const void *owner);
void provcap_note_release(enum provcap_note_kind kind, const void *owner);
void provcap_note_path(const struct path *path);
void provcap_event_add_noted_path(struct provcap_event *event, u16 node_id,
				  u16 path_id);
void provcap_notes_release_thread(const struct task_struct *thread);

#endif
