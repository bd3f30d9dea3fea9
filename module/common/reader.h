/* SPDX-License-Identifier: GPL-2.0 */
/* The readers' side of the ring. A reader never writes to the ring. */
#ifndef PROVCAP_READER_H
#define PROVCAP_READER_H

#include "ring.h"

struct provcap_reader {
	const struct provcap_ring *ring;
	u64 position;
	u64 seq; /* the next one owed; older records are passed over */
	bool overtaken; /* since the last record that was returned */
};

void provcap_reader_start(struct provcap_reader *reader,
			  const struct provcap_ring *ring, u64 seq);
bool provcap_reader_next(struct provcap_reader *reader,
			 struct provcap_record *record);

#endif
