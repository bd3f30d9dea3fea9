/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The index of a journal, which is its graph in a store on disk. It is kept between
 * commands, and each command adds the records that have been written since the last.
 * docs/architecture.md explains the design.
 */
#ifndef PROVCAP_INDEX_H
#define PROVCAP_INDEX_H

#include "home.h"

struct provcap_indexing {
	struct provcap_home_choice home;
	/* If this is set, the graph has only the records that pass, and must be temporary. */
	bool (*select)(void *context, const struct provcap_entry *entry);
	void *context;
	void (*warn)(const char *message); /* may be NULL */
	/* This returns false to stop the indexing. What is done by then is kept. */
	bool (*progress)(const char *folder, double share);
	bool verifies; /* read all files first, so that no damage is found later */
	size_t stretch_size; /* the memory that one may take as it is built, or zero for the usual */
};

struct provcap_index {
	char *folder; /* of the journal */
	struct provcap_graph *graph;
	struct provcap_stack stack;
	struct provcap_home home;
	struct provcap_journal_position
		end; /* just after the last record that it has */
};

struct provcap_index *
provcap_index_open(const char *folder, const struct provcap_indexing *indexing,
		   GError **error);
/* Only an index that is being kept can be refreshed. This replaces its graph. */
bool provcap_index_refresh(struct provcap_index *index,
			   const struct provcap_indexing *indexing,
			   GError **error);
/* Open the stretches that still fit the journal, and add none. There may be none. */
struct provcap_index *provcap_index_peek(const char *folder, const char *cache);
/* The moment of the first record that @segment stores, or zero if the index lacks that. */
u64 provcap_index_segment_start(struct provcap_index *index, u64 segment);
bool provcap_index_check(struct provcap_index *index, GError **error);
void provcap_index_close(struct provcap_index *index);

#endif
