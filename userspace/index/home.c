// SPDX-License-Identifier: GPL-2.0
/* Manages the folders of indexes in a cache. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "home.h"
#include "util/file.h"

/* Release 1 kept each index in a single file with this suffix. */
#define HOME_SUFFIX ".provcap-index"
#define STRETCH_SUFFIX ".stretch"
#define LOCK_NAME "lock"
#define NEW_NAME "new"
/* To index a smaller journal again takes about as long as starting the program. */
#define WORTH_KEEPING (128 << 10)
#define UNUSED_SECONDS (30L * 86400)

static char *home_in(const char *cache, const char *journal)
{
	g_autofree char *real = realpath(journal, NULL);
	g_autofree char *hash = g_compute_checksum_for_string(
		G_CHECKSUM_SHA256, real ?: journal, -1);

	return g_strdup_printf("%s/%.32s" HOME_SUFFIX, cache, hash);
}

static int compare_paths(const void *first, const void *second)
{
	return strcmp(*(char *const *)first, *(char *const *)second);
}

static GPtrArray *list(const char *folder, const char *suffix)
{
	g_autoptr(GDir) directory = folder ? g_dir_open(folder, 0, NULL) : NULL;
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	const char *name;

	while (directory && (name = g_dir_read_name(directory))) {
		if (g_str_has_suffix(name, suffix))
			g_ptr_array_add(paths,
					g_build_filename(folder, name, NULL));
	}
	g_ptr_array_sort(paths, compare_paths);
	return paths;
}

GPtrArray *provcap_home_list(const struct provcap_home *home)
{
	return list(home->path, STRETCH_SUFFIX);
}

static void remove_unused(const char *cache)
{
	g_autoptr(GPtrArray) homes = list(cache, HOME_SUFFIX);

	for (guint i = 0; i < homes->len; i++) {
		g_autoptr(GPtrArray) files = NULL;
		struct stat status;

		if (lstat(homes->pdata[i], &status) != 0 ||
		    status.st_uid != geteuid() ||
		    time(NULL) - status.st_mtime <= UNUSED_SECONDS)
			continue;
		files = list(S_ISDIR(status.st_mode) ? homes->pdata[i] : NULL,
			     "");
		for (guint j = 0; j < files->len; j++)
			unlink(files->pdata[j]);
		remove(homes->pdata[i]);
	}
}

/* The index of a service that has stopped would fall further and further behind. */
static bool use_service(struct provcap_home *home, const char *journal)
{
	g_autofree char *path = home_in(PROVCAP_SERVICE_INDEXES, journal);
	g_autofree char *name = g_build_filename(path, LOCK_NAME, NULL);
	int fd = open(name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct flock lock = { .l_type = F_RDLCK };

	if (fd < 0)
		return false;
	if (!fcntl(fd, F_OFD_GETLK, &lock) && lock.l_type != F_UNLCK)
		home->path = g_steal_pointer(&path);
	close(fd);
	return home->path;
}

static bool make_own(const char *path, const char *cache, bool for_group,
		     GError **error)
{
	struct stat status;

	remove_unused(cache);
	g_mkdir_with_parents(cache, 0700);
	if (!lstat(path, &status) && S_ISREG(status.st_mode))
		unlink(path);
	if ((mkdir(path, for_group ? 0750 : 0700) && errno != EEXIST) ||
	    lstat(path, &status))
		return provcap_fail(error, "cannot keep an index in %s: %m",
				    cache);
	if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
	    status.st_mode & (S_IWGRP | S_IWOTH))
		return provcap_fail(error, "%s is not yours alone: remove it",
				    path);
	utimensat(AT_FDCWD, path, NULL, 0);
	return true;
}

static bool open_in(struct provcap_home *home, const char *journal,
		    const char *cache, bool keeps, GError **error)
{
	g_autofree char *path = home_in(cache, journal);
	g_autofree char *name = g_build_filename(path, LOCK_NAME, NULL);

	if (!make_own(path, cache, keeps, error))
		return false;
	home->lock =
		open(name, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0640);
	if (home->lock < 0)
		return provcap_fail(error, "cannot keep an index in %s: %m",
				    cache);
	home->path = g_steal_pointer(&path);
	if (!fcntl(home->lock, F_OFD_SETLK,
		   &(struct flock){ .l_type = F_WRLCK }))
		return true;
	provcap_home_unlock(home);
	return !keeps ||
	       provcap_fail(error,
			    "another command is keeping the index of %s in %s",
			    journal, cache);
}

static bool is_worth_keeping(const char *journal)
{
	g_autoptr(GArray) numbers = provcap_segment_list(journal, NULL);

	return provcap_journal_fingerprint(journal, numbers, 0, U64_MAX).size >=
	       WORTH_KEEPING;
}

/* A reader that names no cache makes do with a temporary index if the usual cannot be written. */
bool provcap_home_open(struct provcap_home *home, const char *journal,
		       const struct provcap_home_choice *choice, GError **error)
{
	g_autofree char *own = g_build_filename(g_get_user_cache_dir(),
						"provcap", "indexes", NULL);

	*home = (struct provcap_home){ NULL, -1 };
	if (choice->temporary)
		return true;
	if (choice->cache || choice->keeps)
		return open_in(home, journal, choice->cache ?: own,
			       choice->keeps, error);
	if (!use_service(home, journal) && is_worth_keeping(journal))
		open_in(home, journal, own, false, NULL);
	return true;
}

void provcap_home_unlock(struct provcap_home *home)
{
	if (home->lock >= 0)
		close(home->lock);
	home->lock = -1;
}

void provcap_home_close(struct provcap_home *home)
{
	provcap_home_unlock(home);
	g_clear_pointer(&home->path, g_free);
}

/* Only one file is written at a time, so each has the same name until it is whole. */
bool provcap_home_new_file(const struct provcap_home *home,
			   const struct provcap_stretch_summary *summary,
			   struct provcap_new_file *file, GError **error)
{
	g_autofree char *name = NULL;

	*file = (struct provcap_new_file){ -1, NULL, NULL };
	if (home->lock < 0) {
		file->fd = provcap_file_temporary(error);
		return file->fd >= 0;
	}
	name = g_build_filename(home->path, NEW_NAME, NULL);
	unlink(name);
	file->fd = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0640);
	if (file->fd < 0)
		return provcap_fail(error, "cannot write %s: %m", name);
	file->temporary = g_steal_pointer(&name);
	file->path = g_strdup_printf("%s/%010llu-%015llu" STRETCH_SUFFIX,
				     home->path, summary->end.segment,
				     summary->first_moment);
	return true;
}
