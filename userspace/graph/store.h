/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The interface to a store, which is whatever holds a graph. A store is a set of tables, in
 * which values are sorted by binary keys. Only the code in this folder knows what those bytes
 * mean. index/stack.c is the store on disk, and fleet/remote_store.c the one in ClickHouse.
 *
 * Nothing is ever removed from a table, except that the oldest entries expire with their
 * segments. A value can only be replaced.
 *
 * No operation returns an error. A store that has failed finds nothing from then on, and
 * whoever opened it asks it for the error before using an answer.
 */
#ifndef PROVCAP_STORE_H
#define PROVCAP_STORE_H

#include "graph.h"
#include "util/bytes.h"

/* How many bytes the number of a node and a moment take in a key. */
#define PROVCAP_NUMBER_SIZE 4
#define PROVCAP_MOMENT_SIZE 6
#define PROVCAP_MOMENT_MAX ((1ULL << 8 * PROVCAP_MOMENT_SIZE) - 1)

/* The named file says what each holds. The numbers are stored in ClickHouse, so add at the end. */
enum provcap_table {
	PROVCAP_TABLE_NODES, /* nodes.c */
	PROVCAP_TABLE_KEYS,
	PROVCAP_TABLE_PIDS,
	PROVCAP_TABLE_RESIDENTS,
	PROVCAP_TABLE_ADDRESSES,
	PROVCAP_TABLE_CONTAINERS,
	PROVCAP_TABLE_EDGES_INTO, /* edges.c */
	PROVCAP_TABLE_EDGES_OUT_OF,
	PROVCAP_TABLE_OPEN, /* open_lists.c */
	PROVCAP_TABLE_MAPPERS,
	PROVCAP_TABLE_PATHS, /* path_history.c */
	PROVCAP_TABLE_NAMES, /* own_paths.c */
	PROVCAP_TABLE_MOVES, /* moves.c */
	PROVCAP_TABLE_SENSOR_LOG, /* sensor_log.c */
	PROVCAP_TABLE_PROLOGUES,
	PROVCAP_TABLE_CHANNELS, /* channels.c */
	PROVCAP_TABLE_HASHES, /* hashes.c */
	PROVCAP_TABLE_HASHED,
	PROVCAP_TABLE_REUSES, /* files.c */
	PROVCAP_TABLE_FAMILIES, /* copies.c */
	PROVCAP_TABLE_TOKENS, /* joins.c */
	PROVCAP_TABLE_JOINED,
	PROVCAP_TABLE_ARGUMENTS, /* commands.c */
	PROVCAP_TABLE_USERS, /* actors.c */
	PROVCAP_TABLE_READS,
	PROVCAP_TABLE_LOOKUPS, /* lookups.c */
	PROVCAP_TABLE_STATE, /* builder.c */
	PROVCAP_TABLE_WARNINGS, /* index/update.c */
	PROVCAP_TABLE_MENTIONS, /* index/mentions.c */
	PROVCAP_TABLE_SEGMENTS, /* index/update.c */
	PROVCAP_TABLES
};

/* What a store may rely on, to find the entries of a table quickly. */
struct provcap_table_info {
	/* Each key starts with the number of a node. */
	bool by_node;
	/* The "get" operation is used on it. */
	bool has_gets;
	/*
	 * Each key ends with this many bytes that put later entries first. "get" is given a
	 * key without them, and finds the latest entry.
	 */
	u8 version_size;
	/* After the node comes a moment, not later than the put, or the complement of that. */
	bool earliest_first;
	bool latest_first;
	/* A trace never reads it, so it is not shipped. */
	bool is_local;
};

extern const struct provcap_table_info provcap_tables[PROVCAP_TABLES];

/* A period, by the clock of one host. */
struct provcap_times {
	u64 since;
	u64 until;
};

static inline void provcap_times_widen(struct provcap_times *times,
				       struct provcap_times more)
{
	times->since = MIN(times->since, more.since);
	times->until = MAX(times->until, more.until);
}

/* A visit to each entry whose key starts with @prefix, in the order of the keys. */
struct provcap_scan {
	enum provcap_table table;
	struct provcap_bytes prefix;
	/* The first and the last key that are wanted. Each may be left empty. */
	struct provcap_bytes start;
	struct provcap_bytes last;
	bool is_whole_key; /* @prefix lacks only the version */
	/* A store may leave out the edges that are outside these times. */
	const struct provcap_times *times;
	/* Returns whether to go on. It must not scan the same table, or put into it. */
	bool (*visit)(void *context, struct provcap_bytes key,
		      struct provcap_bytes value);
	void *context;
};

struct provcap_store_ops {
	/* Returns whether there is a value. It is valid until the next operation. */
	bool (*get)(struct provcap_store *store, enum provcap_table table,
		    struct provcap_bytes key, struct provcap_bytes *value);
	void (*scan)(struct provcap_store *store,
		     const struct provcap_scan *scan);
	/* Only the builder calls this. */
	void (*put)(struct provcap_store *store, enum provcap_table table,
		    struct provcap_bytes key, struct provcap_bytes value);
};

/* Each kind of store embeds this. */
struct provcap_store {
	const struct provcap_store_ops *ops;
};

static inline bool provcap_store_get(struct provcap_graph *graph,
				     enum provcap_table table,
				     struct provcap_bytes key,
				     struct provcap_bytes *value)
{
	return graph->store->ops->get(graph->store, table, key, value);
}

static inline void provcap_store_put(struct provcap_graph *graph,
				     enum provcap_table table,
				     struct provcap_bytes key,
				     struct provcap_bytes value)
{
	graph->store->ops->put(graph->store, table, key, value);
}

void provcap_store_scan(struct provcap_graph *graph, struct provcap_scan scan);
void provcap_store_copy(struct provcap_graph *graph, enum provcap_table table,
			struct provcap_bytes key, void *value, size_t size);
void provcap_store_append(struct provcap_graph *graph, enum provcap_table table,
			  struct provcap_bytes value);

static inline u8 *provcap_pack_number(u8 *at, guint number)
{
	return provcap_pack_fixed(at, number, PROVCAP_NUMBER_SIZE);
}

static inline guint provcap_unpack_number(struct provcap_unpacker *in)
{
	return provcap_unpack_fixed(in, PROVCAP_NUMBER_SIZE);
}

/* The moment in a @key of a table that is sorted by one. */
static inline u64 provcap_moment_in(enum provcap_table table,
				    struct provcap_bytes key)
{
	struct provcap_unpacker in = provcap_unpacker(key);

	provcap_unpack_number(&in);
	return provcap_unpack_fixed(&in, PROVCAP_MOMENT_SIZE) ^
	       (provcap_tables[table].latest_first ? PROVCAP_MOMENT_MAX : 0);
}

/* The key that is only the number of a node. It lasts until the end of the block. */
#define provcap_number_key(number) \
	provcap_bytes_at(&(u32){ GUINT32_TO_BE(number) }, PROVCAP_NUMBER_SIZE)

#endif
