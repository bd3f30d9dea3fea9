// SPDX-License-Identifier: GPL-2.0
/* Resolves the symbolic links in paths, whether or not the files still exist. */
#include <stdlib.h>

#include "paths.h"

/* The kernel follows no more than this many links in one path. */
#define LINKS_MAX 40

const char *provcap_path_within(const char *path, const char *folder)
{
	size_t length = strcmp(folder, "/") != 0 ? strlen(folder) : 0;

	if (strncmp(path, folder, length) != 0 ||
	    (path[length] && path[length] != '/'))
		return NULL;
	return path + length;
}

/* realpath() will not do, because it fails if the file, or a link's target, is gone. */
char *provcap_path_resolve(const char *path)
{
	char *real = *path == '/' ? g_strdup("/") : realpath(".", NULL);
	g_autofree char *pending = g_strdup(path);
	const char *rest = pending;
	int links = 0;

	while (real && *(rest += strspn(rest, "/"))) {
		g_autofree char *name = g_strndup(rest, strcspn(rest, "/"));
		g_autofree char *next = g_canonicalize_filename(name, real);
		g_autofree char *target =
			links < LINKS_MAX ? g_file_read_link(next, NULL) : NULL;

		rest += strlen(name);
		if (target) {
			char *expanded = g_strconcat(target, rest, NULL);

			links++;
			g_free(pending);
			rest = pending = expanded;
			if (*target == '/')
				real[1] = '\0';
		} else {
			g_free(real);
			real = g_steal_pointer(&next);
		}
	}
	return real ?: g_canonicalize_filename(path, NULL);
}

char *provcap_path_resolve_usual(const char *path)
{
	static const char *const links[][2] = {
		{ "/bin", "/usr/bin" },	    { "/sbin", "/usr/sbin" },
		{ "/lib", "/usr/lib" },	    { "/lib32", "/usr/lib32" },
		{ "/lib64", "/usr/lib64" }, { "/libx32", "/usr/libx32" },
		{ "/var/run", "/run" },	    { "/var/lock", "/run/lock" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(links); i++) {
		const char *rest = provcap_path_within(path, links[i][0]);

		if (rest)
			return g_strconcat(links[i][1], rest, NULL);
	}
	return NULL;
}
