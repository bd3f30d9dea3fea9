// SPDX-License-Identifier: GPL-2.0
/* Reads a small file into memory, up to a limit, and opens temporary files. */
#include <stdio.h>
#include <unistd.h>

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

int provcap_file_temporary(GError **error)
{
	g_autofree char *name = NULL;
	int fd = g_file_open_tmp("provcap-XXXXXX", &name, error);

	if (fd >= 0)
		unlink(name);
	return fd;
}
