// SPDX-License-Identifier: GPL-2.0
/*
 * Moves nodes and containers between a graph's cache and its store. The tables are:
 *
 *   NODES       number -> the node
 *   KEYS        key -> number
 *   PIDS        pid, number
 *   RESIDENTS   id of a container, number of a process
 *   ADDRESSES   each address of a socket, its other address, number
 *   CONTAINERS  id -> the container
 *
 * The builder writes back every node that it has had in the cache. So each stretch of a store
 * has all the nodes that its edges mention, and can outlive the stretches before it.
 */
#include "cache.h"
#include "commands.h"
#include "moves.h"
#include "nodes.h"

#define NODE_NUMBERS 15

#define texts_of(node)                                                  \
	{                                                               \
		&(node)->name, &(node)->host_path, &(node)->command,    \
			&(node)->user, &(node)->login, &(node)->domain, \
			&(node)->addresses[0], &(node)->addresses[1]    \
	}

/* What changes least comes first, so that neighbours in a table share their start. */
u8 *provcap_pack_key(u8 *at, const struct provcap_node_key *key)
{
	at = provcap_pack(at, key->identity.kind);
	at = provcap_pack(at, key->identity.flags);
	at = provcap_pack(at, key->boot);
	at = provcap_pack(at, key->identity.device);
	at = provcap_pack(at, key->identity.volume);
	at = provcap_pack(at, key->identity.number);
	at = provcap_pack(at, key->identity.generation);
	return provcap_pack(at, key->reuse);
}

static void unpack_key(struct provcap_unpacker *in,
		       struct provcap_node_key *key)
{
	key->identity.kind = provcap_unpack(in);
	key->identity.flags = provcap_unpack(in);
	key->boot = provcap_unpack(in);
	key->identity.device = provcap_unpack(in);
	key->identity.volume = provcap_unpack(in);
	key->identity.number = provcap_unpack(in);
	key->identity.generation = provcap_unpack(in);
	key->reuse = provcap_unpack(in);
}

static u8 *pack_numbers(u8 *at, const struct provcap_graph_node *node)
{
	at = provcap_pack(at, node->traits);
	at = provcap_pack(at, node->time);
	at = provcap_pack(at, node->born);
	at = provcap_pack(at, (node->ended + 1) & PROVCAP_NEVER);
	at = provcap_pack(at, node->ended_time);
	at = provcap_pack(at, node->received);
	at = provcap_pack(at, node->program.file);
	at = provcap_pack(at, node->program.size);
	at = provcap_pack(at, node->program.changed);
	at = provcap_pack(at, node->uid);
	at = provcap_pack(at, node->session);
	at = provcap_pack(at, node->unchanged.since);
	at = provcap_pack(at, node->unchanged.seen);
	at = provcap_pack(at, node->unchanged.duration);
	return provcap_pack(at, node->moved);
}

static void unpack_numbers(struct provcap_unpacker *in,
			   struct provcap_graph_node *node)
{
	node->traits = provcap_unpack(in);
	node->time = provcap_unpack(in);
	node->born = provcap_unpack(in);
	node->ended = (provcap_unpack(in) - 1) & PROVCAP_NEVER;
	node->ended_time = provcap_unpack(in);
	node->received = provcap_unpack(in);
	node->program.file = provcap_unpack(in);
	node->program.size = (s64)provcap_unpack(in);
	node->program.changed = (s64)provcap_unpack(in);
	node->uid = provcap_unpack(in);
	node->session = provcap_unpack(in);
	node->unchanged.since = provcap_unpack(in);
	node->unchanged.seen = provcap_unpack(in);
	node->unchanged.duration = provcap_unpack(in);
	node->moved = provcap_unpack(in);
}

bool provcap_node_unpack(struct provcap_graph_node *node,
			 const char **container, struct provcap_bytes value)
{
	struct provcap_unpacker in = provcap_unpacker(value);
	const char **texts[] = texts_of(node);

	unpack_key(&in, &node->key);
	unpack_numbers(&in, node);
	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		*texts[i] = provcap_unpack_text(&in);
	*container = provcap_unpack_text(&in);
	return !in.failed;
}

static void put_listing(struct provcap_graph *graph, enum provcap_table table,
			u8 *key, u8 *end, guint number)
{
	end = provcap_pack_number(end, number);
	provcap_store_put(graph, table, provcap_bytes_between(key, end),
			  PROVCAP_NO_BYTES);
}

static u8 *put_string(u8 *at, const char *text)
{
	return (u8 *)stpcpy((char *)at, text) + 1;
}

/* List @node in the tables that find it by its details. @key has room for any of them. */
static void list_node(struct provcap_graph *graph,
		      const struct provcap_graph_node *node,
		      const char *container, u8 *key)
{
	if (node->pid)
		put_listing(graph, PROVCAP_TABLE_PIDS, key,
			    provcap_pack_fixed(key, node->pid, sizeof(u32)),
			    node->number);
	if (node->pid && container)
		put_listing(graph, PROVCAP_TABLE_RESIDENTS, key,
			    put_string(key, container), node->number);
	for (int i = 0; i < 2 && node->addresses[0] && node->addresses[1];
	     i++) {
		if (*node->addresses[i])
			put_listing(
				graph, PROVCAP_TABLE_ADDRESSES, key,
				put_string(put_string(key, node->addresses[i]),
					   node->addresses[!i]),
				node->number);
	}
}

struct provcap_bytes provcap_node_pack(struct provcap_graph *graph,
				       const struct provcap_graph_node *node,
				       const char *container)
{
	const char *const *texts[] = texts_of(node);
	size_t room = PROVCAP_PACKED_KEY_MAX +
		      NODE_NUMBERS * PROVCAP_PACKED_MAX +
		      provcap_packed_text_room(container);
	u8 *start, *at;

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		room += provcap_packed_text_room(*texts[i]);
	start = provcap_graph_scratch(graph, room);
	at = pack_numbers(provcap_pack_key(start, &node->key), node);
	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		at = provcap_pack_text(at, *texts[i]);
	return provcap_bytes_between(start, provcap_pack_text(at, container));
}

static void put_node(struct provcap_graph *graph,
		     const struct provcap_graph_node *node,
		     const char *container)
{
	struct provcap_bytes value = provcap_node_pack(graph, node, container);
	u8 *room = (u8 *)value.data;

	provcap_store_put(graph, PROVCAP_TABLE_NODES,
			  provcap_number_key(node->number), value);
	provcap_store_put(
		graph, PROVCAP_TABLE_KEYS,
		provcap_bytes_between(room, provcap_pack_key(room, &node->key)),
		provcap_number_key(node->number));
	list_node(graph, node, container, room);
}

/* The builder changes nodes in the cache. Hand them all to the store. */
void provcap_nodes_write_back(struct provcap_graph *graph)
{
	for (guint i = 0; i < graph->nodes->len; i++) {
		const struct provcap_graph_node *node = graph->nodes->pdata[i];
		const struct provcap_container *container = node->container;

		put_node(graph, node,
			 container ? container->details[PROVCAP_CONTAINER_ID] :
				     NULL);
	}
}

void provcap_container_put(struct provcap_graph *graph,
			   const struct provcap_container *container)
{
	const char *id = container->details[PROVCAP_CONTAINER_ID];
	size_t room = PROVCAP_PACKED_MAX;
	u8 *start, *at;

	for (int i = 0; i < PROVCAP_CONTAINER_DETAILS; i++)
		room += provcap_packed_text_room(container->details[i]);
	start = provcap_graph_scratch(graph, room);
	at = provcap_pack(start, graph->moment);
	for (int i = 0; i < PROVCAP_CONTAINER_DETAILS; i++)
		at = provcap_pack_text(at, container->details[i]);
	provcap_store_put(graph, PROVCAP_TABLE_CONTAINERS,
			  provcap_bytes_at(id, strlen(id)),
			  provcap_bytes_between(start, at));
}

/* Returns a new container, and sets the *@moment of its last change. */
struct provcap_container *provcap_container_unpack(struct provcap_bytes value,
						   u64 *moment)
{
	struct provcap_container *container = provcap_container_new();
	struct provcap_unpacker in = provcap_unpacker(value);
	char **id = &container->details[PROVCAP_CONTAINER_ID];

	*moment = provcap_unpack(&in);
	for (int i = 0; i < PROVCAP_CONTAINER_DETAILS; i++)
		container->details[i] = g_strdup(provcap_unpack_text(&in));
	*id = *id ?: g_strdup("");
	return container;
}

/* Returns NULL if @id is NULL, or if the graph has no such container. */
const struct provcap_container *
provcap_graph_container(struct provcap_graph *graph, const char *id)
{
	struct provcap_container *container =
		id ? g_hash_table_lookup(graph->containers, id) : NULL;
	struct provcap_bytes value;
	u64 moment;

	if (container || !id ||
	    !provcap_store_get(graph, PROVCAP_TABLE_CONTAINERS,
			       provcap_bytes_at(id, strlen(id)), &value))
		return container;
	container = provcap_container_unpack(value, &moment);
	if (strcmp(container->details[PROVCAP_CONTAINER_ID], id) != 0) {
		graph->damaged = true;
		provcap_container_unref(container);
		return NULL;
	}
	g_hash_table_insert(graph->containers,
			    container->details[PROVCAP_CONTAINER_ID],
			    container);
	return container;
}

/* What happened to @node in the part of the graph that has expired is older than the journal. */
static void forget_expired(const struct provcap_graph *graph,
			   struct provcap_graph_node *node)
{
	if (node->received < graph->first_moment)
		node->received = 0;
	if (!node->born || node->born >= graph->first_moment)
		return;
	node->born = 0;
	if (node->key.identity.kind == PROVCAP_NODE_PROCESS)
		node->traits |= PROVCAP_RAN_PROGRAM;
}

static struct provcap_graph_node *load(struct provcap_graph *graph,
				       guint number)
{
	struct provcap_graph_node node = { .number = number };
	const char **texts[] = texts_of(&node);
	struct provcap_bytes value;
	const char *container;

	if (!provcap_store_get(graph, PROVCAP_TABLE_NODES,
			       provcap_number_key(number), &value) ||
	    !provcap_node_unpack(&node, &container, value))
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		*texts[i] = provcap_graph_intern_text(graph, *texts[i]);
	node.addresses[1] = node.addresses[1] ?: node.addresses[0];
	node.container = provcap_graph_container(
		graph, provcap_graph_intern_text(graph, container));
	if (node.command && graph->redactor)
		node.command = provcap_command_mask(graph, node.command);
	forget_expired(graph, &node);
	return provcap_cache_add(graph, &node);
}

/* Returns NULL if the node has expired. */
struct provcap_graph_node *
provcap_graph_surviving_node(struct provcap_graph *graph, guint number)
{
	struct provcap_graph_node *node = provcap_cache_find(graph, number) ?:
						  load(graph, number);

	graph->damaged |= !node && number >= graph->first_node;
	return node ? provcap_follow_moves(node) : NULL;
}

/*
 * This never returns NULL. It is for the nodes of an edge, which cannot have expired. If one is
 * missing, the graph is marked as damaged, and an empty node stands in for it.
 */
struct provcap_graph_node *provcap_graph_node(struct provcap_graph *graph,
					      guint number)
{
	struct provcap_graph_node *node =
		provcap_graph_surviving_node(graph, number);

	if (node)
		return node;
	graph->damaged = true;
	return provcap_cache_add(
		graph, &(struct provcap_graph_node){ .number = number });
}

/* Returns NULL if no node has @key. */
struct provcap_graph_node *
provcap_graph_find(struct provcap_graph *graph,
		   const struct provcap_node_key *key)
{
	struct provcap_graph_node *node = provcap_cache_find_key(graph, key);
	u8 packed[PROVCAP_PACKED_KEY_MAX];
	struct provcap_unpacker in;
	struct provcap_bytes value;

	if (node)
		return provcap_follow_moves(node);
	if (!provcap_store_get(graph, PROVCAP_TABLE_KEYS,
			       provcap_bytes_between(
				       packed, provcap_pack_key(packed, key)),
			       &value))
		return NULL;
	in = provcap_unpacker(value);
	return provcap_graph_node(graph, provcap_unpack_number(&in));
}

/* The store learns of the new node from provcap_nodes_write_back(). */
struct provcap_graph_node *
provcap_graph_add_node(struct provcap_graph *graph,
		       const struct provcap_node_key *key)
{
	struct provcap_graph_node node = { .key = *key,
					   .number = ++graph->node_count,
					   .ended = PROVCAP_NEVER,
					   .time = graph->time,
					   .moved = provcap_last_move(graph) };

	return provcap_cache_add(graph, &node);
}
