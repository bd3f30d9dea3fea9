/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the fingerprint, which shows whether segments have changed without
 * reading their contents.
 */
#ifndef PROVCAP_FINGERPRINT_H
#define PROVCAP_FINGERPRINT_H

#include "segment.h"

struct provcap_fingerprint {
	u64 hash; /* changes if any segment does */
	u64 size; /* of them all */
};

/* The fingerprint of those segments among @numbers that lie from @first to @last. */
struct provcap_fingerprint provcap_journal_fingerprint(const char *folder,
						       const GArray *numbers,
						       u64 first, u64 last);

#endif
