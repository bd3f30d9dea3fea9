// SPDX-License-Identifier: GPL-2.0
/*
 * Defines the tables in SQL that both ClickHouse 18.16 and current versions take. Each replaces
 * a row by a later one with the same key, so a row that is sent twice does no harm.
 */
#include "schema.h"

#define TABLE(name, columns, version, key)                                  \
	{                                                                   \
		"CREATE TABLE IF NOT EXISTS provcap_" name " (" columns     \
		") ENGINE = ReplacingMergeTree(" version ") ORDER BY (" key \
		") SETTINGS index_granularity = 1024",                      \
			"INSERT INTO provcap_" name " FORMAT RowBinary"     \
	}

const struct provcap_fleet_statements provcap_fleet_statements[] = {
	[PROVCAP_FLEET_NODES] = TABLE(
		"nodes",
		"graph UInt64, node UInt32, moment UInt64, value String, id String, kind String,"
		" name String, command String, user String, container String, time UInt64",
		"moment", "graph, node"),
	[PROVCAP_FLEET_EDGES] = TABLE(
		"edges",
		"graph UInt64, node UInt32, part UInt8, entry String, moment UInt64, value String,"
		" source UInt32, sink UInt32, type String, time UInt64",
		"moment", "graph, node, part, entry"),
	[PROVCAP_FLEET_ENTRIES] = TABLE(
		"entries",
		"part UInt8, head String, graph UInt64, entry String, moment UInt64, value String",
		"moment", "part, head, graph, entry"),
	[PROVCAP_FLEET_PROGRAMS] =
		TABLE("programs",
		      "sha256 String, graph UInt64, path String, id String,"
		      " moment UInt64",
		      "moment", "sha256, graph, path"),
	[PROVCAP_FLEET_HABITS] = TABLE(
		"habits",
		"program String, action String, object String, graph UInt64, time UInt64",
		"time", "program, action, object, graph"),
	[PROVCAP_FLEET_HOSTS] = TABLE(
		"hosts",
		"journal UInt64, shipped UInt64, graph UInt64, layout UInt32, host String,"
		" role String, first_moment UInt64, first_node UInt32, moment UInt64, time UInt64",
		"shipped", "journal"),
};

/* The start of @key that has @count strings in it, each with its NUL. */
static struct provcap_bytes strings_of(struct provcap_bytes key, int count,
				       bool *is_whole)
{
	struct provcap_unpacker in = provcap_unpacker(key);

	while (count--)
		provcap_unpack_string(&in);
	*is_whole = !in.failed;
	return provcap_bytes_between(key.data, in.at);
}

struct provcap_bytes provcap_fleet_head(enum provcap_table table,
					struct provcap_bytes key,
					bool *is_whole)
{
	switch (table) {
	case PROVCAP_TABLE_PATHS:
	case PROVCAP_TABLE_RESIDENTS:
		return strings_of(key, 1, is_whole);
	case PROVCAP_TABLE_ADDRESSES:
		return strings_of(key, 2, is_whole);
	default:
		*is_whole = false;
		return key;
	}
}
