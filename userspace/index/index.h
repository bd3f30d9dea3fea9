/* SPDX-License-Identifier: GPL-2.0 */
/* The graph of a journal, kept between commands and brought up to date by each. */
#ifndef PROVCAP_INDEX_H
#define PROVCAP_INDEX_H

#include "graph/graph.h"
#include "index_file.h"

struct provcap_indexing {
	const char *cache; /* a folder, or NULL for the user's own */
	/* If set, the graph has only the records that pass, and is not kept. */
	bool (*select)(void *context, const struct provcap_entry *entry);
	void *context;
	void (*warn)(const char *message);
	/* Return false to stop. What is done by then is kept. */
	bool (*progress)(const char *folder, double share);
};

struct provcap_index {
	struct provcap_graph *graph;
	struct provcap_index_file file;
};

struct provcap_index *
provcap_index_open(const char *folder, const struct provcap_indexing *indexing,
		   GError **error);
bool provcap_index_check(struct provcap_index *index, GError **error);
void provcap_index_close(struct provcap_index *index);

#endif
