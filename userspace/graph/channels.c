// SPDX-License-Identifier: GPL-2.0
/* Chooses the node for a record about a socket or a terminal. */
#include "channels.h"
#include "store.h"

/*
 * The table of channels has an entry for each identity. It also has one for each TCP
 * socket, because a process can go on using a socket after its ports have been reused.
 */
struct channel_key {
	struct provcap_node_key identity;
	u64 tcp_inode; /* zero in the entry for the identity */
};

struct channel {
	u32 node; /* the number of the latest node, or zero */
	u32 uses;
	/* This host connected the latest one, so a local accept is its other end. */
	u32 awaits_accept;
};

static struct channel load(struct provcap_graph *graph,
			   const struct channel_key *key)
{
	struct channel channel = { 0 };

	provcap_store_call(graph, get_value, PROVCAP_TABLE_CHANNELS, key,
			   sizeof(*key), &channel, sizeof(channel));
	return channel;
}

static void save(struct provcap_graph *graph, const struct channel_key *key,
		 const struct channel *channel)
{
	provcap_store_call(graph, put_value, PROVCAP_TABLE_CHANNELS, key,
			   sizeof(*key), channel, sizeof(*channel));
}

/* Returns zero unless @record is about a TCP socket. */
static u64 tcp_inode_of(const struct provcap_record *record)
{
	const struct provcap_field *protocol =
		provcap_record_find(record, PROVCAP_FIELD_PROTOCOL);

	if (!protocol || protocol->size != strlen("tcp") ||
	    memcmp(provcap_field_value(protocol), "tcp", protocol->size) != 0)
		return 0;
	return provcap_record_number(record, PROVCAP_FIELD_SOCKET_INODE);
}

static void begin_use(struct provcap_graph *graph, struct channel *channel,
		      struct provcap_node_key key)
{
	key.reuse = channel->uses++;
	channel->node = provcap_graph_add_node(graph, &key)->number;
}

/* Returns the node that @record is about, among those whose first use has @key. */
struct provcap_graph_node *
provcap_channel_node(struct provcap_graph *graph,
		     const struct provcap_node_key *key,
		     const struct provcap_record *record)
{
	const struct channel_key identity = { *key, 0 };
	const struct channel_key socket = { *key, tcp_inode_of(record) };
	bool is_new = record->flags & PROVCAP_RECORD_NEW_CHANNEL;
	struct channel channel = load(graph, &socket);
	bool tcp = socket.tcp_inode;

	if (channel.node && (tcp || !is_new))
		return provcap_graph_node(graph, channel.node);
	if (tcp)
		channel = load(graph, &identity);

	/* An accepted connection is a new one, unless this host has just connected it. */
	if (tcp && record->type == PROVCAP_EVENT_SOCKET_ACCEPT) {
		is_new = !channel.awaits_accept;
		channel.awaits_accept = false;
	} else if (tcp && (is_new || !channel.node)) {
		channel.awaits_accept = true;
	}
	if (is_new || !channel.node)
		begin_use(graph, &channel, *key);
	save(graph, &identity, &channel);
	if (tcp)
		save(graph, &socket, &channel);
	return provcap_graph_node(graph, channel.node);
}
