// SPDX-License-Identifier: GPL-2.0
/* Reads a key, a token or a login from a file, and checks that the file holds nothing else. */
#include <string.h>

#include "file.h"
#include "secret.h"

#define SECRET_MAX 16384
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Returns the text without what editors put around it. That is empty if the file is no text. */
static char *read_stripped(const char *path, GError **error)
{
	size_t size;
	g_autofree char *text =
		provcap_file_read(path, SECRET_MAX, &size, error);
	char *start = text;

	if (!text)
		return NULL;
	if (strlen(text) != size || size > SECRET_MAX)
		return g_strdup("");
	if (g_str_has_prefix(start, BYTE_ORDER_MARK))
		start += strlen(BYTE_ORDER_MARK);
	return g_strdup(g_strstrip(start));
}

char *provcap_secret_read(const char *path, GError **error)
{
	g_autofree char *word = read_stripped(path, error);
	bool plain = word && *word;

	for (const char *at = word; plain && *at; at++)
		plain = g_ascii_isgraph(*at);
	if (plain || !word)
		return g_steal_pointer(&word);
	(void)provcap_fail(
		error,
		"%s must hold one word of at most %d printable ASCII characters, and nothing else",
		path, SECRET_MAX);
	return NULL;
}

char *provcap_login_read(const char *path, GError **error)
{
	g_autofree char *line = read_stripped(path, error);

	if (!line || (strchr(line, ':') && !strpbrk(line, "\r\n")))
		return g_steal_pointer(&line);
	(void)provcap_fail(
		error, "%s must hold one line of the form USER:PASSWORD", path);
	return NULL;
}
