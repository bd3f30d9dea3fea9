// SPDX-License-Identifier: GPL-2.0
/*
 * Identifies files on the filesystems where UUID, inode number and generation are not
 * enough, and tells a cloned volume from its original.
 *
 * A filesystem is recognized by s_magic, which its driver sets and a user cannot choose.
 */
#include <linux/blkdev.h>
#include <linux/exportfs.h>
#include <linux/jhash.h>
#include <linux/magic.h>
#include <linux/nfs_fs.h>

#include "compat/compat.h"
#include "identity.h"
#include "mounts.h"

/* How many superblocks of one type are searched for a clone or an original. */
#define VOLUMES_SEARCHED_MAX 1024
#define CLONES_MAX 64
/* How many of the last names in a mount point's path go into a fingerprint. */
#define MOUNTPOINT_NAMES_MAX 16

/* The handle of a file on btrfs has its inode number, its subvolume and its generation. */
#define BTRFS_HANDLE_WORDS 5
#define BTRFS_HANDLE_SUBVOLUME 2

enum scheme {
	/* Inode numbers and generations are on disk, and the volume has a UUID. */
	BY_INODE,
	/* The same, but each subvolume numbers its inodes by itself. */
	BY_SUBVOLUME,
	/* The server gives each file a handle, which it keeps and does not reuse. */
	BY_HANDLE,
	/* A number may change when its inode leaves the cache, and may be reused. */
	UNSTABLE,
};

unsigned long provcap_originals[1 << PROVCAP_ORIGINAL_BITS] __read_mostly;

/*
 * The clone_key() of the volumes that were last found to be clones. One stays a clone when
 * its original is unmounted, or its files would take over the original's identities.
 */
static u32 clones[CLONES_MAX];
static atomic_t clones_found;

static enum scheme scheme_of(const struct super_block *sb)
{
	switch (sb->s_magic) {
	case EXT4_SUPER_MAGIC:
	case XFS_SUPER_MAGIC:
	case F2FS_SUPER_MAGIC:
		return provcap_folded_uuid(sb) ? BY_INODE : UNSTABLE;
	case BTRFS_SUPER_MAGIC:
		return BY_SUBVOLUME;
	case NFS_SUPER_MAGIC:
		return BY_HANDLE;
	default:
		return UNSTABLE;
	}
}

bool provcap_scheme_is_unstable(const struct super_block *sb)
{
	return scheme_of(sb) == UNSTABLE;
}

/*
 * Device numbers are reused, but this number is not, within one boot. A disk gets a new
 * sequence number with each medium or image. A filesystem that has no disk of its own
 * registers a new backing_dev_info each time that it is mounted.
 */
static u64 instance_of(const struct super_block *sb)
{
	if (sb->s_bdev && sb->s_magic != FUSE_SUPER_MAGIC &&
	    sb->s_magic != BTRFS_SUPER_MAGIC)
		return compat_disk_sequence(sb);
	return sb->s_bdi->id | BIT_ULL(31);
}

static bool is_on_disk(const struct super_block *sb)
{
	return sb->s_bdev || sb->s_magic == BTRFS_SUPER_MAGIC;
}

/*
 * What a volume on a disk has in common with its clones. Where the kernel publishes no
 * UUID or serial number, only the size is left to tell volumes apart.
 */
static u64 label_of(const struct super_block *sb)
{
	return provcap_folded_uuid(sb) ?:
		       (sb->s_bdev ? bdev_nr_sectors(sb->s_bdev) : 0);
}

static u32 clone_key(const struct super_block *sb)
{
	return jhash_3words(sb->s_dev, instance_of(sb),
			    hash_64(label_of(sb), 32), 0) |
	       1;
}

static bool is_known_clone(const struct super_block *sb)
{
	u32 key = clone_key(sb);

	for (int i = 0; i < CLONES_MAX && READ_ONCE(clones[i]); i++) {
		if (READ_ONCE(clones[i]) == key)
			return true;
	}
	return false;
}

static void remember_clone(const struct super_block *sb)
{
	unsigned int slot = atomic_fetch_inc(&clones_found);

	WRITE_ONCE(clones[slot % CLONES_MAX], clone_key(sb));
}

/*
 * Find the first mounted volume, from @link on in the list of superblocks of its type, that
 * has the label of @sb and is not known to be a clone. The list has the newest first.
 *
 * We cannot take sb_lock. But a superblock, and the disk of one that is still active, are
 * freed only after an RCU grace period, and a link that is removed ends the list.
 */
static const struct super_block *find_twin(const struct super_block *sb,
					   const struct hlist_node *link)
{
	for (int i = 0; link && i < VOLUMES_SEARCHED_MAX;
	     i++, link = READ_ONCE(link->next)) {
		const struct super_block *other =
			container_of(link, struct super_block, s_instances);

		if (READ_ONCE(other->s_flags) & SB_ACTIVE &&
		    other->s_dev != sb->s_dev &&
		    label_of(other) == label_of(sb) && !is_known_clone(other))
			return other;
	}
	return NULL;
}

/* Of the volumes with one label that are mounted together, all but the first are clones. */
static bool is_clone(const struct super_block *sb)
{
	unsigned long *slot = provcap_original_slot(sb);

	if ((READ_ONCE(*slot) & ~1UL) == (unsigned long)sb)
		return false;
	if (is_known_clone(sb))
		return true;
	if (find_twin(sb, READ_ONCE(sb->s_instances.next))) {
		remember_clone(sb);
		return true;
	}
	if (!READ_ONCE(*slot))
		cmpxchg(slot, 0,
			(unsigned long)sb | (scheme_of(sb) != BY_INODE));
	return false;
}

/* @sb is going away. Remember its clones, even if none of their files has been used yet. */
void provcap_volume_unmounted(const struct super_block *sb)
{
	const struct hlist_node *link = READ_ONCE(sb->s_type->fs_supers.first);
	unsigned long *slot = provcap_original_slot(sb);
	const struct super_block *twin;

	if (!is_on_disk(sb) || is_clone(sb))
		return;
	while ((twin = find_twin(sb, link))) {
		remember_clone(twin);
		link = READ_ONCE(twin->s_instances.next);
	}
	if ((READ_ONCE(*slot) & ~1UL) == (unsigned long)sb)
		WRITE_ONCE(*slot, 0);
}

/* The method of btrfs only copies numbers from the inode, so a hook may call it. */
static u32 subvolume_of(const struct inode *inode)
{
	u32 handle[BTRFS_HANDLE_WORDS] = { 0 };
	int words = BTRFS_HANDLE_WORDS;

	inode->i_sb->s_export_op->encode_fh((struct inode *)inode, handle,
					    &words, NULL);
	return handle[BTRFS_HANDLE_SUBVOLUME];
}

/*
 * Servers that were made from one image give out the same handles, so the server's name
 * is a part of the identity. It is what comes before ":/" in the source of the mount.
 */
static void identify_by_handle(struct provcap_node *node,
			       const struct inode *inode)
{
	const struct nfs_fsid *fsid = &NFS_SERVER(inode)->fsid;
	const char *source = provcap_mount_origin(inode->i_sb).source;
	const char *export = strstr(source, ":/") ?: source;
	const struct nfs_fh *handle = NFS_FH(inode);

	node->flags = PROVCAP_NODE_PERSISTENT | PROVCAP_NODE_MAY_BE_COPY;
	node->volume = fsid->major ^ rol64(fsid->minor, 32);
	node->generation = (u64)jhash(source, export - source, 0) << 32 |
			   jhash(handle->data, handle->size, 0);
}

/* Complete a node that provcap_node_of_inode() has filled in from @inode. */
void provcap_node_refine(struct provcap_node *node, const struct inode *inode)
{
	const struct super_block *sb = inode->i_sb;

	switch (scheme_of(sb)) {
	case BY_HANDLE:
		identify_by_handle(node, inode);
		return;
	case UNSTABLE:
		node->volume = instance_of(sb);
		return;
	case BY_SUBVOLUME:
		node->flags = PROVCAP_NODE_MAY_BE_COPY;
		node->generation |= (u64)subvolume_of(inode) << 32;
		break;
	case BY_INODE:
		break;
	}
	if (is_clone(sb)) {
		node->flags = PROVCAP_NODE_MAY_BE_COPY;
		node->generation ^= (u64)clone_key(sb) << 32;
	} else {
		node->flags |= PROVCAP_NODE_PERSISTENT;
	}
}

static u32 hash_mountpoint(const struct dentry *dentry, u32 hash)
{
	for (int i = 0; dentry && i < MOUNTPOINT_NAMES_MAX; i++) {
		const char *name = (const char *)READ_ONCE(dentry->d_name.name);

		/* A name keeps its terminator even while it is being changed. */
		hash = jhash(name, strlen(name), hash);
		dentry = IS_ROOT(dentry) ? NULL : READ_ONCE(dentry->d_parent);
	}
	return hash;
}

/*
 * A number by which an unstable volume can be recognized when it is mounted again. That is
 * the label of a disk, and the source of any other mount. Many FUSE daemons give the same
 * source for all their mounts, so there the mount point counts too.
 */
u32 provcap_volume_fingerprint(const struct super_block *sb)
{
	struct provcap_mount_origin origin;
	u32 hash;

	if (is_on_disk(sb))
		return jhash_3words(sb->s_magic, hash_64(label_of(sb), 32),
				    is_clone(sb) ? sb->s_dev : 0, 0);
	origin = provcap_mount_origin(sb);
	hash = jhash(origin.source, strlen(origin.source), sb->s_magic);
	if (sb->s_magic == FUSE_SUPER_MAGIC)
		hash = hash_mountpoint(origin.mountpoint, hash);
	return hash;
}
