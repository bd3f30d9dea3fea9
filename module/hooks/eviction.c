// SPDX-License-Identifier: GPL-2.0
/*
 * Notices when a program that is held for hashing would get in the host's way.
 * These hooks record nothing, and no policy turns them off.
 */
#include "device/held_file.h"
#include "hooks.h"

/* Filesystems use these two to take away the last link of an inode. */
PROVCAP_FUNCTION_HOOK(drop_nlink, (struct inode *, inode))
{
	if (inode->i_nlink == 1 && in_task())
		provcap_held_files_evict_inode(inode);
}

PROVCAP_FUNCTION_HOOK(clear_nlink, (struct inode *, inode))
{
	if (inode->i_nlink && in_task())
		provcap_held_files_evict_inode(inode);
}

/*
 * NFS renames a file that is still in use instead of deleting it, and the name
 * that it gets would keep its directory from being removed.
 */
PROVCAP_FUNCTION_HOOK(nfs_sillyrename, (struct inode *, directory),
		      (struct dentry *, dentry))
{
	provcap_held_files_evict_inode(d_inode(dentry));
}

/*
 * A mount is being freed, after an unmount or with its namespace. Kernel threads
 * are left out, because held files drop their own references in one.
 */
PROVCAP_FUNCTION_HOOK(deactivate_super, (struct super_block *, sb))
{
	if (provcap_in_user_task())
		provcap_held_files_evict_if_last(sb);
}

const struct provcap_site provcap_eviction_sites[] = {
	{ PROVCAP_FUNCTION(drop_nlink), .any_cgroup = true },
	{ PROVCAP_FUNCTION(clear_nlink), .any_cgroup = true },
	{ PROVCAP_FUNCTION(nfs_sillyrename), .any_cgroup = true,
	  PROVCAP_IN_MODULE(CONFIG_NFS_FS, "nfs") },
	{ PROVCAP_FUNCTION(deactivate_super), .any_cgroup = true },
	{},
};
