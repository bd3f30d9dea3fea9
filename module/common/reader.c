// SPDX-License-Identifier: GPL-2.0
/*
 * Copies records out of the ring, and makes a sensor.lost record wherever
 * sequence numbers are missing. <provcap/ring.h> specifies the protocol.
 */
#include "reader.h"
#include "record.h"

/* Read from record @seq on or, if @seq is zero, from the oldest that is kept. */
void provcap_reader_start(struct provcap_reader *reader,
			  const struct provcap_ring *ring, u64 seq)
{
	*reader = (struct provcap_reader){ .ring = ring, .seq = seq };
}

/*
 * Copy the next record that is still in the ring to @record. Returns its size
 * in cells, or zero if no record has been committed yet. If producers overwrote
 * it during the copy, start again from the tail.
 */
static u32 copy_record(struct provcap_reader *reader, void *record)
{
	const struct provcap_ring *ring = reader->ring;

	for (;;) {
		u32 cells = provcap_ring_committed(ring, reader->position);
		u64 tail;

		memcpy(record, provcap_ring_cell(ring, reader->position),
		       (size_t)cells * PROVCAP_CELL_SIZE);

		/* Pairs with the cmpxchg in reclaim(). */
		smp_rmb();
		tail = provcap_ring_tail(ring);
		if (tail <= reader->position)
			return cells;

		reader->position = tail;
		reader->overtaken = true;
	}
}

static void report_loss(struct provcap_reader *reader,
			struct provcap_record *record, u64 until, u64 time)
{
	provcap_record_make_loss(record, reader->seq, until - reader->seq, time,
				 reader->overtaken ? "overwritten" : "dropped");
	reader->seq = until;
}

/*
 * Fill @record, which has room for PROVCAP_RECORD_MAX bytes, with the next
 * record, or with a sensor.lost that stands for those missing before it. Returns
 * false if there is nothing yet.
 */
bool provcap_reader_next(struct provcap_reader *reader,
			 struct provcap_record *record)
{
	struct provcap_head head;
	u32 cells;

	while ((cells = copy_record(reader, record))) {
		if (reader->seq && record->seq > reader->seq) {
			report_loss(reader, record, record->seq, record->time);
			return true;
		}

		reader->position += cells;
		reader->overtaken = false;
		if (record->seq >= reader->seq) {
			reader->seq = record->seq + 1;
			return true;
		}
	}

	head = provcap_ring_head(reader->ring);
	if (head.position != reader->position || head.seq <= reader->seq)
		return false;
	if (!reader->seq) {
		reader->seq = head.seq;
		return false;
	}
	report_loss(reader, record, head.seq, provcap_now());
	return true;
}
