/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The store of one host's graph in ClickHouse, as a trace sees it.
 *
 * To ask the server at each lookup would take a query for each node. Instead, a store answers only
 * from what has been fetched, and notes what it lacked. The caller runs its whole search, fetches
 * all that was lacking at once (see fetch.h), and runs the search again, until nothing is lacking.
 * Each round gets a step further along every path, so the rounds grow only with the depth.
 */
#ifndef PROVCAP_REMOTE_STORE_H
#define PROVCAP_REMOTE_STORE_H

#include "index/buffer.h"

/* A range of one node's entries in one table. */
struct provcap_page {
	GBytes *start;
	GBytes *last; /* NULL if it goes on to the end, or has not been fetched */
};

/* What the stores of a fleet have asked for. */
struct provcap_wishes {
	guint round; /* from 1; what was asked for in an earlier one has been fetched */
	/* Everything that has been asked for so far. */
	GHashTable *heads; /* by table, and then the head: see schema.h */
	GHashTable *ranges; /* the same, for the start of a head */
	/* What has yet to be fetched. The first three are rows for the server. */
	GString *nodes;
	GString *parts;
	GString *new_heads;
	GPtrArray *new_pages; /* in the order of @parts */
	GPtrArray *new_ranges; /* keys of @ranges */
};

struct provcap_remote_store {
	struct provcap_store store;
	struct provcap_wishes *wishes;
	u64 graph;
	struct provcap_buffer *fetched;
	GHashTable *nodes; /* the round in which each was asked for */
	GHashTable *pages; /* a GSList of them for each node and table */
	bool has_peers; /* it has answered a question about connections */
};

void provcap_wishes_init(struct provcap_wishes *wishes);
void provcap_wishes_clear(struct provcap_wishes *wishes);
bool provcap_wishes_are_open(const struct provcap_wishes *wishes);

void provcap_remote_store_init(struct provcap_remote_store *store, u64 graph,
			       struct provcap_wishes *wishes);
void provcap_remote_store_clear(struct provcap_remote_store *store);

#endif
