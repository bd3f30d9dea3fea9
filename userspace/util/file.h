/* SPDX-License-Identifier: GPL-2.0 */
/* Small files that a user names. */
#ifndef PROVCAP_FILE_H
#define PROVCAP_FILE_H

#include "error.h"

/*
 * The bytes and a NUL, or NULL. It may be an endless pipe, so reading stops one byte
 * past @most, which the caller sees from *@size.
 */
char *provcap_file_read(const char *path, size_t most, size_t *size,
			GError **error);

#endif
