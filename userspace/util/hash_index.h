/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the elements of an array by their hashes. It starts as zero, and elements are never
 * removed. Indexing looks up several nodes and strings for each record, and a GHashTable, with
 * its calls through pointers and its three arrays, would take most of that time.
 */
#ifndef PROVCAP_HASH_INDEX_H
#define PROVCAP_HASH_INDEX_H

#include <glib.h>

#include "common/portable.h"

struct provcap_hash_slot {
	u32 hash;
	u32 position; /* in the array, from 1; zero if the slot is empty */
};

struct provcap_hash_index {
	struct provcap_hash_slot *slots;
	u32 mask;
	u32 count;
};

void provcap_hash_index_add(struct provcap_hash_index *index, u32 hash,
			    u32 position);
void provcap_hash_index_clear(struct provcap_hash_index *index);

static inline struct provcap_hash_slot *
provcap_hash_probe(const struct provcap_hash_index *index, u32 hash, size_t at)
{
	for (; index->slots && index->slots[at & index->mask].position; at++) {
		if (index->slots[at & index->mask].hash == hash)
			return &index->slots[at & index->mask];
	}
	return NULL;
}

/* Go through the slots of the elements that have @hash. The caller compares their keys. */
/* NOLINTBEGIN(bugprone-macro-parentheses): @slot is a name that is declared. */
#define provcap_for_each_slot(slot, index, hash)                   \
	for (struct provcap_hash_slot *slot =                      \
		     provcap_hash_probe(index, hash, (u32)(hash)); \
	     slot; slot = provcap_hash_probe(index, hash,          \
					     slot - (index)->slots + 1))
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
