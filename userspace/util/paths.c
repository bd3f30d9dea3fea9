// SPDX-License-Identifier: GPL-2.0
/* Resolves the symbolic links in paths, whether or not the files still exist. */
#include <stdlib.h>

#include "paths.h"

const char *provcap_path_within(const char *path, const char *folder)
{
	size_t length = strcmp(folder, "/") != 0 ? strlen(folder) : 0;

	if (strncmp(path, folder, length) != 0 ||
	    (path[length] && path[length] != '/'))
		return NULL;
	return path + length;
}

char *provcap_path_resolve(const char *path)
{
	g_autofree char *here = g_get_current_dir();
	g_autofree char *whole =
		g_build_filename(*path == '/' ? "/" : here, path, NULL);

	/* Try ever shorter leading parts, until one exists. */
	for (const char *rest = strchr(whole, '\0'); rest > whole;
	     rest = memrchr(whole, '/', rest - whole)) {
		g_autofree char *start = g_strndup(whole, rest - whole);
		g_autofree char *real = realpath(start, NULL);

		if (real)
			return g_canonicalize_filename(rest + strspn(rest, "/"),
						       real);
	}
	return g_canonicalize_filename(whole, NULL);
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
