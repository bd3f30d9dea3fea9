/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps the content of a file readable, without getting in the host's way.
 *
 * An open file makes umount fail. If it has been deleted, it also keeps its
 * blocks, and makes a read-only remount fail. A held file does none of that:
 *
 * - It has references to its dentry and superblock, but to no mount that a user
 *   can see. It is read through an internal mount of its own.
 * - When it is deleted, or its filesystem loses its last other user, it is
 *   evicted: a worker copies it into memory, and drops those references. The
 *   task that caused this waits for the worker before it returns to userspace.
 *   So when umount(2) returns, the filesystem has been shut down as usual.
 *
 * None of this depends on the reader, which may be stopped.
 */
#ifndef PROVCAP_HELD_FILE_H
#define PROVCAP_HELD_FILE_H

#include <linux/fs.h>

struct provcap_held_file;

/* A memfd has no links either, but it is on no filesystem that users mount. */
static inline bool provcap_is_deleted(const struct inode *inode)
{
	return !inode->i_nlink && !(inode->i_sb->s_flags & SB_KERNMOUNT);
}

int provcap_held_files_start(void);
void provcap_held_files_stop(void);

/* These never sleep. */
struct provcap_held_file *provcap_held_file_get(struct file *file,
						u64 dedup_key);
void provcap_held_file_put(struct provcap_held_file *held);
void provcap_held_files_evict_inode(struct inode *inode);
void provcap_held_files_evict_if_last(struct super_block *sb);

/*
 * These need process context. They fail with -ESTALE if the file was evicted and
 * could not be copied.
 */
int provcap_held_file_open(struct provcap_held_file *held);
ssize_t provcap_held_file_read(struct provcap_held_file *held,
			       struct iov_iter *to, loff_t *position);
int provcap_held_file_stat(struct provcap_held_file *held, struct kstat *stat);

void provcap_held_files_sweep(void);

#endif
