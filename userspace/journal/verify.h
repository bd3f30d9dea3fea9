/* SPDX-License-Identifier: GPL-2.0 */
/* Declares the check that a journal is still as its recorders wrote it. */
#ifndef PROVCAP_VERIFY_H
#define PROVCAP_VERIFY_H

#include "key.h"

struct provcap_verification {
	GPtrArray *faults; /* lines, each saying where; the first few only */
	GPtrArray *remarks; /* lines about what is no fault, but worth knowing */
	u64 fault_count;
	u64 segments;
	u64 batches;
	u64 sealed;
	u64 unsynced; /* sealed batches that the key state has not moved past */
	u64 last_time; /* of the last record */
};

/* Call provcap_verification_clear() whether or not this succeeds. */
bool provcap_verify(const char *folder, const struct provcap_key *key,
		    struct provcap_verification *result, GError **error);
void provcap_verification_clear(struct provcap_verification *result);

#endif
