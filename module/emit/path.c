// SPDX-License-Identifier: GPL-2.0
/*
 * Prints the path of a file without sleeping, for use in hooks: as the process sees it, as
 * the host does, and within its volume.
 */
#include <linux/ctype.h>
#include <linux/dcache.h>
#include <linux/mount.h>
#include <linux/sched.h>
#include <provcap/record.h>

#include "compat/real_time.h"
#include "object/identity.h"
#include "object/mounts.h"
#include "object/path_walk.h"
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

/* Whether the filesystem prints the name of @path itself, as it does for a pipe. */
static bool has_own_name(const struct path *path)
{
	const struct dentry *dentry = path->dentry;

	return dentry->d_op && dentry->d_op->d_dname &&
	       (!IS_ROOT(dentry) || dentry != path->mnt->mnt_root);
}

/* Of such names, only those like a memfd's start with a slash. They all get the suffix. */
static noinline struct provcap_text print_own_name(struct dentry *dentry,
						   char *buffer)
{
	struct provcap_text text = { buffer, 0, PROVCAP_VALUE_TRUNCATED };
	const char *name;

	if (!compat_may_ask_for_name(dentry))
		return text;
	name = dentry->d_op->d_dname(dentry, buffer, PROVCAP_PATH_ROOM);
	if (IS_ERR(name))
		return text;

	text = (struct provcap_text){ name, strlen(name), 0 };
	if (*name == '/' && text.size >= strlen(DELETED_SUFFIX) &&
	    !strcmp(name + text.size - strlen(DELETED_SUFFIX),
		    DELETED_SUFFIX)) {
		text.size -= strlen(DELETED_SUFFIX);
		text.flags = PROVCAP_VALUE_DELETED;
	}
	return text;
}

/*
 * Print @path, relative to the current task's root, into @buffer, which has
 * PROVCAP_PATH_ROOM bytes. The text ends at least one byte before the end of
 * @buffer. If the path is too long, the text is the end of it. This needs task context.
 */
struct provcap_text provcap_path_print(const struct path *path, char *buffer)
{
	struct provcap_text text = { buffer, 0, PROVCAP_VALUE_TRUNCATED };
	struct provcap_path_buffer printed;
	char *end;

	/* An exiting task has dropped its root. */
	if (!buffer || !current->fs)
		return text;
	if (unlikely(has_own_name(path)))
		return print_own_name(path->dentry, buffer);

	end = buffer + PROVCAP_PATH_ROOM - 1;
	*end = '\0';
	printed = (struct provcap_path_buffer){ buffer, end };
	if (likely(provcap_prepend_path(&printed, path)))
		text.flags = 0;
	text.bytes = printed.start;
	text.size = end - printed.start;
	if (d_unlinked(path->dentry) || is_silly_renamed(path->dentry))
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
	struct provcap_path_buffer printed = { buffer + FINGERPRINT_SIZE,
					       buffer + room - 1 };
	struct provcap_text text = {};
	char *start;

	if (room <= FINGERPRINT_SIZE + 1 ||
	    !provcap_prepend_path_in_filesystem(&printed, dentry))
		return text;
	start = printed.start - FINGERPRINT_SIZE;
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
