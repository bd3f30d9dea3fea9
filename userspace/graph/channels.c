// SPDX-License-Identifier: GPL-2.0
#include "channels.h"

struct channel {
	struct provcap_vertex *latest;
	unsigned int uses;
	bool awaits_accept; /* the latest was opened from this host */
};

struct provcap_channels {
	struct provcap_graph *graph;
	GHashTable *by_id; /* struct channel */
	/* A TCP socket stays with its connection after the ports are reused. */
	GHashTable *by_end;
};

struct provcap_channels *provcap_channels_new(struct provcap_graph *graph)
{
	struct provcap_channels *channels = g_new(struct provcap_channels, 1);

	channels->graph = graph;
	channels->by_id =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	channels->by_end =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	return channels;
}

void provcap_channels_free(struct provcap_channels *channels)
{
	g_hash_table_unref(channels->by_id);
	g_hash_table_unref(channels->by_end);
	g_free(channels);
}

/* A name for the TCP socket that @record is about, or NULL. */
static char *name_end(const char *id, const struct provcap_record *record)
{
	const struct provcap_field *protocol =
		provcap_record_find(record, PROVCAP_FIELD_PROTOCOL);
	s64 inode = provcap_record_number(record, PROVCAP_FIELD_SOCKET_INODE);

	if (!inode || !protocol || protocol->size != strlen("tcp") ||
	    memcmp(provcap_field_value(protocol), "tcp", protocol->size) != 0)
		return NULL;
	return g_strdup_printf("%s/%lld", id, inode);
}

static void begin_use(struct provcap_graph *graph, struct channel *channel,
		      const char *id, enum provcap_node_kind kind)
{
	g_autofree char *numbered =
		g_strdup_printf("%s~%u", id, ++channel->uses);

	channel->latest = provcap_graph_add_vertex(
		graph, channel->uses > 1 ? numbered : id, kind);
}

/* The vertex for the object of @record, which has the identity @id. */
struct provcap_vertex *
provcap_channels_find(struct provcap_channels *channels, const char *id,
		      enum provcap_node_kind kind,
		      const struct provcap_record *record)
{
	bool fresh = record->flags & PROVCAP_RECORD_NEW_CHANNEL;
	g_autofree char *end = name_end(id, record);
	struct channel *channel;

	if (end && g_hash_table_contains(channels->by_end, end))
		return g_hash_table_lookup(channels->by_end, end);

	channel = g_hash_table_lookup(channels->by_id, id);
	if (!channel) {
		channel = g_new0(struct channel, 1);
		g_hash_table_insert(channels->by_id, g_strdup(id), channel);
	}

	/* Unless this host opened it, a connection is new when it is accepted. */
	if (end && record->type == PROVCAP_EVENT_SOCKET_ACCEPT) {
		fresh = !channel->awaits_accept;
		channel->awaits_accept = false;
	} else if (end && (fresh || !channel->latest)) {
		channel->awaits_accept = true;
	}

	if (fresh || !channel->latest)
		begin_use(channels->graph, channel, id, kind);
	if (end)
		g_hash_table_insert(channels->by_end, g_steal_pointer(&end),
				    channel->latest);
	return channel->latest;
}
