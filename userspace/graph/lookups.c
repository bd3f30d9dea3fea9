// SPDX-License-Identifier: GPL-2.0
/* A key of the table LOOKUPS is a boot, one of the tables of domains and a key of that. */
#include "cache.h"
#include "lookups.h"
#include "store.h"

/* Enough for the longest name, and for what comes before it in a value. */
#define VALUE_WORDS ((NS_MAXDNAME + 64) / sizeof(u64))

struct stored_domains {
	struct provcap_domains domains;
	struct provcap_graph *graph;
	const u8 *boot_id;
	/* The last value of each table, aligned, and followed by zeros. */
	u64 values[PROVCAP_DOMAIN_TABLES][VALUE_WORDS];
};

static struct provcap_bytes pack(const struct stored_domains *stored,
				 enum provcap_domain_table table,
				 const void *key)
{
	size_t size = provcap_domain_key_sizes[table];
	u8 *start =
		provcap_graph_scratch(stored->graph, sizeof(u64) + 1 + size);
	u8 *end = mempcpy(start, stored->boot_id, sizeof(u64));

	*end = table;
	end = mempcpy(end + 1, key, size);
	return provcap_bytes_between(start, end);
}

/* A connection's node has its name, so there is no need for a table of connections. */
static const void *get(struct provcap_domains *domains,
		       enum provcap_domain_table table, const void *key)
{
	struct stored_domains *stored = (struct stored_domains *)domains;
	u64 *copy = stored->values[table];
	struct provcap_bytes value;

	if (table == PROVCAP_DOMAIN_CONNECTIONS ||
	    !provcap_store_get(stored->graph, PROVCAP_TABLE_LOOKUPS,
			       pack(stored, table, key), &value) ||
	    !value.size)
		return NULL;
	memset(copy, 0, sizeof(stored->values[table]));
	return memcpy(copy, value.data,
		      MIN(value.size, sizeof(stored->values[table]) - 1));
}

static void put(struct provcap_domains *domains,
		enum provcap_domain_table table, const void *key,
		const void *value, size_t size)
{
	struct stored_domains *stored = (struct stored_domains *)domains;

	if (table == PROVCAP_DOMAIN_CONNECTIONS ||
	    (!value && !get(domains, table, key)))
		return;
	provcap_store_put(
		stored->graph, PROVCAP_TABLE_LOOKUPS, pack(stored, table, key),
		value ? provcap_bytes_at(value, size) : PROVCAP_NO_BYTES);
}

struct provcap_domains *provcap_lookups_new(struct provcap_graph *graph,
					    const u8 *boot_id)
{
	struct stored_domains *stored = g_new0(struct stored_domains, 1);

	stored->domains = (struct provcap_domains){ get, put };
	stored->graph = graph;
	stored->boot_id = boot_id;
	return &stored->domains;
}

void provcap_lookups_free(struct provcap_domains *domains)
{
	g_free(domains);
}
