// SPDX-License-Identifier: GPL-2.0
/* Manages the files of indexes in a cache folder. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "index_file.h"
#include "journal/fingerprint.h"

#define SUFFIX ".provcap-index"
/* To index a smaller journal again takes about as long as starting the program. */
#define WORTH_KEEPING (128 << 10)
#define UNUSED_SECONDS (30L * 86400)
#define QUIET_TRIES 25
#define TRY_INTERVAL (G_USEC_PER_SEC / 100)

/*
 * Commands share an index through locks on two of its bytes. A command waits only for
 * INDEXING, and holds that for one index at a time and never while it prints its answer.
 * So commands cannot deadlock, and a pager that is left open holds up nobody.
 */
enum lock_byte {
	/* One command at a time holds this, from opening the file until it is clean. */
	INDEXING,
	/* Every command shares this. A file that another is reading is never changed. */
	READING,
};

/*
 * To check a whole index would take as long as to build it. Instead, a finished index is
 * marked as clean: the nanoseconds of its modification time are set to a number that
 * follows from its size. Any later write, such as one that a crash cuts short, undoes that.
 */
static long clean_mark_for(const struct stat *status)
{
	return (long)(1 + status->st_size % (NSEC_PER_SEC - 1));
}

static bool lock(int fd, enum lock_byte byte, short type, bool wait)
{
	struct flock range = { .l_type = type, .l_start = byte, .l_len = 1 };

	return !fcntl(fd, wait ? F_OFD_SETLKW : F_OFD_SETLK, &range);
}

/* The index is finished, so other commands may now open it. */
void provcap_index_file_mark_clean(struct provcap_index_file *file)
{
	struct stat status;

	if (file->fd < 0)
		return;
	if (!fdatasync(file->fd) && !fstat(file->fd, &status))
		futimens(file->fd,
			 (struct timespec[]){
				 { .tv_nsec = UTIME_NOW },
				 { time(NULL), clean_mark_for(&status) } });
	lock(file->fd, READING, F_RDLCK, false);
	lock(file->fd, INDEXING, F_UNLCK, false);
}

/* Empties the file or, if other commands are reading it, takes away its clean mark. */
void provcap_index_file_discard(struct provcap_index_file *file)
{
	if (file->fd < 0)
		return;
	if (!lock(file->fd, READING, F_WRLCK, false))
		futimens(file->fd,
			 (struct timespec[]){ { .tv_nsec = UTIME_NOW },
					      { time(NULL), 0 } });
	else if (ftruncate(file->fd, 0) != 0)
		unlink(file->path);
	lock(file->fd, READING, F_RDLCK, false);
}

/* Whether other commands are reading the file. None can start to until it is clean. */
bool provcap_index_file_is_shared(const struct provcap_index_file *file)
{
	return file->fd >= 0 && !lock(file->fd, READING, F_WRLCK, false);
}

static bool copy_contents(int from, int to)
{
	off_t offset = 0;
	ssize_t copied;

	do
		copied = copy_file_range(from, &offset, to, NULL, 1 << 30, 0);
	while (copied > 0);
	return !copied;
}

/*
 * Puts a new file at the index's path, which is a copy if @copy is set and is empty
 * otherwise. The commands that are reading the old file keep it until they end.
 */
bool provcap_index_file_replace(struct provcap_index_file *file, bool copy,
				GError **error)
{
	g_autofree char *path = g_strconcat(file->path, ".XXXXXX" SUFFIX, NULL);
	int fd = mkostemps(path, strlen(SUFFIX), O_CLOEXEC);

	if (fd >= 0 && lock(fd, INDEXING, F_WRLCK, false) &&
	    lock(fd, READING, F_RDLCK, false) &&
	    (!copy || copy_contents(file->fd, fd)) &&
	    !rename(path, file->path)) {
		close(file->fd);
		file->fd = fd;
		return true;
	}
	(void)provcap_fail(
		error,
		"cannot replace the index %s (%m): --index DIR puts it elsewhere",
		file->path);
	if (fd >= 0) {
		unlink(path);
		close(fd);
	}
	return false;
}

/* Leaves an empty file at the index's path, without disturbing other commands. */
bool provcap_index_file_start_anew(struct provcap_index_file *file,
				   GError **error)
{
	if (provcap_index_file_is_shared(file))
		return provcap_index_file_replace(file, false, error);
	provcap_index_file_discard(file);
	return true;
}

static void remove_unused(const char *cache)
{
	g_autoptr(GDir) folder = g_dir_open(cache, 0, NULL);
	const char *name;

	while (folder && (name = g_dir_read_name(folder))) {
		g_autofree char *path = g_build_filename(cache, name, NULL);
		struct stat status;

		if (g_str_has_suffix(name, SUFFIX) &&
		    lstat(path, &status) == 0 &&
		    time(NULL) - status.st_mtime > UNUSED_SECONDS)
			unlink(path);
	}
}

/* A command that finds the index up to date holds it only briefly, so try quietly first. */
static bool wait_for_indexing(int fd, const char *journal,
			      void (*say)(const char *message))
{
	g_autofree char *message =
		g_strconcat("waiting for another command to finish indexing ",
			    journal, NULL);

	for (int i = 0; i < QUIET_TRIES; i++) {
		if (lock(fd, INDEXING, F_WRLCK, false))
			return true;
		if (errno != EAGAIN)
			return false;
		g_usleep(TRY_INTERVAL);
	}
	say(message);
	return lock(fd, INDEXING, F_WRLCK, true);
}

/* Returns the file at @path with both locks taken, or -1 with errno set. */
static int open_locked(const char *path, struct stat *status,
		       const char *journal, void (*say)(const char *message))
{
	for (;;) {
		int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC,
			      0600);
		struct stat named;
		bool locked;

		if (fd < 0)
			return -1;
		locked = wait_for_indexing(fd, journal, say) &&
			 lock(fd, READING, F_RDLCK, true) && !fstat(fd, status);
		/* The command that was indexing may have replaced the file. */
		if (locked && !lstat(path, &named) &&
		    named.st_ino == status->st_ino)
			return fd;
		close(fd);
		if (!locked)
			return -1;
	}
}

static bool open_in(struct provcap_index_file *file, const char *journal,
		    const char *cache, void (*say)(const char *message),
		    GError **error)
{
	g_autofree char *real = realpath(journal, NULL);
	g_autofree char *hash = g_compute_checksum_for_string(
		G_CHECKSUM_SHA256, real ?: journal, -1);
	g_autofree char *name = g_strdup_printf("%s/%.32s" SUFFIX, cache, hash);
	g_autofree char *path = g_canonicalize_filename(name, NULL);
	struct provcap_index_file opened = { path, -1 };
	struct stat status;

	remove_unused(cache);
	g_mkdir_with_parents(cache, 0700);
	opened.fd = open_locked(path, &status, journal, say);
	if (opened.fd < 0) {
		(void)provcap_fail(error, "cannot keep an index in %s: %m",
				   cache);
	} else if (status.st_uid != geteuid() || status.st_nlink != 1) {
		(void)provcap_fail(error, "%s is not yours alone: remove it",
				   path);
	} else if (status.st_mtim.tv_nsec == clean_mark_for(&status) ||
		   provcap_index_file_start_anew(&opened, error)) {
		g_free(file->path);
		*file = (struct provcap_index_file){ g_steal_pointer(&path),
						     opened.fd };
		return true;
	}
	if (opened.fd >= 0)
		close(opened.fd);
	return false;
}

/*
 * Without @keep, the index is temporary. Without @cache, it goes into the user's cache if
 * that can be written and the journal is large enough, and is temporary otherwise.
 */
bool provcap_index_file_open(struct provcap_index_file *file,
			     const char *journal, const char *cache, bool keep,
			     void (*say)(const char *message), GError **error)
{
	g_autofree char *own = g_build_filename(g_get_user_cache_dir(),
						"provcap", "indexes", NULL);

	*file = (struct provcap_index_file){ g_strdup(""), -1 };
	if (!keep)
		return true;
	if (cache)
		return open_in(file, journal, cache, say, error);
	if (provcap_journal_fingerprint(journal, U64_MAX).total_size >=
	    WORTH_KEEPING)
		open_in(file, journal, own, say, NULL);
	return true;
}

void provcap_index_file_close(struct provcap_index_file *file)
{
	if (file->fd >= 0)
		close(file->fd);
	g_free(file->path);
}
