/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROVCAP_SHARED_STATUS_H
#define PROVCAP_SHARED_STATUS_H

#include <provcap/ioctl.h>

#include "portable.h"

#define PROVCAP_ANY_CAUSE U32_MAX
#define PROVCAP_RING_CAUSES                                \
	(BIT(PROVCAP_DROP_RING) | BIT(PROVCAP_DROP_SHED) | \
	 BIT(PROVCAP_DROP_RESERVE))

/* @causes has a bit for each that is to be counted. */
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
