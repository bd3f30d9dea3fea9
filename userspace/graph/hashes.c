// SPDX-License-Identifier: GPL-2.0
/* Fills two tables: HASHES has the hash of each version, and HASHED the files of each hash. */
#include "hashes.h"

#define VERSION_MAX (PROVCAP_NUMBER_SIZE + 2 * PROVCAP_PACKED_MAX)
#define DIGITS 64

static struct provcap_bytes pack(u8 *key,
				 const struct provcap_program_version *version)
{
	u8 *end = provcap_pack_number(key, version->file);

	end = provcap_pack(end, version->size);
	end = provcap_pack(end, version->changed);
	return provcap_bytes_between(key, end);
}

void provcap_hash_put(struct provcap_graph *graph,
		      const struct provcap_program_version *version,
		      const char *hash)
{
	struct provcap_bytes digits =
		provcap_bytes_at(hash, strnlen(hash, DIGITS));
	u8 key[MAX(VERSION_MAX, DIGITS + PROVCAP_NUMBER_SIZE)], *end;

	provcap_store_put(graph, PROVCAP_TABLE_HASHES, pack(key, version),
			  digits);
	end = provcap_pack_number(mempcpy(key, digits.data, digits.size),
				  version->file);
	provcap_store_put(graph, PROVCAP_TABLE_HASHED,
			  provcap_bytes_between(key, end), PROVCAP_NO_BYTES);
}

const char *provcap_hash_of(struct provcap_graph *graph,
			    const struct provcap_program_version *version)
{
	struct provcap_bytes hash;
	u8 key[VERSION_MAX];

	if (!version->file || !provcap_store_get(graph, PROVCAP_TABLE_HASHES,
						 pack(key, version), &hash))
		return NULL;
	return provcap_graph_intern(graph, (const char *)hash.data, hash.size);
}

struct finding {
	struct provcap_graph *graph;
	GPtrArray *nodes;
};

static bool take_file(void *context, struct provcap_bytes key,
		      struct provcap_bytes value)
{
	struct provcap_unpacker in = provcap_unpacker(key);
	const struct finding *finding = context;
	struct provcap_graph_node *file;

	provcap_unpack_bytes(&in, key.size - PROVCAP_NUMBER_SIZE);
	file = provcap_graph_node(finding->graph, provcap_unpack_number(&in));
	if (!g_ptr_array_find(finding->nodes, file, NULL))
		g_ptr_array_add(finding->nodes, file);
	return true;
}

void provcap_hash_find(struct provcap_graph *graph, const char *digits,
		       GPtrArray *nodes)
{
	provcap_store_scan(
		graph,
		(struct provcap_scan){
			.table = PROVCAP_TABLE_HASHED,
			.prefix = provcap_bytes_at(digits, strlen(digits)),
			.visit = take_file,
			.context = &(struct finding){ graph, nodes } });
}
