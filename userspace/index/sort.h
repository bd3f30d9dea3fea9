/* SPDX-License-Identifier: GPL-2.0 */
/* Sorts the entries of a buffer by their keys. */
#ifndef PROVCAP_INDEX_SORT_H
#define PROVCAP_INDEX_SORT_H

#include "util/bytes.h"

struct provcap_buffered {
	u32 key_size;
	u32 value_size;
	u8 bytes[]; /* the key, and then the value */
};

static inline struct provcap_bytes
provcap_buffered_key(const struct provcap_buffered *entry)
{
	return provcap_bytes_at(entry->bytes, entry->key_size);
}

/*
 * Fill @order, from @start to @end, with those positions of @entries in the order of their keys.
 * Of entries with one key, the last comes first.
 */
void provcap_sort_entries(struct provcap_buffered *const *entries, u32 start,
			  u32 end, u32 *order);

#endif
