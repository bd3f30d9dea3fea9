// SPDX-License-Identifier: GPL-2.0
/* Manages the files of indexes in a cache folder. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "index_file.h"
#include "journal/fingerprint.h"

#define SUFFIX ".provcap-index"
/* To index a smaller journal again takes about as long as starting the program. */
#define WORTH_KEEPING (128 << 10)
#define UNUSED_SECONDS (30L * 86400)

/*
 * To check a whole index would take as long as to build it. Instead, a finished index is
 * marked as clean: the nanoseconds of its modification time are set to a number that
 * follows from its size. Any later write, such as one that a crash cuts short, undoes that.
 */
static long clean_mark_for(const struct stat *status)
{
	return (long)(1 + status->st_size % (NSEC_PER_SEC - 1));
}

/* The index is finished. The lock becomes a shared one, so that others can read it too. */
void provcap_index_file_mark_clean(struct provcap_index_file *file)
{
	struct stat status;

	if (file->fd < 0 || fdatasync(file->fd) != 0 ||
	    fstat(file->fd, &status) != 0)
		return;
	futimens(file->fd, (struct timespec[]){
				   { .tv_nsec = UTIME_NOW },
				   { time(NULL), clean_mark_for(&status) } });
	flock(file->fd, LOCK_SH);
}

void provcap_index_file_discard(struct provcap_index_file *file)
{
	if (file->fd >= 0 && ftruncate(file->fd, 0) != 0)
		unlink(file->path);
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

static bool open_in(struct provcap_index_file *file, const char *journal,
		    const char *cache, GError **error)
{
	g_autofree char *real = realpath(journal, NULL);
	g_autofree char *hash = g_compute_checksum_for_string(
		G_CHECKSUM_SHA256, real ?: journal, -1);
	g_autofree char *name = g_strdup_printf("%s/%.32s" SUFFIX, cache, hash);
	g_autofree char *path = g_canonicalize_filename(name, NULL);
	struct stat status;
	int fd;

	remove_unused(cache);
	g_mkdir_with_parents(cache, 0700);
	fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	if (fd < 0 || flock(fd, LOCK_EX) != 0 || fstat(fd, &status) != 0) {
		(void)provcap_fail(error, "cannot keep an index in %s: %m",
				   cache);
	} else if (status.st_uid != geteuid() || status.st_nlink != 1) {
		(void)provcap_fail(error, "%s is not yours alone: remove it",
				   path);
	} else {
		g_free(file->path);
		*file = (struct provcap_index_file){ g_steal_pointer(&path),
						     fd };
		if (status.st_mtim.tv_nsec != clean_mark_for(&status))
			provcap_index_file_discard(file);
		return true;
	}
	if (fd >= 0)
		close(fd);
	return false;
}

/*
 * Without @keep, the index is temporary. Without @cache, it goes into the user's cache if
 * that can be written and the journal is large enough, and is temporary otherwise.
 */
bool provcap_index_file_open(struct provcap_index_file *file,
			     const char *journal, const char *cache, bool keep,
			     GError **error)
{
	g_autofree char *own = g_build_filename(g_get_user_cache_dir(),
						"provcap", "indexes", NULL);

	*file = (struct provcap_index_file){ g_strdup(""), -1 };
	if (!keep)
		return true;
	if (cache)
		return open_in(file, journal, cache, error);
	if (provcap_journal_fingerprint(journal, U64_MAX).total_size >=
	    WORTH_KEEPING)
		open_in(file, journal, own, NULL);
	return true;
}

void provcap_index_file_close(struct provcap_index_file *file)
{
	if (file->fd >= 0)
		close(file->fd);
	g_free(file->path);
}
