/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An overview is a Bloom filter of the keys of consecutive stretches. It exists only in the
 * memory of the command that has written them. Without it, the builder would ask each stretch's
 * own filter about each new key, and indexing would take quadratic time.
 */
#ifndef PROVCAP_INDEX_OVERVIEW_H
#define PROVCAP_INDEX_OVERVIEW_H

#include <glib.h>

#include "common/portable.h"

struct provcap_overview {
	guint first; /* the position of its first stretch, and that after its last */
	guint end;
	u64 room; /* for so many more keys */
	u64 mask;
	u64 *words;
};

/* Each key sets five bits of one word. */
static inline u64 provcap_overview_bits(u64 hash)
{
	return 1ULL << (hash >> 58) | 1ULL << (hash >> 52 & 63) |
	       1ULL << (hash >> 46 & 63) | 1ULL << (hash >> 40 & 63) |
	       1ULL << (hash >> 34 & 63);
}

static inline bool
provcap_overview_may_have(const struct provcap_overview *overview, u64 hash)
{
	return !(~overview->words[hash & overview->mask] &
		 provcap_overview_bits(hash));
}

/* Returns a new, empty array of overviews. */
GArray *provcap_overviews_new(void);
/* The stretch at @position, which is the highest, has the keys with these @hashes. */
void provcap_overviews_add(GArray *overviews, guint position,
			   const GArray *hashes);

#endif
