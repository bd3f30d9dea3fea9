// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "secret.h"

#define SECRET_MAX 16384
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The word, without the mark, spaces and line ends that editors put round it. */
char *provcap_secret_read(const char *path, GError **error)
{
	g_autofree char *text = g_malloc0(SECRET_MAX + 2);
	FILE *file = fopen(path, "re");
	size_t size = file ? fread(text, 1, SECRET_MAX + 1, file) : 0;
	bool failed = !file || ferror(file);
	bool plain = strlen(text) == size;
	char *word = text;

	if (failed)
		(void)provcap_fail(error, "cannot read %s: %m", path);
	if (file)
		fclose(file);
	if (failed)
		return NULL;
	if (g_str_has_prefix(word, BYTE_ORDER_MARK))
		word += strlen(BYTE_ORDER_MARK);
	for (const char *at = g_strstrip(word); *at; at++)
		plain = plain && g_ascii_isgraph(*at);
	if (plain && *word && size <= SECRET_MAX)
		return g_strdup(word);
	(void)provcap_fail(
		error,
		"%s must hold one word of at most %d printable ASCII characters, and nothing else",
		path, SECRET_MAX);
	return NULL;
}
