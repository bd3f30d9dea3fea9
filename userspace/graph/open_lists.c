// SPDX-License-Identifier: GPL-2.0
/*
 * Loads, changes and stores the lists of open edges. The table OPEN has the list of each node.
 * A key of MAPPERS is the number of a file and that of a process which has had it mapped when
 * the cache was written back. Whether it still has is for the list of the process to say.
 */
#include "cache.h"
#include "open_lists.h"
#include "store.h"

#define FIRST_ROOM 8
#define END_NUMBERS 5

/* The position of the first end that does not sort before @other and @lasting. */
static guint position_of(const struct provcap_open_ends *ends, guint other,
			 enum provcap_lasting lasting)
{
	guint low = 0, high = ends->count;

	while (low < high) {
		guint middle = low + (high - low) / 2;
		const struct provcap_open_end *end = &ends->at[middle];

		if (end->other < other ||
		    (end->other == other && end->lasting < lasting))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Returns NULL if there is no such end. Adding or removing one moves the others. */
struct provcap_open_end *provcap_open_find(const struct provcap_open_ends *ends,
					   guint other,
					   enum provcap_lasting lasting)
{
	guint at = position_of(ends, other, lasting);

	return at < ends->count && ends->at[at].other == other &&
			       ends->at[at].lasting == lasting ?
		       &ends->at[at] :
		       NULL;
}

/* Returns the end that is already there, or a new one of which the rest is zero. */
struct provcap_open_end *provcap_open_add(struct provcap_graph *graph,
					  struct provcap_open_ends *ends,
					  guint other,
					  enum provcap_lasting lasting)
{
	guint at = position_of(ends, other, lasting);

	if (at < ends->count && ends->at[at].other == other &&
	    ends->at[at].lasting == lasting)
		return &ends->at[at];
	if (ends->count == ends->room) {
		guint more = MAX(ends->room, FIRST_ROOM);

		graph->listed_bytes += more * sizeof(*ends->at);
		ends->room += more;
		ends->at =
			g_renew(struct provcap_open_end, ends->at, ends->room);
	}
	memmove(ends->at + at + 1, ends->at + at,
		(ends->count++ - at) * sizeof(*ends->at));
	ends->at[at] =
		(struct provcap_open_end){ .other = other, .lasting = lasting };
	return &ends->at[at];
}

void provcap_open_remove(struct provcap_graph *graph,
			 struct provcap_open_ends *ends,
			 struct provcap_open_end *end)
{
	memmove(end, end + 1, (ends->at + --ends->count - end) * sizeof(*end));
	if (ends->count)
		return;
	graph->listed_bytes -= ends->room * sizeof(*end);
	g_free(ends->at);
	*ends = (struct provcap_open_ends){ 0 };
}

static u8 *pack_ends(u8 *at, const struct provcap_open_ends *ends)
{
	at = provcap_pack(at, ends->count);
	for (guint i = 0; i < ends->count; i++) {
		const struct provcap_open_end *end = &ends->at[i];

		at = provcap_pack(at, end->other);
		at = provcap_pack(at, end->lasting << 1 | end->implied);
		at = provcap_pack(at, end->holds);
		at = provcap_pack(at, end->begin);
		at = provcap_pack(at, end->time);
	}
	return at;
}

static void unpack_ends(struct provcap_graph *graph,
			struct provcap_unpacker *in,
			struct provcap_open_ends *ends)
{
	for (u64 left = provcap_unpack(in); left && !in->failed; left--) {
		guint other = provcap_unpack(in);
		u64 kind = provcap_unpack(in);
		struct provcap_open_end *end = provcap_open_add(
			graph, ends, other, kind / 2 % PROVCAP_LASTING_LIMIT);

		end->implied = kind & 1;
		end->holds = provcap_unpack(in);
		end->begin = provcap_unpack(in);
		end->time = provcap_unpack(in);
	}
}

/* This never returns NULL. */
struct provcap_open_list *provcap_open_list(struct provcap_graph_node *node)
{
	struct provcap_unpacker in;
	struct provcap_bytes value;

	if (node->open)
		return node->open;
	node->open = g_new0(struct provcap_open_list, 1);
	node->graph->listed_bytes += sizeof(*node->open);
	if (node->traits & PROVCAP_HAS_OPEN_LIST &&
	    provcap_store_get(node->graph, PROVCAP_TABLE_OPEN,
			      provcap_number_key(node->number), &value)) {
		in = provcap_unpacker(value);
		unpack_ends(node->graph, &in, &node->open->into);
		unpack_ends(node->graph, &in, &node->open->out_of);
		node->graph->damaged |= in.failed;
	}
	return node->open;
}

/* This brings the other nodes into the cache, so that they do not expire before the list. */
static void list_as_mapper(const struct provcap_graph_node *node)
{
	const struct provcap_open_list *list = node->open;
	u8 key[2 * PROVCAP_NUMBER_SIZE];

	for (guint i = 0; i < list->out_of.count; i++)
		provcap_graph_node(node->graph, list->out_of.at[i].other);
	for (guint i = 0; i < list->into.count; i++) {
		struct provcap_graph_node *source =
			provcap_graph_node(node->graph, list->into.at[i].other);

		if (source->kind == PROVCAP_NODE_PROCESS)
			continue;
		source->traits |= PROVCAP_HAS_MAPPERS;
		provcap_pack_number(provcap_pack_number(key, source->number),
				    node->number);
		provcap_store_put(node->graph, PROVCAP_TABLE_MAPPERS,
				  provcap_bytes_of(key), PROVCAP_NO_BYTES);
	}
}

static void put_list(struct provcap_graph_node *node)
{
	const struct provcap_open_list *list = node->open;
	size_t count = (size_t)list->into.count + list->out_of.count;
	u8 *start, *end;

	if (!count && !(node->traits & PROVCAP_HAS_OPEN_LIST))
		return;
	node->traits &= ~PROVCAP_HAS_OPEN_LIST;
	node->traits |= count ? PROVCAP_HAS_OPEN_LIST : 0;
	list_as_mapper(node);
	start = provcap_graph_scratch(node->graph, (2 + count * END_NUMBERS) *
							   PROVCAP_PACKED_MAX);
	end = pack_ends(pack_ends(start, &list->into), &list->out_of);
	provcap_store_put(node->graph, PROVCAP_TABLE_OPEN,
			  provcap_number_key(node->number),
			  provcap_bytes_between(start, count ? end : start));
}

/* Call this before the nodes are written back, since it changes their traits. */
void provcap_open_lists_write_back(struct provcap_graph *graph)
{
	for (guint i = 0; i < graph->nodes->len; i++) {
		struct provcap_graph_node *node = graph->nodes->pdata[i];

		if (node->open)
			put_list(node);
	}
}

static void add_sink(GArray *sinks, guint number)
{
	if (!sinks->len ||
	    g_array_index(sinks, guint, sinks->len - 1) != number)
		g_array_append_val(sinks, number);
}

static bool take_mapper(void *sinks, struct provcap_bytes key,
			struct provcap_bytes value)
{
	struct provcap_unpacker in = provcap_unpacker(key);

	provcap_unpack_number(&in);
	add_sink(sinks, provcap_unpack_number(&in));
	return true;
}

static bool take_owner(void *sinks, struct provcap_bytes key,
		       struct provcap_bytes value)
{
	struct provcap_unpacker in = provcap_unpacker(key);

	if (value.size)
		add_sink(sinks, provcap_unpack_number(&in));
	return true;
}

/*
 * Returns a new array of the numbers, in order, of the nodes that may have an open edge from
 * @source or, if that is NULL, from any node. The lists must have been written back.
 */
GArray *provcap_open_sinks(struct provcap_graph *graph,
			   struct provcap_graph_node *source)
{
	GArray *sinks = g_array_new(FALSE, FALSE, sizeof(guint));
	struct provcap_scan scan = { .table = PROVCAP_TABLE_OPEN,
				     .visit = take_owner,
				     .context = sinks };
	u8 key[PROVCAP_NUMBER_SIZE];

	if (!source) {
		provcap_store_scan(graph, scan);
	} else if (source->traits & PROVCAP_HAS_MAPPERS) {
		provcap_pack_number(key, source->number);
		scan.table = PROVCAP_TABLE_MAPPERS;
		scan.prefix = provcap_bytes_of(key);
		scan.visit = take_mapper;
		provcap_store_scan(graph, scan);
	} else if (provcap_has_open_list(source)) {
		const struct provcap_open_ends *ends =
			&provcap_open_list(source)->out_of;

		for (guint i = 0; i < ends->count; i++)
			add_sink(sinks, ends->at[i].other);
	}
	return sinks;
}

/*
 * Whether @from may have received data after the moment @since, either by a record or along
 * open edges. What came from @to does not count, since the question is what it has got.
 */
bool provcap_open_has_carried(struct provcap_graph_node *from,
			      const struct provcap_graph_node *to, u64 since)
{
	g_autoptr(GHashTable) seen = NULL;
	g_autoptr(GPtrArray) queue = NULL;

	if (from->received > since || !provcap_has_open_list(from))
		return from->received > since;
	seen = g_hash_table_new(NULL, NULL);
	queue = g_ptr_array_new();
	g_hash_table_add(seen, from);
	g_hash_table_add(seen, (void *)to);
	g_ptr_array_add(queue, from);
	for (guint i = 0; i < queue->len; i++) {
		const struct provcap_open_ends *ends =
			&provcap_open_list(queue->pdata[i])->into;

		for (guint j = 0; j < ends->count; j++) {
			struct provcap_graph_node *source = provcap_graph_node(
				from->graph, ends->at[j].other);

			if (source != to && source->received > since)
				return true;
			if (provcap_has_open_list(source) &&
			    g_hash_table_add(seen, source))
				g_ptr_array_add(queue, source);
		}
	}
	return false;
}

/* The edge of a burst has the type of the records that it stands for. */
static u16 type_of_burst(const struct provcap_graph_node *from,
			 const struct provcap_graph_node *to)
{
	if (to->kind != PROVCAP_NODE_PROCESS)
		return to->kind == PROVCAP_NODE_PIPE ?
			       PROVCAP_EVENT_PIPE_WRITE :
			       PROVCAP_EVENT_SOCKET_SEND;
	return from->kind == PROVCAP_NODE_PIPE ? PROVCAP_EVENT_PIPE_READ :
						 PROVCAP_EVENT_SOCKET_RECEIVE;
}

/* Returns the edge whose @end is in the list of @to. It is open up to the last moment. */
struct provcap_graph_edge provcap_open_edge(struct provcap_graph_node *from,
					    struct provcap_graph_node *to,
					    const struct provcap_open_end *end)
{
	static const u16 types[PROVCAP_LASTING_LIMIT] = {
		[PROVCAP_MOMENTARY] = PROVCAP_EVENT_FILE_MAP,
		[PROVCAP_PRIVATE_MAPPING] = PROVCAP_EVENT_FILE_MAP,
		[PROVCAP_SHARED_MAPPING] = PROVCAP_EVENT_FILE_MAP,
		[PROVCAP_SHARED_ADDRESS_SPACE] = PROVCAP_EVENT_PROCESS_FORK,
		[PROVCAP_PTRACE] = PROVCAP_EVENT_PROCESS_TRACE,
	};

	return (struct provcap_graph_edge){
		.from = from,
		.to = to,
		.begin = end->begin,
		.end = to->graph->moment,
		.time = end->time,
		.end_time = to->graph->time,
		.type = end->lasting == PROVCAP_BURST ?
				type_of_burst(
					from  ?:
						provcap_graph_node(to->graph,
								   end->other),
					to) :
				types[end->lasting],
		.carries_data = true,
		.lasting = end->lasting,
		.open = true,
	};
}
