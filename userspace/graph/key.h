/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The binary key of a node, and its text form, which users know as the node's id.
 *
 * A key follows from the records alone. It has no padding, so two keys are equal
 * exactly when their bytes are.
 */
#ifndef PROVCAP_GRAPH_KEY_H
#define PROVCAP_GRAPH_KEY_H

#include <glib.h>

#include "records/entry.h"

struct provcap_node_key {
	struct provcap_node identity;
	/* The start of the boot id, or zero if the identity holds across boots. */
	u64 boot;
	/* How many earlier nodes have had this identity. See channels.h and files.h. */
	u64 reuse;
};

/* The key of the first node with @identity, in a record that came from @origin. */
static inline struct provcap_node_key
provcap_node_key(const struct provcap_node *identity,
		 const struct provcap_origin *origin)
{
	struct provcap_node_key key = { .identity = *identity };

	key.identity.flags &= PROVCAP_NODE_PERSISTENT;
	if (key.identity.flags)
		key.identity.device = 0;
	else
		memcpy(&key.boot, origin->boot_id, sizeof(key.boot));
	return key;
}

static inline u32 provcap_node_key_hash(const struct provcap_node_key *key)
{
	const u64 odd = 0x9e3779b97f4a7c15;
	u64 hash = key->identity.number;

	hash = hash * odd + key->identity.generation;
	hash = hash * odd + key->identity.volume;
	hash = hash * odd + key->identity.device;
	hash = hash * odd + key->boot + key->reuse;
	return hash * odd >> 32;
}

char *provcap_node_key_text(const struct provcap_node_key *key);
bool provcap_node_key_parse(struct provcap_node_key *key, const char *text);

#endif
