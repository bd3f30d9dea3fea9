// SPDX-License-Identifier: GPL-2.0
/* Chooses the node for a record about a socket or a terminal. */
#include "channels.h"
#include "nodes.h"

#define KEY_MAX (PROVCAP_PACKED_KEY_MAX + PROVCAP_PACKED_MAX)

/*
 * The table of channels has an entry for each identity. It also has one for each TCP or
 * vsock socket, because a process can go on using one after its ports have been reused.
 */
struct channel_key {
	struct provcap_node_key identity;
	u64 inode; /* zero in the entry for the identity */
};

struct channel {
	u32 node; /* the number of the latest node, or zero */
	u32 uses;
	/* The type of record that the latest one's other end will make if it is local, or zero. */
	u32 awaits;
};

static struct provcap_bytes pack(u8 *packed, const struct channel_key *key)
{
	u8 *end = provcap_pack(provcap_pack_key(packed, &key->identity),
			       key->inode);

	return provcap_bytes_between(packed, end);
}

static struct channel load(struct provcap_graph *graph,
			   const struct channel_key *key)
{
	struct channel channel = { 0 };
	u8 packed[KEY_MAX];

	provcap_store_copy(graph, PROVCAP_TABLE_CHANNELS, pack(packed, key),
			   &channel, sizeof(channel));
	if (channel.node && channel.node < graph->first_node &&
	    !provcap_graph_surviving_node(graph, channel.node))
		channel.node = 0;
	return channel;
}

static void save(struct provcap_graph *graph, const struct channel_key *key,
		 const struct channel *channel)
{
	u8 packed[KEY_MAX];

	provcap_store_put(graph, PROVCAP_TABLE_CHANNELS, pack(packed, key),
			  provcap_bytes_of(*channel));
}

static bool has_protocol(const struct provcap_record *record, const char *name)
{
	return provcap_record_has_text(record, PROVCAP_FIELD_PROTOCOL, name);
}

/* Returns zero unless @record is about a socket whose channel is a pair of ports. */
static u64 inode_of(const struct provcap_record *record)
{
	if (!has_protocol(record, "tcp") && !has_protocol(record, "vsock"))
		return 0;
	return provcap_record_number(record, PROVCAP_FIELD_SOCKET_INODE);
}

/*
 * Whether @record, the first about its socket, starts a new use of @channel. An accept
 * does, unless this host has just connected. Over vsock the two can come in either order.
 */
static bool starts_connection(struct channel *channel,
			      const struct provcap_record *record)
{
	bool accepts = record->type == PROVCAP_EVENT_SOCKET_ACCEPT;
	bool vsock = has_protocol(record, "vsock");
	bool is_new = record->flags & PROVCAP_RECORD_NEW_CHANNEL;

	if (accepts ||
	    (vsock && record->type == PROVCAP_EVENT_SOCKET_CONNECT)) {
		is_new = channel->awaits != record->type;
		channel->awaits = 0;
	}
	if (!is_new && channel->node)
		return false;
	if (!accepts)
		channel->awaits = PROVCAP_EVENT_SOCKET_ACCEPT;
	else if (vsock)
		channel->awaits = PROVCAP_EVENT_SOCKET_CONNECT;
	return true;
}

static void begin_use(struct provcap_graph *graph, struct channel *channel,
		      struct provcap_node_key key)
{
	/* The entry for the identity may have expired while one of its sockets stayed in use. */
	do
		key.reuse = channel->uses++;
	while (graph->first_moment > 1 && provcap_graph_find(graph, &key));
	channel->node = provcap_graph_add_node(graph, &key)->number;
}

/* Returns the node that @record is about, among those whose first use has @key. */
struct provcap_graph_node *
provcap_channel_node(struct provcap_graph *graph,
		     const struct provcap_node_key *key,
		     const struct provcap_record *record)
{
	const struct channel_key identity = { *key, 0 };
	const struct channel_key socket = { *key, inode_of(record) };
	bool is_new = record->flags & PROVCAP_RECORD_NEW_CHANNEL;
	struct channel channel = load(graph, &socket);

	if (channel.node && (socket.inode || !is_new))
		return provcap_graph_node(graph, channel.node);
	if (socket.inode) {
		channel = load(graph, &identity);
		is_new = starts_connection(&channel, record);
	}
	if (is_new || !channel.node)
		begin_use(graph, &channel, *key);
	save(graph, &identity, &channel);
	if (socket.inode)
		save(graph, &socket, &channel);
	return provcap_graph_node(graph, channel.node);
}

/* The same in a graph that is built, for a record that it has. Returns NULL if there is none. */
struct provcap_graph_node *
provcap_channel_find(struct provcap_graph *graph,
		     const struct provcap_node_key *key,
		     const struct provcap_record *record)
{
	struct channel channel =
		load(graph, &(struct channel_key){ *key, inode_of(record) });

	return channel.node ? provcap_graph_node(graph, channel.node) : NULL;
}
