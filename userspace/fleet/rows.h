/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes and reads ClickHouse's format RowBinary. Values only ever travel in it, and never in
 * the text of a query, so a recorded name cannot be taken for SQL.
 */
#ifndef PROVCAP_FLEET_ROWS_H
#define PROVCAP_FLEET_ROWS_H

#include "util/bytes.h"

/* An unsigned number of @size bytes. */
static inline void provcap_row_number(GString *rows, u64 number, size_t size)
{
	number = GUINT64_TO_LE(number);
	g_string_append_len(rows, (const char *)&number, (gssize)size);
}

static inline void provcap_row_bytes(GString *rows, struct provcap_bytes bytes)
{
	size_t size = bytes.size;

	for (; size >= 0x80; size >>= 7)
		g_string_append_c(rows, (char)(size | 0x80));
	g_string_append_c(rows, (char)size);
	g_string_append_len(rows, (const char *)bytes.data, (gssize)bytes.size);
}

/* NULL is written as an empty string. */
static inline void provcap_row_text(GString *rows, const char *text)
{
	provcap_row_bytes(rows,
			  provcap_bytes_at(text ?: "", strlen(text ?: "")));
}

static inline u64 provcap_read_number(struct provcap_unpacker *in, size_t size)
{
	struct provcap_bytes bytes = provcap_unpack_bytes(in, size);
	u64 number = 0;

	memcpy(&number, bytes.data, bytes.size);
	return GUINT64_FROM_LE(number);
}

static inline struct provcap_bytes
provcap_read_bytes(struct provcap_unpacker *in)
{
	u64 size = 0, byte = 0x80;

	for (int shift = 0; shift < 64 && byte & 0x80; shift += 7) {
		byte = provcap_unpack_fixed(in, 1);
		size |= (byte & 0x7f) << shift;
	}
	return provcap_unpack_bytes(in, size);
}

/* Returns a new string. */
static inline char *provcap_read_text(struct provcap_unpacker *in)
{
	struct provcap_bytes bytes = provcap_read_bytes(in);

	return g_strndup((const char *)bytes.data, bytes.size);
}

static inline struct provcap_unpacker provcap_rows_of(const GString *answer)
{
	return provcap_unpacker(provcap_bytes_at(answer->str, answer->len));
}

#endif
