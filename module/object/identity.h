/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares how a file is identified, which depends on what its filesystem keeps.
 * docs/filesystems.md says what holds on each. These functions need preemption off.
 */
#ifndef PROVCAP_IDENTITY_H
#define PROVCAP_IDENTITY_H

#include <linux/backing-dev.h>
#include <linux/fs.h>
#include <linux/hash.h>
#include <provcap/record.h>

#define PROVCAP_ORIGINAL_BITS 10

/*
 * The addresses of mounted superblocks that have been found not to be clones. The lowest
 * bit is set unless UUID, inode number and generation are all that identifies a file.
 */
extern unsigned long provcap_originals[1 << PROVCAP_ORIGINAL_BITS];

static inline unsigned long *provcap_original_slot(const struct super_block *sb)
{
	return &provcap_originals[hash_ptr(sb, PROVCAP_ORIGINAL_BITS)];
}

/* Whether @sb has no storage behind it, as tmpfs, procfs and the pipes have none. */
static inline bool provcap_is_in_memory(const struct super_block *sb)
{
	return sb->s_bdi == &noop_backing_dev_info;
}

static inline u64 provcap_folded_uuid(const struct super_block *sb)
{
	const u64 *halves = (const u64 *)&sb->s_uuid;

	return halves[0] ^ halves[1];
}

void provcap_node_refine(struct provcap_node *node, const struct inode *inode);

/* This runs for every record of a file, so the usual filesystems need no call. */
static inline void provcap_node_of_inode(struct provcap_node *node,
					 const struct inode *inode)
{
	const struct super_block *sb = inode->i_sb;

	node->volume = provcap_folded_uuid(sb);
	node->flags = 0;
	node->device = sb->s_dev;
	node->number = inode->i_ino;
	node->generation = inode->i_generation;

	if (S_ISFIFO(inode->i_mode))
		node->kind = PROVCAP_NODE_PIPE;
	else if (S_ISDIR(inode->i_mode))
		node->kind = PROVCAP_NODE_DIRECTORY;
	else
		node->kind = PROVCAP_NODE_FILE;

	if (provcap_is_in_memory(sb))
		return;
	if (READ_ONCE(*provcap_original_slot(sb)) == (unsigned long)sb)
		node->flags = PROVCAP_NODE_PERSISTENT;
	else
		provcap_node_refine(node, inode);
}

bool provcap_scheme_is_unstable(const struct super_block *sb);

/* Whether a file of @sb can change its identity, or pass it on to another file. */
static inline bool provcap_is_unstable(const struct super_block *sb)
{
	return READ_ONCE(*provcap_original_slot(sb)) != (unsigned long)sb &&
	       !provcap_is_in_memory(sb) && provcap_scheme_is_unstable(sb);
}

u32 provcap_volume_fingerprint(const struct super_block *sb);
void provcap_volume_unmounted(const struct super_block *sb);

#endif
