// SPDX-License-Identifier: GPL-2.0
/* Keeps two tables in the store: the tokens of each node, and the nodes of each token. */
#include "joins.h"
#include "store.h"

/*
 * A TCP connection has one token. A UDP channel gets another whenever it is translated to a
 * new address, and keeps the latest ones. A set ends at its first zero.
 */
#define SET_MAX 32

struct set {
	u64 members[SET_MAX];
};

static struct set load(struct provcap_graph *graph, enum provcap_table table,
		       struct provcap_bytes key)
{
	struct set set = { 0 };

	provcap_store_copy(graph, table, key, &set, sizeof(set));
	return set;
}

static void add(struct provcap_graph *graph, enum provcap_table table,
		struct provcap_bytes key, u64 member)
{
	struct set old = load(graph, table, key), new = { { member } };
	int count = 1;

	for (int i = 0; i < SET_MAX && old.members[i] && count < SET_MAX; i++) {
		if (old.members[i] != member)
			new.members[count++] = old.members[i];
	}
	provcap_store_put(graph, table, key,
			  provcap_bytes_at(&new, count * sizeof(*new.members)));
}

static void give_token(const struct provcap_graph_node *node, u64 token)
{
	add(node->graph, PROVCAP_TABLE_TOKENS, provcap_number_key(node->number),
	    token);
	add(node->graph, PROVCAP_TABLE_JOINED, provcap_bytes_of(token),
	    node->number);
}

void provcap_joins_follow(const struct provcap_resolved *event)
{
	const struct provcap_graph_node *socket =
		event->nodes[PROVCAP_FIELD_SOCKET];
	const struct provcap_graph_node *translated =
		event->nodes[PROVCAP_FIELD_TRANSLATED];
	u64 token =
		provcap_record_number(event->record, PROVCAP_FIELD_HANDSHAKE);

	/* The boot id is in it, so that the token of a translation matches on no other host. */
	if (translated) {
		token = (socket->key.boot ^ (u64)socket->number << 32 ^ translated->number) ?: 1;
		give_token(translated, token);
	}
	if (token)
		give_token(socket, token);
}

bool provcap_joins_has_token(const struct provcap_graph_node *socket)
{
	return load(socket->graph, PROVCAP_TABLE_TOKENS,
		    provcap_number_key(socket->number))
		.members[0];
}

void provcap_joins_find(const struct provcap_graph_node *socket,
			struct provcap_graph *graph, GPtrArray *nodes)
{
	struct set tokens = load(socket->graph, PROVCAP_TABLE_TOKENS,
				 provcap_number_key(socket->number));

	for (int i = 0; i < SET_MAX && tokens.members[i]; i++) {
		struct set numbers = load(graph, PROVCAP_TABLE_JOINED,
					  provcap_bytes_of(tokens.members[i]));

		for (int j = 0; j < SET_MAX && numbers.members[j]; j++) {
			struct provcap_graph_node *node =
				provcap_graph_surviving_node(
					graph, numbers.members[j]);

			if (node && !g_ptr_array_find(nodes, node, NULL))
				g_ptr_array_add(nodes, node);
		}
	}
}
