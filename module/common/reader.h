/* SPDX-License-Identifier: GPL-2.0 */
/* Declares the reading side of the ring. A reader never writes to the ring. */
#ifndef PROVCAP_READER_H
#define PROVCAP_READER_H

#include "ring.h"

struct provcap_reader {
	const struct provcap_ring *ring;
	u64 position;
	u64 seq; /* the next number to return; older records are skipped */
	/* The tail has passed this reader since it last returned a record. */
	bool overtaken;
};

void provcap_reader_start(struct provcap_reader *reader,
			  const struct provcap_ring *ring, u64 seq);
bool provcap_reader_next(struct provcap_reader *reader,
			 struct provcap_record *record);

#endif
