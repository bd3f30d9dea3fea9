// SPDX-License-Identifier: GPL-2.0
/* Adds to a hash index, which probes linearly and is never more than half full. */
#include "hash_index.h"

#define FIRST_SLOTS 64

static void place(struct provcap_hash_index *index,
		  struct provcap_hash_slot slot)
{
	u32 at = slot.hash;

	while (index->slots[at & index->mask].position)
		at++;
	index->slots[at & index->mask] = slot;
}

static void grow(struct provcap_hash_index *index)
{
	g_autofree struct provcap_hash_slot *old = index->slots;
	size_t old_count = old ? (size_t)index->mask + 1 : 0;
	size_t count = MAX(4 * old_count, FIRST_SLOTS);

	index->slots = g_new0(struct provcap_hash_slot, count);
	index->mask = count - 1;
	for (size_t i = 0; i < old_count; i++) {
		if (old[i].position)
			place(index, old[i]);
	}
}

void provcap_hash_index_add(struct provcap_hash_index *index, u32 hash,
			    u32 position)
{
	if (++index->count > index->mask / 2)
		grow(index);
	place(index, (struct provcap_hash_slot){ hash, position });
}

void provcap_hash_index_clear(struct provcap_hash_index *index)
{
	g_free(index->slots);
	*index = (struct provcap_hash_index){ 0 };
}
