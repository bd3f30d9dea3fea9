/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * Defines the layout of the ring, which a reader maps read-only from
 * /dev/provcap, and how to read it. PROVCAP_IOC_LAYOUT gives the offsets and
 * sizes.
 *
 *   | control | a commit word for each cell | cells | spill |
 *
 * A position counts cells since the module was loaded; position P is cell
 * P % cells. A record fills whole cells and is contiguous: one that starts near
 * the end runs on into the spill area, and the first cells then lie unused.
 *
 * To read the record at P:
 *  1. If P < tail, it is overwritten: go on from tail.
 *  2. Load-acquire its commit word. Unless that holds P and a cell count other
 *     than zero, nothing is there yet.
 *  3. Copy the cells, issue a read barrier and load tail again. If P < tail now,
 *     discard the copy.
 *
 * A record that could not be written still uses up a sequence number, so every
 * loss shows as a jump, exactly where it happened. Losses after the last record
 * show in the head: if a reader has reached the head's position, and the head's
 * sequence number is higher than it expects, the difference was lost.
 */
#ifndef _UAPI_PROVCAP_RING_H
#define _UAPI_PROVCAP_RING_H

#include <linux/types.h>

#define PROVCAP_CELL_SIZE 64

#define PROVCAP_COMMIT_POSITION(word) ((word) >> 16)
#define PROVCAP_COMMIT_CELLS(word) (0xffff & (word))

/* The low halves of the next position and of the next sequence number. */
#define PROVCAP_HEAD_POSITION(head) ((__u32)(head))
#define PROVCAP_HEAD_SEQ(head) ((__u32)((head) >> 32))

/* Each word has a cache line to itself. */
struct provcap_ring_control {
	__u64 head;
	__u64 reserved0[7];
	__u64 tail; /* the position of the oldest record kept */
	__u64 reserved1[7];
	/*
	 * A recent sequence number in full. It is within 2^31 of the head's, so
	 * the upper half of that can be worked out from it.
	 */
	__u64 recent_seq;
	__u64 reserved2[7];
};

#endif
