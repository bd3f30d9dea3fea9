/* SPDX-License-Identifier: GPL-2.0 */
/* An allocator for many small objects that are all freed together. It starts as zero. */
#ifndef PROVCAP_ARENA_H
#define PROVCAP_ARENA_H

#include <glib.h>

#include "common/portable.h"

/* Each chunk is as large as all before it together, within these bounds. */
#define PROVCAP_CHUNK_MIN ((size_t)512)
#define PROVCAP_CHUNK_MAX ((size_t)120 << 10)

struct provcap_arena {
	GSList *chunks;
	char *free; /* the unused end of the latest chunk */
	size_t room;
	size_t size; /* of all chunks */
};

/* The memory is not cleared, and is aligned for a u64. */
static inline void *provcap_arena_take(struct provcap_arena *arena, size_t size)
{
	size = ALIGN(size, sizeof(u64));
	if (size > arena->room || !arena->free) {
		arena->room = MAX(size, CLAMP(arena->size, PROVCAP_CHUNK_MIN,
					      PROVCAP_CHUNK_MAX));
		arena->free = g_malloc(arena->room);
		arena->chunks = g_slist_prepend(arena->chunks, arena->free);
		arena->size += arena->room;
	}
	arena->room -= size;
	arena->free += size;
	return arena->free - size;
}

static inline void provcap_arena_clear(struct provcap_arena *arena)
{
	g_slist_free_full(arena->chunks, g_free);
	*arena = (struct provcap_arena){ 0 };
}

#endif
