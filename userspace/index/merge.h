/* SPDX-License-Identifier: GPL-2.0 */
/* A cursor goes through sorted entries of one table. Several are merged into one scan. */
#ifndef PROVCAP_INDEX_MERGE_H
#define PROVCAP_INDEX_MERGE_H

#include "graph/store.h"

/* Each kind of cursor embeds this. A cursor that exists is at an entry. */
struct provcap_table_cursor {
	struct provcap_bytes key;
	struct provcap_bytes value;
	/* Returns false if there is no further entry. Then the cursor can only be closed. */
	bool (*advance)(struct provcap_table_cursor *cursor);
	void (*close)(struct provcap_table_cursor *cursor);
	guint age; /* of two entries with one key, that of the younger cursor counts */
};

struct provcap_merge {
	const struct provcap_scan *scan;
	GPtrArray *heap; /* the cursor with the least key comes first */
	guint added;
};

void provcap_merge_start(struct provcap_merge *merge,
			 const struct provcap_scan *scan);
/* Add cursors from the youngest to the oldest. The merge closes them. @cursor may be NULL. */
void provcap_merge_add(struct provcap_merge *merge,
		       struct provcap_table_cursor *cursor);
/* Returns the cursor whose entry is visited next, or NULL at the end. */
const struct provcap_table_cursor *
provcap_merge_peek(const struct provcap_merge *merge);
/* Visit one entry. Returns false if there is none, or if the visitor has had enough. */
bool provcap_merge_step(struct provcap_merge *merge);
void provcap_merge_finish(struct provcap_merge *merge);

#endif
