// SPDX-License-Identifier: GPL-2.0
/*
 * Reserves space for records in the ring, and commits them. A producer calls
 * provcap_ring_reserve(), fills in the record, and calls provcap_ring_commit().
 * In the module, provcap_event_submit() does this for every hook.
 *
 * There are many producers and no lock. One cmpxchg of the head gives a
 * producer both its cells and its sequence number, so records lie in the ring
 * in the order of their numbers.
 *
 * Cells are reused only once the tail has passed them, and the tail passes only
 * committed records. If a producer stalls between reserve and commit, the
 * others therefore drop their records once the ring is full, and never wait.
 * The module keeps preemption off between the two calls. Producers may nest, as
 * when an interrupt arrives between them.
 */
#include "ring.h"

/* The parts of the ring are aligned to this, whatever the size of a page. */
#define PART_ALIGN 4096
#define RECENT_SEQ_STEP (1 << 20)
#define RECLAIM_AHEAD_MAX 256

/* Compute the offsets and the total size of a ring of @cells cells. */
void provcap_ring_plan(struct provcap_layout *layout, u64 cells)
{
	layout->cells = cells;
	layout->control_offset = 0;
	layout->commit_offset = PART_ALIGN;
	layout->data_offset =
		layout->commit_offset + ALIGN(cells * sizeof(u64), PART_ALIGN);
	layout->map_size = layout->data_offset + cells * PROVCAP_CELL_SIZE +
			   PROVCAP_RECORD_MAX;
}

/* Point @ring at the parts of @memory, which is laid out as @layout says. */
void provcap_ring_locate(struct provcap_ring *ring, void *memory,
			 const struct provcap_layout *layout)
{
	ring->control = memory + layout->control_offset;
	ring->commits = memory + layout->commit_offset;
	ring->data = memory + layout->data_offset;
	ring->cells = layout->cells;
	ring->hold = PROVCAP_HOLD_NOTHING;
}

static u64 pack_head(u64 position, u64 seq)
{
	return seq << 32 | (u32)position;
}

/* Initialise a new ring, whose memory must be zeroed. Numbers start at 1. */
void provcap_ring_start(struct provcap_ring *ring)
{
	ring->control->head = pack_head(0, 1);
}

/* The number closest to @near whose lower half is @low. */
static u64 widen(u32 low, u64 near)
{
	return near + (s32)(low - (u32)near);
}

static struct provcap_head unpack_head(const struct provcap_ring *ring,
				       u64 word)
{
	return (struct provcap_head){
		.position = widen(PROVCAP_HEAD_POSITION(word),
				  READ_ONCE(ring->control->tail)),
		.seq = widen(PROVCAP_HEAD_SEQ(word),
			     READ_ONCE(ring->control->recent_seq)),
	};
}

struct provcap_head provcap_ring_head(const struct provcap_ring *ring)
{
	return unpack_head(ring, READ_ONCE(ring->control->head));
}

/*
 * Advance the head by @cells and by @count sequence numbers, unless it has changed from @word,
 * and set *@seq to the first of those. The less is done before the cmpxchg, the fewer fail.
 */
static __always_inline bool move_head(struct provcap_ring *ring, u64 word,
				      u32 cells, u32 count, u64 *seq)
{
	struct provcap_ring_control *control = ring->control;
	u64 recent = READ_ONCE(control->recent_seq);

	if (cmpxchg(&control->head, word,
		    pack_head(PROVCAP_HEAD_POSITION(word) + cells,
			      PROVCAP_HEAD_SEQ(word) + count)) != word)
		return false;
	*seq = widen(PROVCAP_HEAD_SEQ(word), recent);
	if ((s64)(*seq + count - recent) > RECENT_SEQ_STEP)
		WRITE_ONCE(control->recent_seq, *seq + count);
	return true;
}

/*
 * Free old records by advancing the tail from @tail. It tries to free @cells,
 * and a little more so that few producers need to do this, but stops at the
 * hold and at any uncommitted record. Returns whether the tail has moved, even
 * if another producer moved it.
 */
static __attribute__((__noinline__)) bool reclaim(struct provcap_ring *ring,
						  u64 tail, u32 cells)
{
	u64 ahead = ring->cells / 64;
	/* Pairs with the release in provcap_ring_hold(). */
	u64 hold = smp_load_acquire(&ring->hold);
	u64 next = tail;

	if (ahead > RECLAIM_AHEAD_MAX)
		ahead = RECLAIM_AHEAD_MAX;

	while (next < tail + cells + ahead) {
		u32 size = provcap_ring_committed(ring, next);

		if (!size || next + size > hold)
			break;
		next += size;
	}
	if (next == tail)
		return provcap_ring_tail(ring) != tail;

	/*
	 * Orders the new tail before any store to the freed cells. Pairs with
	 * the smp_rmb() in copy_record().
	 */
	(void)cmpxchg(&ring->control->tail, tail, next);
	return true;
}

/*
 * Reserve space for a record of @size bytes, and give it the next sequence
 * number. On failure nothing has changed, and the caller must count the loss
 * with provcap_ring_skip().
 *
 * Old records are reclaimed early, to keep a quarter of the ring free as far as
 * the hold allows. Otherwise a recorder would attach to a ring that is full of
 * history, and new records would be dropped from the start.
 */
bool provcap_ring_reserve(struct provcap_ring *ring, u32 size,
			  struct provcap_reservation *reservation)
{
	u32 cells = DIV_ROUND_UP(size, PROVCAP_CELL_SIZE);
	struct provcap_head head;

	if (size > PROVCAP_RECORD_MAX || cells > ring->cells)
		return false;

	for (;;) {
		u64 word = provcap_ring_fetch_head(ring);
		u64 tail = provcap_ring_tail(ring);
		s64 used;

		head.position = widen(PROVCAP_HEAD_POSITION(word), tail);
		used = (s64)(head.position + cells - tail);
		if (used > (s64)(ring->cells / 4 * 3)) {
			bool moved = reclaim(ring, tail, cells);

			if (used > (s64)ring->cells) {
				if (!moved)
					return false;
				continue;
			}
		}
		if (move_head(ring, word, cells, 1, &head.seq))
			break;
	}
	/* CPUs share this line too, so fetch it while the record is being written. */
	prefetchw(&ring->commits[head.position & (ring->cells - 1)]);

	reservation->data = provcap_ring_cell(ring, head.position);
	reservation->position = head.position;
	reservation->seq = head.seq;
	reservation->cells = cells;
	return true;
}

/* Use up the sequence numbers of @count records that are lost. */
void provcap_ring_skip(struct provcap_ring *ring, u32 count)
{
	u64 seq;

	while (!move_head(ring, provcap_ring_fetch_head(ring), 0, count, &seq))
		;
}
