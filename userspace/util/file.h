/* SPDX-License-Identifier: GPL-2.0 */
/* Reads small files that a user names, such as policies and keys, and makes temporary ones. */
#ifndef PROVCAP_FILE_H
#define PROVCAP_FILE_H

#include "error.h"

/*
 * Returns the contents with a NUL appended, or NULL. The file may be an endless
 * pipe, so reading stops one byte past @most. The caller detects a file that is too
 * long by *@size being greater than @most.
 */
char *provcap_file_read(const char *path, size_t most, size_t *size,
			GError **error);
/* Returns the descriptor of a new file in TMPDIR that has no name, or -1. */
int provcap_file_temporary(GError **error);

#endif
