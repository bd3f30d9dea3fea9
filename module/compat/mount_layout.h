/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Mirrors the two stretches of struct mount that the module reads.
 *
 * That structure is private to the VFS (fs/mount.h), and no exported function lists
 * the mounts of a filesystem or prints a path from another root than the caller's.
 * These declarations agree with Linux 5.10, 6.1, 6.12 and 7.3. object/mounts.c checks them
 * against the running kernel when the module is loaded.
 */
#ifndef PROVCAP_MOUNT_LAYOUT_H
#define PROVCAP_MOUNT_LAYOUT_H

#include <linux/fs.h>
#include <linux/mount.h>
#include <linux/poison.h>

#include "features.h"

/* The first members of struct mount. */
struct compat_mount {
	struct hlist_node mnt_hash;
	struct compat_mount *mnt_parent; /* itself, if it is attached nowhere */
	struct dentry *mnt_mountpoint;
	struct vfsmount mnt;
};

static inline struct compat_mount *compat_real_mount(struct vfsmount *mnt)
{
	return container_of(mnt, struct compat_mount, mnt);
}

/*
 * struct compat_mount_instance is a later stretch, which links the mounts of a superblock.
 * Its offset depends on the kernel's version and configuration. It is less than this limit,
 * which in turn leaves the stretch within struct mount.
 *
 * compat_find_instance_offset() finds the offset, or returns zero. compat_oldest_mount() and
 * compat_newer_mount() walk the mounts, and return NULL at the end. All three need RCU.
 */
#define COMPAT_MOUNT_INSTANCE_LIMIT 192

/* That stretch comes after the list of a mount's children, and its link in its parent's. */
static inline const struct list_head *
compat_mount_children(const struct compat_mount *mount, size_t offset)
{
	return (const void *)mount + offset - 2 * sizeof(struct list_head);
}

static inline const struct compat_mount *
compat_mount_of_child_link(const struct list_head *link, size_t offset)
{
	return (const void *)(link + 1) - offset;
}

#ifdef HAVE_MOUNTS_NEWEST_FIRST

struct compat_mount_instance {
	const void *mnt_next_for_sb; /* the next older struct mount */
	unsigned long
		mnt_pprev_for_sb; /* what points to this one, with a flag in bit 0 */
	const char *mnt_devname;
};

/* Bounds the walk to the oldest mount. On a filesystem with more, the oldest are not seen. */
#define COMPAT_MOUNTS_PASSED_MAX 4096

static inline const struct compat_mount_instance *
compat_oldest_mount(const struct super_block *sb, size_t offset)
{
	const struct compat_mount_instance *link = NULL;
	const void *mount = READ_ONCE(sb->s_mounts);

	for (int passed = 0; mount && passed < COMPAT_MOUNTS_PASSED_MAX;
	     passed++) {
		link = mount + offset;
		mount = READ_ONCE(link->mnt_next_for_sb);
	}
	return link;
}

static inline const struct compat_mount_instance *
compat_newer_mount(const struct super_block *sb,
		   const struct compat_mount_instance *link)
{
	const void *newer = (void *)(READ_ONCE(link->mnt_pprev_for_sb) & ~1UL);

	return newer == &sb->s_mounts ? NULL : newer;
}

/* The newest mount of the superblock points back at it. */
static inline size_t
compat_find_instance_offset(const struct compat_mount *mount)
{
	const struct super_block *sb = mount->mnt.mnt_sb;
	const void *newest = READ_ONCE(sb->s_mounts);

	for (size_t offset = sizeof(*mount);
	     offset < COMPAT_MOUNT_INSTANCE_LIMIT; offset += sizeof(void *)) {
		const struct compat_mount_instance *link = newest + offset;

		if (link->mnt_pprev_for_sb && !compat_newer_mount(sb, link))
			return offset;
	}
	return 0;
}

#else

struct compat_mount_instance {
	struct list_head mnt_instance; /* in the superblock's s_mounts */
	const char *mnt_devname;
};

/* A mount that has been removed has nothing after it. */
static inline const struct compat_mount_instance *
compat_mount_after(const struct super_block *sb, const struct list_head *link)
{
	link = READ_ONCE(link->next);
	if (link == &sb->s_mounts || link == LIST_POISON1)
		return NULL;
	return container_of(link, struct compat_mount_instance, mnt_instance);
}

static inline const struct compat_mount_instance *
compat_oldest_mount(const struct super_block *sb, size_t offset)
{
	return compat_mount_after(sb, &sb->s_mounts);
}

static inline const struct compat_mount_instance *
compat_newer_mount(const struct super_block *sb,
		   const struct compat_mount_instance *link)
{
	return compat_mount_after(sb, &link->mnt_instance);
}

/* Of the links in the superblock's list, only that of @mount lies inside it. */
static inline size_t
compat_find_instance_offset(const struct compat_mount *mount)
{
	const struct super_block *sb = mount->mnt.mnt_sb;
	const struct compat_mount_instance *link;

	for (link = compat_oldest_mount(sb, 0); link;
	     link = compat_newer_mount(sb, link)) {
		size_t offset = (unsigned long)link - (unsigned long)mount;

		if (offset < COMPAT_MOUNT_INSTANCE_LIMIT)
			return offset;
	}
	return 0;
}

#endif

#endif
