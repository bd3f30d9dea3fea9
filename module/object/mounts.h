/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares how a hook finds out where the host has mounted a file.
 *
 * The host's root is that of the init process. The functions
 * that hooks call take no lock, and need preemption off.
 */
#ifndef PROVCAP_MOUNTS_H
#define PROVCAP_MOUNTS_H

#include <linux/fs.h>

/* What the oldest mount of a filesystem tells of it. Both last until the hook returns. */
struct provcap_mount_origin {
	const char *source; /* as it was passed to mount(), or "" */
	const struct dentry *mountpoint; /* or NULL */
};

int provcap_mounts_start(void);

bool provcap_is_host_path(const struct path *path);
char *provcap_host_path_print(struct dentry *dentry, char *buffer, char *end);
struct provcap_mount_origin provcap_mount_origin(const struct super_block *sb);

#endif
