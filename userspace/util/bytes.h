/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Packs numbers and strings into bytes, and unpacks them.
 *
 * Each packing function writes at @at, where the caller has made room, and returns the end of
 * what it wrote. Packed bytes may come from a damaged file, so an unpacker never reads past
 * their end. It gives zeros from then on, and remembers that it has failed.
 */
#ifndef PROVCAP_BYTES_H
#define PROVCAP_BYTES_H

#include <glib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "common/portable.h"

/* The room that any packed number needs. */
#define PROVCAP_PACKED_MAX ((size_t)9)

/* Bytes that belong to someone else. */
struct provcap_bytes {
	const u8 *data;
	size_t size;
};

#define provcap_bytes_at(start, size) \
	((struct provcap_bytes){ (const u8 *)(start), (size) })
#define provcap_bytes_of(object) provcap_bytes_at(&(object), sizeof(object))
#define provcap_bytes_between(start, end) \
	provcap_bytes_at(start, (size_t)((end) - (start)))
#define PROVCAP_NO_BYTES provcap_bytes_at("", 0)

static inline u64 provcap_bytes_hash(struct provcap_bytes bytes)
{
	return XXH3_64bits(bytes.data, bytes.size);
}

static inline bool provcap_bytes_start_with(struct provcap_bytes bytes,
					    struct provcap_bytes start)
{
	return bytes.size >= start.size &&
	       !memcmp(bytes.data, start.data, start.size);
}

static inline bool provcap_bytes_equal(struct provcap_bytes a,
				       struct provcap_bytes b)
{
	return a.size == b.size && !memcmp(a.data, b.data, a.size);
}

static inline int provcap_bytes_compare(struct provcap_bytes a,
					struct provcap_bytes b)
{
	return memcmp(a.data, b.data, MIN(a.size, b.size)) ?:
		       (a.size > b.size) - (a.size < b.size);
}

/* The low @size bytes of @number, the most significant first, so that numbers sort in order. */
static inline u8 *provcap_pack_fixed(u8 *at, u64 number, size_t size)
{
	u64 big = GUINT64_TO_BE(number);

	return mempcpy(at, (u8 *)(&big + 1) - size, size);
}

/* A number below this is one byte. Any other has a byte for its size first, and sorts in order. */
#define PROVCAP_PACKED_SMALL 248

static inline u8 *provcap_pack(u8 *at, u64 number)
{
	size_t size;

	if (number < PROVCAP_PACKED_SMALL) {
		*at = number;
		return at + 1;
	}
	size = (71 - __builtin_clzll(number)) / 8;
	*at = PROVCAP_PACKED_SMALL + size - 1;
	number = GUINT64_TO_BE(number << (64 - 8 * size));
	memcpy(at + 1, &number, sizeof(number));
	return at + 1 + size;
}

/* A difference, which is short if it is near zero on either side. */
static inline u8 *provcap_pack_signed(u8 *at, u64 difference)
{
	return provcap_pack(at, difference << 1 ^ -(difference >> 63));
}

static inline size_t provcap_packed_text_room(const char *text)
{
	return text ? strlen(text) + 2 : 1;
}

/* @text may be NULL. It keeps its NUL, so that it can be used where it is. */
static inline u8 *provcap_pack_text(u8 *at, const char *text)
{
	*at++ = !!text;
	return text ? (u8 *)stpcpy((char *)at, text) + 1 : at;
}

struct provcap_unpacker {
	const u8 *at;
	const u8 *end;
	bool failed;
};

static inline struct provcap_unpacker
provcap_unpacker(struct provcap_bytes bytes)
{
	return (struct provcap_unpacker){ bytes.data, bytes.data + bytes.size,
					  false };
}

static inline struct provcap_bytes
provcap_unpack_bytes(struct provcap_unpacker *in, size_t size)
{
	if (size > (size_t)(in->end - in->at)) {
		in->failed = true;
		in->at = in->end;
		return PROVCAP_NO_BYTES;
	}
	in->at += size;
	return provcap_bytes_at(in->at - size, size);
}

static inline u64 provcap_unpack_fixed(struct provcap_unpacker *in, size_t size)
{
	struct provcap_bytes bytes = provcap_unpack_bytes(in, size);
	u64 number = 0;

	for (size_t i = 0; i < bytes.size; i++)
		number = number << 8 | bytes.data[i];
	return number;
}

static inline u64 provcap_unpack(struct provcap_unpacker *in)
{
	u64 first = provcap_unpack_fixed(in, 1);

	return first < PROVCAP_PACKED_SMALL ?
		       first :
		       provcap_unpack_fixed(in,
					    first - PROVCAP_PACKED_SMALL + 1);
}

static inline u64 provcap_unpack_signed(struct provcap_unpacker *in)
{
	u64 zigzag = provcap_unpack(in);

	return zigzag >> 1 ^ -(zigzag & 1);
}

/* A string that ends with a NUL, or "" if there is none. */
static inline const char *provcap_unpack_string(struct provcap_unpacker *in)
{
	size_t size = strnlen((const char *)in->at, in->end - in->at);

	return (const char *)provcap_unpack_bytes(in, size + 1).data;
}

static inline const char *provcap_unpack_text(struct provcap_unpacker *in)
{
	return provcap_unpack_fixed(in, 1) ? provcap_unpack_string(in) : NULL;
}

#endif
