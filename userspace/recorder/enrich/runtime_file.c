// SPDX-License-Identifier: GPL-2.0
/*
 * Reads a container runtime's files on behalf of the recorder, which is root
 * and must not wait. The files of a rootless runtime belong to a user, who can
 * put a link, a FIFO or a FUSE mount anywhere on the way to them.
 */
#include <fcntl.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime_file.h"

#define ROOT_FILE_MAX (16 << 20)
#define USER_FILE_MAX (1 << 20)
#define READ_FLAGS (O_RDONLY | O_NONBLOCK | O_CLOEXEC)
#define LOCAL_FILESYSTEMS "ext[234]|xfs|btrfs|f2fs|bcachefs|zfs|tmpfs|overlay"

/*
 * Whether the mount has a filesystem that needs no server to answer. The type
 * comes from mountinfo, because fstatfs() itself would ask that server.
 */
static bool is_local(guint64 mount_id)
{
	g_autofree char *mounts = NULL;
	g_autofree char *pattern = g_strdup_printf(
		"(*LF)^%" G_GUINT64_FORMAT " .* - (" LOCAL_FILESYSTEMS ") ",
		mount_id);

	return g_file_get_contents("/proc/self/mountinfo", &mounts, NULL,
				   NULL) &&
	       g_regex_match_simple(pattern, mounts,
				    G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

/*
 * Walk @path one name at a time, following no symbolic link and looking up no
 * name in a filesystem that is not local. Neither O_PATH nor AT_STATX_DONT_SYNC
 * calls on the server of a mount that has just been entered. Returns an O_PATH
 * descriptor and fills in @status, or returns -1.
 */
static int walk(const char *path, struct statx *status)
{
	g_auto(GStrv) names = g_strsplit(path, "/", -1);
	int fd = open("/", O_PATH | O_CLOEXEC);
	guint64 local_mount = G_MAXUINT64;

	for (char **name = names; fd >= 0 && *name; name++) {
		int folder = fd;

		if (!**name)
			continue;
		fd = openat(folder, *name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
		close(folder);
		if (fd < 0)
			break;
		if (statx(fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC,
			  STATX_TYPE | STATX_UID | STATX_MNT_ID, status) ||
		    (status->stx_mnt_id != local_mount &&
		     !is_local(status->stx_mnt_id))) {
			close(fd);
			return -1;
		}
		local_mount = status->stx_mnt_id;
	}
	return fd;
}

/* A hard link can lead to another user's file, so the owner is checked too. */
static int open_user_file(uid_t owner, const char *path)
{
	struct statx status = { 0 };
	int place = walk(path, &status);
	g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", place);
	int fd = -1;

	if (place < 0)
		return -1;
	if (S_ISREG(status.stx_mode) && status.stx_uid == owner)
		fd = open(link, READ_FLAGS);
	close(place);
	return fd;
}

/*
 * Returns the text of the file, or NULL. A symbolic link, a FIFO or a huge file
 * is not read.
 */
char *provcap_runtime_read(uid_t owner, const char *path)
{
	int fd = owner ? open_user_file(owner, path) :
			 open(path, READ_FLAGS | O_NOFOLLOW);
	struct stat status;
	char *text = NULL;

	if (fd < 0)
		return NULL;
	if (!fstat(fd, &status) && S_ISREG(status.st_mode) &&
	    status.st_size <= (owner ? USER_FILE_MAX : ROOT_FILE_MAX)) {
		text = g_malloc0(status.st_size + 1);
		if (read(fd, text, status.st_size) < 0)
			g_clear_pointer(&text, g_free);
	}
	close(fd);
	return text;
}

/* Parse the JSON file at the given path, or return NULL. */
json_t *provcap_runtime_load(uid_t owner, const char *path_format, ...)
{
	g_autofree char *path = NULL;
	g_autofree char *text = NULL;
	va_list arguments;

	va_start(arguments, path_format);
	path = g_strdup_vprintf(path_format, arguments);
	va_end(arguments);

	text = provcap_runtime_read(owner, path);
	if (!text)
		return NULL;
	/*
	 * jansson refuses a NUL in a key. An image can put one in a label, which
	 * must not make the rest of the file unreadable, so it becomes a space.
	 */
	for (char *nul = text; (nul = strstr(nul, "\\u0000")); nul++)
		nul[4] = '2';
	/*
	 * Integers are parsed as reals, since a bundle's resource limits can
	 * overflow json_int_t.
	 */
	return json_loads(text, JSON_DECODE_INT_AS_REAL, NULL);
}
