/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The index of a journal, which is its graph in a store on disk. It is kept between
 * commands, and each command adds the records that have been written since the last.
 */
#ifndef PROVCAP_INDEX_H
#define PROVCAP_INDEX_H

#include "index_file.h"
#include "sqlite_store.h"

struct provcap_indexing {
	const char *cache; /* the folder for it, or NULL for the user's cache */
	/* If this is set, the graph has only the records that pass, and is temporary. */
	bool (*select)(void *context, const struct provcap_entry *entry);
	void *context;
	void (*warn)(const char *message);
	/* This returns false to stop the indexing. What is done by then is kept. */
	bool (*progress)(const char *folder, double share);
};

struct provcap_index {
	struct provcap_graph *graph;
	struct provcap_sqlite_store store;
	struct provcap_db *db;
	struct provcap_index_file file;
};

struct provcap_index *
provcap_index_open(const char *folder, const struct provcap_indexing *indexing,
		   GError **error);
bool provcap_index_check(struct provcap_index *index, GError **error);
void provcap_index_close(struct provcap_index *index);

#endif
