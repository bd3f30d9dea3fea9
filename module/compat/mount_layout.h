/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Mirrors the two stretches of struct mount that the module reads.
 *
 * That structure is private to the VFS (fs/mount.h), and no exported function lists
 * the mounts of a filesystem or prints a path from another root than the caller's.
 * These declarations agree with Linux 6.1 and 6.12. object/mounts.c checks them
 * against the running kernel when the module is loaded.
 */
#ifndef PROVCAP_MOUNT_LAYOUT_H
#define PROVCAP_MOUNT_LAYOUT_H

#include <linux/mount.h>

/* The first members of struct mount. */
struct compat_mount {
	struct hlist_node mnt_hash;
	struct compat_mount *mnt_parent; /* itself, if it is attached nowhere */
	struct dentry *mnt_mountpoint;
	struct vfsmount mnt;
};

/* Two later members, whose offset depends on the kernel's version and configuration. */
struct compat_mount_instance {
	struct list_head mnt_instance; /* in the superblock's s_mounts */
	const char *mnt_devname;
};

/* That offset is less than this, which in turn is less than the size of struct mount. */
#define COMPAT_MOUNT_INSTANCE_LIMIT 192

static inline struct compat_mount *compat_real_mount(struct vfsmount *mnt)
{
	return container_of(mnt, struct compat_mount, mnt);
}

#endif
