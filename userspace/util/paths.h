/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Resolves the symbolic links in a path that a user has typed. The module sees
 * only real paths, so a path that goes through a link equals none of them.
 */
#ifndef PROVCAP_PATHS_H
#define PROVCAP_PATHS_H

#include <glib.h>
#include <stdbool.h>

/* Returns what follows @folder in @path, or NULL if @path is not at or under it. */
const char *provcap_path_within(const char *path, const char *folder);
/*
 * Returns the absolute path that @path leads to on this machine. The part of it
 * that does not exist is kept as it is.
 */
char *provcap_path_resolve(const char *path);
/*
 * Returns what the absolute @path leads to if it begins with a link that most
 * distributions have, such as /bin or /var/run, and NULL otherwise.
 */
char *provcap_path_resolve_usual(const char *path);

static inline bool provcap_is_glob(const char *text)
{
	return strpbrk(text, "*?[");
}

#endif
