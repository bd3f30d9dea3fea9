// SPDX-License-Identifier: GPL-2.0
/* Prints the path of a file without sleeping, for use in hooks. */
#include <linux/dcache.h>
#include <linux/fs_struct.h>
#include <linux/mount.h>
#include <linux/sched.h>
#include <provcap/record.h>

#include "path.h"

#define DELETED_SUFFIX " (deleted)"

/*
 * A fast path for a file on the same mount as the process's root, as programs
 * and libraries usually are. It gives the same text as d_path() in a third of
 * the time, writing backwards from @start.
 *
 * Returns NULL for any other file, or if a rename or a change of root races
 * with it. The caller holds the RCU read lock, which keeps the names from being
 * freed.
 */
static char *print_within_root(const struct path *path, char *buffer,
			       char *start)
{
	const struct fs_struct *fs = current->fs;
	unsigned int roots = raw_seqcount_begin(&fs->seq);
	unsigned int renames = raw_seqcount_begin(&rename_lock.seqcount);
	const struct dentry *root = READ_ONCE(fs->root.dentry);
	const struct dentry *dentry = path->dentry;

	if (path->mnt != READ_ONCE(fs->root.mnt) || dentry == root ||
	    d_unlinked(dentry))
		return NULL;
	*start = '\0';
	while (dentry != root) {
		unsigned int changes = raw_seqcount_begin(&dentry->d_seq);
		const struct dentry *parent = READ_ONCE(dentry->d_parent);
		const void *name = READ_ONCE(dentry->d_name.name);
		u32 length = READ_ONCE(dentry->d_name.len);

		if (read_seqcount_retry(&dentry->d_seq, changes) ||
		    parent == dentry || dentry == path->mnt->mnt_root ||
		    length >= start - buffer)
			return NULL;
		start -= length + 1;
		*start = '/';
		memcpy(start + 1, name, length);
		dentry = parent;
	}
	return read_seqretry(&rename_lock, renames) ||
			       read_seqcount_retry(&fs->seq, roots) ?
		       NULL :
		       start;
}

/*
 * Print @path, relative to the current task's root, into @buffer, which has
 * PROVCAP_PATH_ROOM bytes. The text ends at least one byte before the end of
 * @buffer.
 *
 * This needs task context, and the caller must not hold mount_lock or
 * rename_lock.
 */
struct provcap_text provcap_path_print(const struct path *path, char *buffer)
{
	const struct dentry *dentry = path->dentry;
	char *end = buffer + PROVCAP_PATH_ROOM - 1;
	struct provcap_text text = { buffer, 0, PROVCAP_VALUE_TRUNCATED };
	bool deleted;

	/* d_path() needs the task's root, which an exiting task has dropped. */
	if (!buffer || !current->fs)
		return text;

	rcu_read_lock();
	text.bytes = print_within_root(path, buffer, end);
	rcu_read_unlock();
	if (text.bytes)
		return (struct provcap_text){ text.bytes, end - text.bytes, 0 };

	/*
	 * d_path() appends " (deleted)" to an unlinked file, but a real name
	 * can end that way too. So ask the dentry, and print again if it was
	 * unlinked in the meantime.
	 */
	do {
		deleted = d_unlinked(dentry);
		text.bytes = d_path(path, buffer, PROVCAP_PATH_ROOM);
	} while (!deleted && d_unlinked(dentry));

	if (IS_ERR(text.bytes)) {
		/*
		 * The path is too long, and d_path() has filled the buffer with
		 * the end of it.
		 */
		text.bytes = buffer;
	} else {
		text.flags = 0;
	}
	text.size = end - text.bytes;

	/*
	 * Some files print their own names through d_dname(). Of those, only
	 * files like a memfd start with a slash, and they always get the
	 * suffix.
	 */
	if (dentry->d_op && dentry->d_op->d_dname &&
	    (!IS_ROOT(dentry) || dentry != path->mnt->mnt_root))
		deleted = text.bytes[0] == '/';
	if (deleted && text.size >= strlen(DELETED_SUFFIX) &&
	    !strcmp(end - strlen(DELETED_SUFFIX), DELETED_SUFFIX)) {
		text.size -= strlen(DELETED_SUFFIX);
		text.flags |= PROVCAP_VALUE_DELETED;
	}
	return text;
}
