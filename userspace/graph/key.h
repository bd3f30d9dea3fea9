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

struct provcap_node_key provcap_node_key(const struct provcap_node *identity,
					 const struct provcap_origin *origin);

guint provcap_node_key_hash(const void *key);
gboolean provcap_node_key_equal(const void *first, const void *second);

char *provcap_node_key_text(const struct provcap_node_key *key);
bool provcap_node_key_parse(struct provcap_node_key *key, const char *text);

#endif
