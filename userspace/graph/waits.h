/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Dates the receives that waited long for another host.
 *
 * A receive is recorded when its call begins, and no hook runs when the data arrives. If
 * the thread then makes no record for longer than a flow's record may be stale, it may have
 * been waiting all that time. So the thread's next record gives the receive a second
 * edge that spans the wait, by which a window of time finds it.
 */
#ifndef PROVCAP_WAITS_H
#define PROVCAP_WAITS_H

#include "describe.h"

#define PROVCAP_WAITS_STATE "a(uuutt)"

struct provcap_waits;

struct provcap_waits *provcap_waits_new(void);
void provcap_waits_free(struct provcap_waits *waits);
GVariant *provcap_waits_save(const struct provcap_waits *waits);
void provcap_waits_restore(struct provcap_waits *waits, GVariant *state);

void provcap_waits_follow(struct provcap_waits *waits,
			  const struct provcap_resolved *event,
			  u64 repeat_seconds);

#endif
