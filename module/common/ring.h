/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the producing side of the ring, where records are reserved and
 * committed. <provcap/ring.h> has the layout.
 */
#ifndef PROVCAP_RING_H
#define PROVCAP_RING_H

#include <provcap/ioctl.h>
#include <provcap/record.h>
#include <provcap/ring.h>

#include "portable.h"

#define PROVCAP_HOLD_NOTHING U64_MAX

struct provcap_ring {
	struct provcap_ring_control *control;
	u64 *commits;
	u8 *data;
	u64 cells;
	/*
	 * The hold is the position up to which the recorder has read. Records
	 * from there on are not overwritten. It comes from user space and is
	 * not trusted, so it is only ever compared, and never used as an index.
	 */
	u64 hold;
};

struct provcap_reservation {
	void *data;
	u64 position;
	u64 seq;
	u32 cells;
};

/* The next position and sequence number, as they were at one instant. */
struct provcap_head {
	u64 position;
	u64 seq;
};

void provcap_ring_plan(struct provcap_layout *layout, u64 cells);
void provcap_ring_locate(struct provcap_ring *ring, void *memory,
			 const struct provcap_layout *layout);
void provcap_ring_start(struct provcap_ring *ring);

struct provcap_head provcap_ring_head(const struct provcap_ring *ring);
bool provcap_ring_reserve(struct provcap_ring *ring, u32 size,
			  struct provcap_reservation *reservation);
void provcap_ring_skip(struct provcap_ring *ring, u32 count);

/*
 * Read the head, for a producer that is about to move it. A plain read would fetch its cache
 * line shared, and the cmpxchg would have to fetch it again.
 */
static inline u64 provcap_ring_fetch_head(const struct provcap_ring *ring)
{
	prefetchw(&ring->control->head);
	return READ_ONCE(ring->control->head);
}

/* Make a reserved record, which is now filled in, visible to readers. */
static inline void
provcap_ring_commit(struct provcap_ring *ring,
		    const struct provcap_reservation *reservation)
{
	u64 position = reservation->position;

	/* Pairs with the acquire in provcap_ring_committed(). */
	smp_store_release(&ring->commits[position & (ring->cells - 1)],
			  position << 16 | reservation->cells);
}

/* Move the hold to @position, which lets all earlier records be overwritten. */
static inline void provcap_ring_hold(struct provcap_ring *ring, u64 position)
{
	/* Pairs with the acquire in reclaim(). */
	smp_store_release(&ring->hold, position);
}

/* Pairs with the cmpxchg in reclaim(). */
static inline u64 provcap_ring_tail(const struct provcap_ring *ring)
{
	return smp_load_acquire(&ring->control->tail);
}

/*
 * The size in cells of the record at @position, or zero if none is committed
 * there.
 */
static inline u32 provcap_ring_committed(const struct provcap_ring *ring,
					 u64 position)
{
	/* Pairs with the release in provcap_ring_commit(). */
	u64 word =
		smp_load_acquire(&ring->commits[position & (ring->cells - 1)]);

	if (PROVCAP_COMMIT_POSITION(word) != position)
		return 0;
	return PROVCAP_COMMIT_CELLS(word);
}

static inline void *provcap_ring_cell(const struct provcap_ring *ring,
				      u64 position)
{
	return ring->data + (position & (ring->cells - 1)) * PROVCAP_CELL_SIZE;
}

#endif
