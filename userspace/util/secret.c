// SPDX-License-Identifier: GPL-2.0
/* Reads a key or a token from a file, and checks that it is a single word. */
#include <string.h>

#include "file.h"
#include "secret.h"

#define SECRET_MAX 16384
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

char *provcap_secret_read(const char *path, GError **error)
{
	size_t size;
	g_autofree char *text =
		provcap_file_read(path, SECRET_MAX, &size, error);
	char *word = text;
	bool plain;

	if (!text)
		return NULL;
	plain = strlen(text) == size;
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
