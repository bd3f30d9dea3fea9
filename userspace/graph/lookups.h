/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the tables of records/domains.h in a graph's store, so that they outlast a builder. */
#ifndef PROVCAP_GRAPH_LOOKUPS_H
#define PROVCAP_GRAPH_LOOKUPS_H

#include "graph.h"
#include "records/domains.h"

/* Each boot has tables of its own. @boot_id is where the builder keeps the current one. */
struct provcap_domains *provcap_lookups_new(struct provcap_graph *graph,
					    const u8 *boot_id);
void provcap_lookups_free(struct provcap_domains *domains);

#endif
