/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A stretch is the part of an index that was built from consecutive records of one segment.
 * It is one file of sorted tables, which is written once and never changed.
 */
#ifndef PROVCAP_INDEX_STRETCH_H
#define PROVCAP_INDEX_STRETCH_H

#include "merge.h"
#include "journal/fingerprint.h"
#include "journal/journal.h"

/* What a stretch says of itself. */
struct provcap_stretch_summary {
	u64 id; /* random */
	u64 previous; /* the id of the stretch before it, or zero */
	/* Moments and the numbers of nodes can be compared only within one generation. */
	u64 generation;
	u64 size; /* of its entries, in memory */

	u64 first_moment;
	u64 last_moment;
	u64 last_time;
	guint first_node;
	guint node_count; /* these two are as in the graph at its end */
	guint puts;
	u32 starts_segment;
	struct provcap_times edges;
	struct provcap_times records;
	char host[sizeof(((struct provcap_origin *)0)->host)];

	/* What is needed to tell whether the journal is still the same, and to go on reading it. */
	struct provcap_journal_position end;
	struct provcap_fingerprint segment;
	/* If it starts its segment: the others from that of the stretch before it on. */
	u64 first_before;
	struct provcap_fingerprint before;
};

/* The blocks that were last read from the stretches of one index. */
struct provcap_block_cache;

struct provcap_block_cache *provcap_block_cache_new(void);
void provcap_block_cache_free(struct provcap_block_cache *cache);

struct provcap_stretch {
	struct provcap_stretch_summary summary;
	char *path; /* NULL if the file has no name */
	bool damaged; /* it has failed to give what it was asked for */
	struct provcap_stretch_file *file;
};

/* This takes ownership of @fd. It returns NULL if the file is no stretch of this version. */
struct provcap_stretch *provcap_stretch_open(int fd, const char *path,
					     struct provcap_block_cache *cache);
void provcap_stretch_close(void *stretch);
bool provcap_stretch_verify(struct provcap_stretch *stretch);

/* Returns a cursor at the first entry whose key is not less than @start, or NULL. */
struct provcap_table_cursor *
provcap_stretch_seek(struct provcap_stretch *stretch, enum provcap_table table,
		     struct provcap_bytes start);
/* Whether a stretch has a filter for the keys of @table. */
static inline bool provcap_table_has_filter(enum provcap_table table)
{
	return provcap_tables[table].has_gets && table != PROVCAP_TABLE_NODES;
}

/* Whether @table may have the key, without its version, that has @hash. */
bool provcap_stretch_may_have(struct provcap_stretch *stretch,
			      enum provcap_table table, u64 hash);
void provcap_stretch_prefetch(const struct provcap_stretch *stretch,
			      enum provcap_table table, u64 hash);

/* A node from an earlier stretch for which a stretch has entries. */
struct provcap_carried {
	guint number;
	u32 tables; /* a bit for each that has some */
	u32 backdated; /* the same, for entries with a moment from before the stretch */
};

static inline int provcap_compare_carried(const void *first, const void *second)
{
	const struct provcap_carried *a = first, *b = second;

	return COMPARE(a->number, b->number);
}

/* They are sorted by number. */
const struct provcap_carried *
provcap_stretch_carried(struct provcap_stretch *stretch, size_t *count);

/*
 * Write a stretch to @fd. For each table, @join adds cursors to a merge. The hashes of the keys
 * in its filters are appended to @hashes. Returns zero, or the number of an error.
 */
int provcap_stretch_write(int fd, const struct provcap_stretch_summary *summary,
			  void (*join)(void *context,
				       struct provcap_merge *merge),
			  void *context, GArray *hashes);

#endif
