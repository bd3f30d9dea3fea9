/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the fingerprint, which shows whether a journal has changed without
 * reading its contents.
 */
#ifndef PROVCAP_FINGERPRINT_H
#define PROVCAP_FINGERPRINT_H

#include "segment.h"

struct provcap_fingerprint {
	char text[2 * PROVCAP_DIGEST_SIZE + 1]; /* changes if any segment does */
	u64 total_size;
	u64 last_size;
};

/* The fingerprint of the segments up to and including number @last. */
struct provcap_fingerprint provcap_journal_fingerprint(const char *folder,
						       u64 last);

#endif
