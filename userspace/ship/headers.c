// SPDX-License-Identifier: GPL-2.0
/* Checks that each line of a file is one header, so that none can smuggle in another. */
#include <string.h>

#include "headers.h"
#include "util/file.h"

#define FILE_MAX 16384
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define HEADER \
	"^[-!#$%&'*+.^_`|~0-9A-Za-z]+:[ \\t]*[^\\x00-\\x20\\x7f][^\\x00-\\x08\\x0a-\\x1f\\x7f]*$"

/* An error never quotes the line, which may hold a secret. */
char **provcap_headers_read(const char *path, GError **error)
{
	g_autoptr(GStrvBuilder) headers = g_strv_builder_new();
	size_t size;
	g_autofree char *text = provcap_file_read(path, FILE_MAX, &size, error);
	g_auto(GStrv) lines = NULL;

	if (!text)
		return NULL;
	if (size > FILE_MAX || strlen(text) != size) {
		(void)provcap_fail(error,
				   "%s must be plain text of at most %d bytes",
				   path, FILE_MAX);
		return NULL;
	}
	lines = g_strsplit(text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ?
					   strlen(BYTE_ORDER_MARK) :
					   0),
			   "\n", -1);
	for (int i = 0; lines[i]; i++) {
		if (!*g_strstrip(lines[i]) || *lines[i] == '#')
			continue;
		if (!g_regex_match_simple(HEADER, lines[i], G_REGEX_RAW, 0)) {
			(void)provcap_fail(
				error,
				"%s:%d: a header is written as \"Name: value\"",
				path, i + 1);
			return NULL;
		}
		g_strv_builder_add(headers, lines[i]);
	}
	return g_strv_builder_end(headers);
}
