// SPDX-License-Identifier: GPL-2.0
#include "channels.h"

/* A row is for an identity or, since it outlasts the reuse of its ports, a TCP socket. */
struct channel {
	u64 latest; /* a vertex, or zero */
	int uses;
	bool awaits_accept; /* the latest was opened from this host */
};

static struct channel load(struct provcap_graph *graph, const char *id)
{
	struct channel channel = { 0 };

	provcap_db_for_each(row, graph->db,
			    "SELECT * FROM channel WHERE id = ?", "t", id)
		channel = (struct channel){ provcap_db_number(row, 1),
					    sqlite3_column_int(row, 2),
					    provcap_db_number(row, 3) };
	return channel;
}

static void store(struct provcap_graph *graph, const char *id,
		  const struct channel *channel)
{
	provcap_db_run(graph->db, "REPLACE INTO channel VALUES(?, ?, ?, ?)",
		       "tlii", id, channel->latest, channel->uses,
		       channel->awaits_accept);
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
		g_strdup_printf("%s~%d", id, ++channel->uses);

	channel->latest =
		provcap_graph_add_vertex(
			graph, channel->uses > 1 ? numbered : id, kind)
			->index;
}

/* The vertex for the object of @record, which has the identity @id. */
struct provcap_vertex *
provcap_channels_find(struct provcap_graph *graph, const char *id,
		      enum provcap_node_kind kind,
		      const struct provcap_record *record)
{
	bool fresh = record->flags & PROVCAP_RECORD_NEW_CHANNEL;
	g_autofree char *end = name_end(id, record);
	struct channel channel = load(graph, end ?: id);

	if (channel.latest && (end || !fresh))
		return provcap_graph_vertex(graph, channel.latest);
	if (end)
		channel = load(graph, id);

	/* Unless this host opened it, a connection is new when it is accepted. */
	if (end && record->type == PROVCAP_EVENT_SOCKET_ACCEPT) {
		fresh = !channel.awaits_accept;
		channel.awaits_accept = false;
	} else if (end && (fresh || !channel.latest)) {
		channel.awaits_accept = true;
	}
	if (fresh || !channel.latest)
		begin_use(graph, &channel, id, kind);
	store(graph, id, &channel);
	if (end)
		store(graph, end, &channel);
	return provcap_graph_vertex(graph, channel.latest);
}
