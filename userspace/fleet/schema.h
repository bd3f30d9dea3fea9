/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tables in which ClickHouse keeps the graphs of a fleet. docs/fleet.md describes them.
 *
 * They hold the entries of graph/store.h as they are, so that a trace reads from them exactly what
 * it would from an index. The other columns say the same plainly, for people's own queries.
 */
#ifndef PROVCAP_FLEET_SCHEMA_H
#define PROVCAP_FLEET_SCHEMA_H

#include "graph/store.h"

/* Raise this with any change to the keys or values of a table that is shipped. */
#define PROVCAP_FLEET_LAYOUT 1

/* In the order in which they are filled, so that a row refers only to rows that are there. */
enum provcap_fleet_table {
	PROVCAP_FLEET_NODES,
	PROVCAP_FLEET_EDGES, /* and all else that belongs to one node */
	PROVCAP_FLEET_ENTRIES,
	PROVCAP_FLEET_PROGRAMS,
	PROVCAP_FLEET_HABITS,
	PROVCAP_FLEET_HOSTS,
	PROVCAP_FLEET_TABLES
};

struct provcap_fleet_statements {
	const char *create;
	const char *
		insert; /* takes rows with all its columns, in order, as RowBinary */
};

extern const struct provcap_fleet_statements
	provcap_fleet_statements[PROVCAP_FLEET_TABLES];

/*
 * The head of an entry is the start of its key, by which it is fetched. Returns the head of @key,
 * which need not be whole, and sets *@is_whole unless more of the key could change it.
 */
struct provcap_bytes provcap_fleet_head(enum provcap_table table,
					struct provcap_bytes key,
					bool *is_whole);

#endif
