/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns bursts into lasting edges.
 *
 * A record with "burst=true" says that its thread may repeat the flow with no more records. That
 * ends with a record of the same thread and flow that has "burst=false", or with sensor.burst_end.
 * Several threads of a process can have a burst on one channel, and its edge lasts while any does.
 */
#ifndef PROVCAP_BURSTS_H
#define PROVCAP_BURSTS_H

#include "describe.h"

#define PROVCAP_BURSTS_STATE "ay"

struct provcap_bursts;

struct provcap_bursts *provcap_bursts_new(void);
void provcap_bursts_free(struct provcap_bursts *bursts);
GVariant *provcap_bursts_save(const struct provcap_bursts *bursts);
void provcap_bursts_restore(struct provcap_bursts *bursts, GVariant *state);

/* Give this every record that has an object, after its own edge has been added. */
void provcap_bursts_follow(struct provcap_bursts *bursts,
			   const struct provcap_resolved *event);
void provcap_bursts_end_all(struct provcap_bursts *bursts,
			    struct provcap_graph *graph);

#endif
