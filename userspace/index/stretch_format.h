/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The layout of a stretch's file, which only its writer and its reader know.
 *
 *   for each table:  blocks | directory | filter
 *   then:            carried nodes | footer
 *
 * A block is about BLOCK_SIZE bytes of entries, compressed. An entry is how much of its key is
 * that of the one before, the sizes of the rest and of the value, and then those bytes. The
 * directory has the extent and the first key of each block. Every part has a checksum.
 */
#ifndef PROVCAP_STRETCH_FORMAT_H
#define PROVCAP_STRETCH_FORMAT_H

#include "stretch.h"

_Static_assert(PROVCAP_TABLES <= 32,
	       "each has a bit in struct provcap_carried");

/* Raise the number with any change to this layout, or to what goes into the tables. */
#define STRETCH_MAGIC "provcap index 11 " PROVCAP_VERSION
#define BLOCK_SIZE (8 << 10)
/* This is for the tables in which the builder looks up single keys, in no order. */
#define SMALL_BLOCK_SIZE (2 << 10)

struct extent {
	u64 offset;
	u32 size;
	u32 unpacked_size;
	u64 checksum;
};

/*
 * A filter tells of most keys that a table lacks them. It is a split block Bloom filter: a key
 * sets one bit in each word of one bucket. With this many bits for each key, one in two
 * thousand passes wrongly. A reader loads only the pages that it needs.
 */
#define FILTER_BITS 20
#define BUCKET_WORDS 8
#define PAGE_BUCKETS 127

struct filter_page {
	u32 buckets[PAGE_BUCKETS][BUCKET_WORDS];
	u64 unused[3];
	u64 checksum;
};

struct table_parts {
	struct extent directory;
	u64 filter_offset;
	u64 filter_pages;
};

struct footer {
	struct provcap_stretch_summary summary;
	struct table_parts tables[PROVCAP_TABLES];
	struct extent carried;
	char magic[56];
	u64 checksum;
};

/* A part that is whole, but in another place or file, does not pass. */
static inline u64 checksum_of(const void *bytes, size_t size, u64 id,
			      u64 offset)
{
	return XXH3_64bits_withSeed(bytes, size, id ^ offset);
}

static inline u64 page_of(u64 hash, u64 pages)
{
	return (hash >> 40) * pages >> 24;
}

static inline u32 *bucket_of(struct filter_page *page, u64 hash)
{
	return page->buckets[(hash >> 24 & 0xffff) * PAGE_BUCKETS >> 16];
}

static inline u32 bit_of(u64 hash, int word)
{
	return 1U << (hash * 0x9e3779b97f4a7c15 >> (24 + 5 * word) & 31);
}

#endif
