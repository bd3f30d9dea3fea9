/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The identity of a channel returns when its ports or its memory are reused.
 * This tells apart the channels that have had one identity.
 */
#ifndef PROVCAP_CHANNELS_H
#define PROVCAP_CHANNELS_H

#include "graph.h"

struct provcap_vertex *
provcap_channels_find(struct provcap_graph *graph, const char *id,
		      enum provcap_node_kind kind,
		      const struct provcap_record *record);

#endif
