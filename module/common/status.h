/* SPDX-License-Identifier: GPL-2.0 */
/* Adds up the counters of dropped records in a struct provcap_status. */
#ifndef PROVCAP_COMMON_STATUS_H
#define PROVCAP_COMMON_STATUS_H

#include <provcap/ioctl.h>

#include "portable.h"

#define PROVCAP_ANY_CAUSE U32_MAX
#define PROVCAP_RING_CAUSES                                \
	(BIT(PROVCAP_DROP_RING) | BIT(PROVCAP_DROP_SHED) | \
	 BIT(PROVCAP_DROP_RESERVE))

/*
 * The number of records dropped, in all classes, for the causes whose bits are
 * set in @causes.
 */
static inline u64 provcap_status_drops(const struct provcap_status *status,
				       u32 causes)
{
	u64 total = 0;

	for (int cause = 0; cause < PROVCAP_DROP_SLOTS; cause++) {
		for (int i = 0; causes & BIT(cause) && i < PROVCAP_CLASS_SLOTS;
		     i++)
			total += status->dropped[i][cause];
	}
	return total;
}

#endif
