// SPDX-License-Identifier: GPL-2.0
/* Describes the tables of a store, and has the ways of using them that several share. */
#include "store.h"

#define BY_NODE .by_node = true
#define GETS .has_gets = true
#define LOCAL .is_local = true

const struct provcap_table_info provcap_tables[PROVCAP_TABLES] = {
	[PROVCAP_TABLE_NODES] = { BY_NODE, GETS },
	[PROVCAP_TABLE_KEYS] = { GETS },
	[PROVCAP_TABLE_CONTAINERS] = { GETS },
	[PROVCAP_TABLE_EDGES_INTO] = { BY_NODE, .latest_first = true },
	[PROVCAP_TABLE_EDGES_OUT_OF] = { BY_NODE, .earliest_first = true },
	[PROVCAP_TABLE_OPEN] = { BY_NODE, GETS },
	[PROVCAP_TABLE_MAPPERS] = { BY_NODE },
	[PROVCAP_TABLE_PATHS] = { GETS, .version_size = PROVCAP_MOMENT_SIZE +
							sizeof(u32) },
	[PROVCAP_TABLE_NAMES] = { BY_NODE, GETS, LOCAL },
	[PROVCAP_TABLE_CHANNELS] = { GETS, LOCAL },
	[PROVCAP_TABLE_HASHES] = { BY_NODE, GETS },
	[PROVCAP_TABLE_REUSES] = { BY_NODE, GETS, LOCAL },
	[PROVCAP_TABLE_FAMILIES] = { GETS, LOCAL },
	[PROVCAP_TABLE_TOKENS] = { BY_NODE, GETS },
	[PROVCAP_TABLE_JOINED] = { GETS },
	[PROVCAP_TABLE_ARGUMENTS] = { GETS },
	[PROVCAP_TABLE_USERS] = { GETS, LOCAL },
	[PROVCAP_TABLE_READS] = { BY_NODE, GETS, LOCAL },
	[PROVCAP_TABLE_LOOKUPS] = { GETS, LOCAL },
	[PROVCAP_TABLE_STATE] = { GETS, LOCAL },
	[PROVCAP_TABLE_MENTIONS] = { LOCAL },
	[PROVCAP_TABLE_SEGMENTS] = { GETS, LOCAL },
};

/* A @scan may leave its prefix and its start unset. */
void provcap_store_scan(struct provcap_graph *graph, struct provcap_scan scan)
{
	if (!scan.prefix.size)
		scan.prefix = PROVCAP_NO_BYTES;
	if (!scan.start.size)
		scan.start = scan.prefix;
	graph->store->ops->scan(graph->store, &scan);
}

/* Copy at most @size bytes of the value of @key. Without one, @value stays as it is. */
void provcap_store_copy(struct provcap_graph *graph, enum provcap_table table,
			struct provcap_bytes key, void *value, size_t size)
{
	struct provcap_bytes found;

	if (provcap_store_get(graph, table, key, &found))
		memcpy(value, found.data, MIN(size, found.size));
}

/* Put @value after all that @table has. Its key starts with the current moment. */
void provcap_store_append(struct provcap_graph *graph, enum provcap_table table,
			  struct provcap_bytes value)
{
	u8 key[PROVCAP_MOMENT_SIZE + PROVCAP_PACKED_MAX];
	u8 *end = provcap_pack_fixed(key, graph->moment, PROVCAP_MOMENT_SIZE);

	end = provcap_pack(end, graph->puts++);
	provcap_store_put(graph, table, provcap_bytes_between(key, end), value);
}
