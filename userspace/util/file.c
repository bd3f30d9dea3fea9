// SPDX-License-Identifier: GPL-2.0
/* Reads a small file into memory, up to a limit. */
#include <stdio.h>

#include "file.h"

char *provcap_file_read(const char *path, size_t most, size_t *size,
			GError **error)
{
	char *bytes = g_malloc0(most + 2);
	FILE *file = fopen(path, "re");

	*size = file ? fread(bytes, 1, most + 1, file) : 0;
	if (!file || ferror(file)) {
		(void)provcap_fail(error, "cannot read %s: %m", path);
		g_clear_pointer(&bytes, g_free);
	}
	if (file)
		fclose(file);
	return bytes;
}
