// SPDX-License-Identifier: GPL-2.0
/*
 * Prints the path of a file without sleeping, for use in hooks: as the process sees it, as
 * the host does, and within its volume.
 */
#include <linux/ctype.h>
#include <linux/dcache.h>
#include <linux/fs_struct.h>
#include <linux/mount.h>
#include <linux/sched.h>
#include <provcap/record.h>

#include "compat/compat.h"
#include "object/identity.h"
#include "object/mounts.h"
#include "path.h"

#define DELETED_SUFFIX " (deleted)"
/* A location starts with eight hex digits and a colon. */
#define FINGERPRINT_SIZE 9

/*
 * NFS cannot delete a file that is open. It renames the file to ".nfs" and a number, and
 * deletes it at the last close.
 */
static bool is_silly_renamed(const struct dentry *dentry)
{
	return READ_ONCE(dentry->d_flags) & DCACHE_NFSFS_RENAMED;
}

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
	unsigned int roots = raw_seqcount_begin(compat_fs_seqcount(fs));
	unsigned int renames = raw_seqcount_begin(&rename_lock.seqcount);
	const struct dentry *root = READ_ONCE(fs->root.dentry);
	const struct dentry *dentry = path->dentry;

	if (path->mnt != READ_ONCE(fs->root.mnt) || dentry == root ||
	    d_unlinked(dentry) || is_silly_renamed(dentry))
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
			       read_seqcount_retry(compat_fs_seqcount(fs),
						   roots) ?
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
	if (is_silly_renamed(dentry))
		text.flags |= PROVCAP_VALUE_DELETED;
	return text;
}

/*
 * The path of a directory runs from @start to @end, and there is room after it. Add @name,
 * unless that is NULL.
 */
static struct provcap_text with_name(char *start, char *end, const char *name)
{
	if (name) {
		if (end[-1] != '/')
			*end++ = '/';
		memcpy(end, name, strlen(name));
		end += strlen(name);
	}
	return (struct provcap_text){ start, end - start, 0 };
}

/* How much of a buffer of @size bytes is left for the directory that @name is in. */
static size_t room_before(const char *name, size_t size)
{
	return size - min(size, name ? strlen(name) + 1 : 0);
}

/*
 * @text is the current task's path for @path or, unless @name is NULL, for that name in
 * the directory @path. Flag it with whether it is the host's path too. If it is not, print
 * the host's path into the @size bytes at @buffer, and return that. The result is empty if
 * the host has no other path for the file.
 */
struct provcap_text provcap_path_find_on_host(const struct path *path,
					      const char *name,
					      struct provcap_text *text,
					      char *buffer, size_t size)
{
	char *start, *end = buffer + room_before(name, size);
	struct provcap_text host = {};

	/* Pipes, memfds and the like are on mounts that no namespace has. */
	if (!text->size || path->mnt->mnt_flags & MNT_INTERNAL)
		return host;
	if (likely(provcap_is_host_path(path))) {
		text->flags |= PROVCAP_VALUE_ON_HOST;
		return host;
	}

	start = provcap_host_path_print(path->dentry, buffer, end);
	if (start)
		host = with_name(start, end, name);
	if (start && host.size == text->size &&
	    !memcmp(host.bytes, text->bytes, host.size)) {
		text->flags |= PROVCAP_VALUE_ON_HOST;
		return (struct provcap_text){};
	}
	text->flags |= PROVCAP_VALUE_OTHER_ROOT;
	return host;
}

/*
 * Print the location (see PROVCAP_FIELD_LOCATION) of @dentry or, unless @name is NULL, of
 * that name in the directory @dentry. The result is empty if it does not fit in the @size
 * bytes at @buffer.
 */
struct provcap_text provcap_location_print(struct dentry *dentry,
					   const char *name, char *buffer,
					   size_t size)
{
	size_t room = room_before(name, size);
	struct provcap_text text = {};
	char *start;

	if (room <= FINGERPRINT_SIZE)
		return text;
	start = dentry_path_raw(dentry, buffer + FINGERPRINT_SIZE,
				room - FINGERPRINT_SIZE);
	if (IS_ERR(start))
		return text;
	start -= FINGERPRINT_SIZE;
	snprintf(start, FINGERPRINT_SIZE, "%08x",
		 provcap_volume_fingerprint(dentry->d_sb));
	start[FINGERPRINT_SIZE - 1] = ':';
	text = with_name(start, buffer + room - 1, name);

	/*
	 * A filesystem compares names by itself if it ignores their case. Its dentries may
	 * then be spelt as whoever first looked them up has typed them.
	 */
	if (dentry->d_flags & DCACHE_OP_COMPARE) {
		for (u32 i = 0; i < text.size; i++) {
			if (isascii(start[i]))
				start[i] = tolower(start[i]);
		}
	}
	return text;
}
