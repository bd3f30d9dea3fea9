// SPDX-License-Identifier: GPL-2.0
/*
 * Prints a path by walking up from a dentry, as d_path() and dentry_path_raw() do.
 *
 * Those take a lock when they race with a rename or a mount, and under PREEMPT_RT that
 * sleeps. These walks only try again. Names, dentries and mounts are freed after an RCU
 * grace period, so whatever a walk reaches stays readable while preemption is off.
 *
 * If renames disturb every try, the last one is used. Each of its names was in its parent
 * at the moment when it was read, which is all that a lookup of a path promises either.
 */
#include <linux/fs_struct.h>

#include "compat/compat.h"
#include "compat/mount_layout.h"
#include "compat/real_time.h"
#include "path_walk.h"

#define TRIES_MAX 3

/* Put "/NAME" before the text, or as much of its end as fits, and set *@dentry to its parent. */
static __always_inline bool prepend_name(struct provcap_path_buffer *buffer,
					 struct dentry **dentry)
{
	const struct dentry *child = *dentry;
	const seqcount_t *changes = &child->d_seq.seqcount;
	size_t room = buffer->start - buffer->limit;

	for (int tries = 0; compat_may_await_writer(tries); tries++) {
		unsigned int before = raw_seqcount_begin(changes);
		const char *name = READ_ONCE(child->d_name.name);
		size_t length = READ_ONCE(child->d_name.len);
		size_t copied = min(length, room);

		*dentry = READ_ONCE(child->d_parent);
		/* The length must belong to the name before that is read. */
		if (read_seqcount_retry(changes, before))
			continue;
		memcpy(buffer->start - copied, name + length - copied, copied);
		if (read_seqcount_retry(changes, before))
			continue;

		buffer->start -= copied;
		if (copied == room)
			return false;
		*--buffer->start = '/';
		return true;
	}
	return false;
}

bool provcap_prepend_name(struct provcap_path_buffer *buffer,
			  struct dentry **dentry)
{
	return prepend_name(buffer, dentry);
}

/* Walk up to @root or, if @path is not below it, to the top of its mounts. */
static bool walk_mounts(struct provcap_path_buffer *buffer,
			const struct path *path, const struct path *root)
{
	struct compat_mount *mount = compat_real_mount(path->mnt);
	struct dentry *dentry = path->dentry;
	char *end = buffer->start;
	int crossings = 0;

	while (dentry != root->dentry || &mount->mnt != root->mnt) {
		struct compat_mount *parent;

		if (dentry != mount->mnt.mnt_root) {
			/* A file that was moved out of its bind mount has no path in it. */
			if (unlikely(IS_ROOT(dentry))) {
				buffer->start = end;
				break;
			}
			if (!prepend_name(buffer, &dentry))
				return false;
			continue;
		}

		parent = READ_ONCE(mount->mnt_parent);
		if (parent == mount)
			break;
		dentry = READ_ONCE(mount->mnt_mountpoint);
		/* The two disagree while the mount is being moved or detached. */
		if (dentry->d_sb != parent->mnt.mnt_sb ||
		    ++crossings > PATH_MAX)
			return false;
		mount = parent;
	}
	return true;
}

/* Print @path from the root of the current task, which must have one. */
bool provcap_prepend_path(struct provcap_path_buffer *buffer,
			  const struct path *path)
{
	const struct fs_struct *fs = current->fs;
	const seqcount_t *root_changes = &compat_fs_seqcount(fs)->seqcount;
	char *end = buffer->start;
	bool whole = false;

	for (int tries = 0; tries < TRIES_MAX; tries++) {
		unsigned int roots = raw_seqcount_begin(root_changes);
		unsigned int renames = provcap_count_renames();
		struct path root = data_race(fs->root);

		buffer->start = end;
		whole = walk_mounts(buffer, path, &root);
		if (!provcap_renamed_since(renames) &&
		    !read_seqcount_retry(root_changes, roots))
			break;
	}
	if (whole && buffer->start == end)
		*--buffer->start = '/';
	return whole;
}

/* Print @dentry from the root of its filesystem. */
bool provcap_prepend_path_in_filesystem(struct provcap_path_buffer *buffer,
					struct dentry *dentry)
{
	char *end = buffer->start;
	bool whole = false;

	for (int tries = 0; tries < TRIES_MAX; tries++) {
		unsigned int renames = provcap_count_renames();
		struct dentry *step = dentry;

		buffer->start = end;
		for (whole = true; whole && !IS_ROOT(step);)
			whole = provcap_prepend_name(buffer, &step);
		if (!provcap_renamed_since(renames))
			break;
	}
	if (whole && buffer->start == end)
		*--buffer->start = '/';
	return whole;
}
