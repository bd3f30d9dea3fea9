// SPDX-License-Identifier: GPL-2.0
/* What the fuzzers share. */
#include "fuzz.h"

#include <glib/gstdio.h>
#include <sodium.h>

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	return sodium_init();
}

FILE *nowhere(void)
{
	static FILE *file;

	if (!file)
		file = fopen("/dev/null", "w");
	return file;
}

const char *empty_folder(void)
{
	static char *folder;
	g_autoptr(GDir) entries = NULL;
	const char *name;

	if (!folder)
		folder = g_dir_make_tmp(NULL, NULL);
	entries = g_dir_open(folder, 0, NULL);
	while ((name = g_dir_read_name(entries))) {
		g_autofree char *path = g_build_filename(folder, name, NULL);

		g_unlink(path);
	}
	return folder;
}

struct provcap_record *next_record(const uint8_t *bytes, size_t size,
				   size_t *offset)
{
	g_autofree struct provcap_record *rest =
		g_memdup2(bytes + *offset, size - *offset);

	if (!rest || !provcap_record_valid(rest, size - *offset))
		return NULL;
	*offset += rest->size;
	return g_memdup2(rest, rest->size);
}
