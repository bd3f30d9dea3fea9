/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the SHA-256 of each version of a program, and finds the files that have had a hash. */
#ifndef PROVCAP_GRAPH_HASHES_H
#define PROVCAP_GRAPH_HASHES_H

#include "store.h"

void provcap_hash_put(struct provcap_graph *graph,
		      const struct provcap_program_version *version,
		      const char *hash);
/* Returns the graph's copy of the hash, in hex, or NULL if it is not known. */
const char *provcap_hash_of(struct provcap_graph *graph,
			    const struct provcap_program_version *version);
/* Append to @nodes the files with a hash that starts with @digits. */
void provcap_hash_find(struct provcap_graph *graph, const char *digits,
		       GPtrArray *nodes);

#endif
