/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares how retention knows the age of a segment without the wall clock, which
 * can be set to anything.
 *
 * A journal has a clock of its own, which advances with CLOCK_BOOTTIME and stands
 * still from the last look at it in one boot to the first in the next. A segment's
 * age counts from when it was first seen to have ended. So an age may be too low,
 * but is never too high.
 */
#ifndef PROVCAP_AGES_H
#define PROVCAP_AGES_H

#include "records/entry.h"

struct provcap_ages;

struct provcap_ages *provcap_ages_open(const char *folder,
				       const struct provcap_origin *origin);
void provcap_ages_close(struct provcap_ages *ages);

void provcap_ages_update(struct provcap_ages *ages, u64 current);
u64 provcap_ages_get(const struct provcap_ages *ages, u64 number);

#endif
