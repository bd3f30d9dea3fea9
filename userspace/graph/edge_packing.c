// SPDX-License-Identifier: GPL-2.0
/*
 * Packs each edge into two tables. A key of EDGES_OUT_OF is the source, the edge's last moment,
 * and when the edge was put. A key of EDGES_INTO is the sink, its first moment and the same,
 * with all but the sink complemented so that the latest comes first.
 */
#include "edges.h"

#define KEY_MAX \
	(PROVCAP_NUMBER_SIZE + PROVCAP_MOMENT_SIZE + 2 * PROVCAP_PACKED_MAX)
#define VALUE_MAX (9 * PROVCAP_PACKED_MAX)

/* Where the small members of an edge lie in one number. */
enum {
	CARRIES_DATA,
	EMPTIES,
	SIDE,
	INFERRED = SIDE + 2,
	LASTING = INFERRED + 2,
};

static void complement(u8 *at, const u8 *end)
{
	for (; at < end; at++)
		*at = ~*at;
}

static void put_stored(struct provcap_graph *graph, enum provcap_table table,
		       const struct provcap_stored_edge *stored)
{
	const struct provcap_graph_edge *edge = &stored->edge;
	bool inward = table == PROVCAP_TABLE_EDGES_INTO;
	u64 moment = inward ? edge->begin : edge->end;
	guint near = inward ? stored->to : stored->from;
	u8 key[KEY_MAX], value[VALUE_MAX], *end, *at;

	end = provcap_pack_number(key, near);
	end = provcap_pack_fixed(end, moment, PROVCAP_MOMENT_SIZE);
	end = provcap_pack(end, stored->put - moment);
	end = provcap_pack(end, stored->order);
	if (inward)
		complement(key + PROVCAP_NUMBER_SIZE, end);

	at = provcap_pack(value, inward ? stored->from : stored->to);
	at = provcap_pack(at, edge->end - edge->begin);
	at = provcap_pack_signed(at, edge->end_time - edge->time);
	at = provcap_pack(at, edge->restated);
	at = provcap_pack(at, edge->type);
	at = provcap_pack(at, edge->carries_data << CARRIES_DATA |
				      edge->actor.empties << EMPTIES |
				      edge->actor.side << SIDE |
				      edge->inferred << INFERRED |
				      edge->lasting << LASTING);
	at = provcap_pack(at, edge->actor.thread);
	at = provcap_pack(at, edge->actor.socket);
	at = provcap_pack(at, edge->time);
	provcap_store_put(graph, table, provcap_bytes_between(key, end),
			  provcap_bytes_between(value, at));
}

void provcap_put_edge(const struct provcap_graph_edge *edge)
{
	struct provcap_graph *graph = edge->to->graph;
	struct provcap_stored_edge stored = { edge->from->number,
					      edge->to->number, graph->moment,
					      graph->puts++, *edge };

	graph->earliest_edge =
		MIN(graph->earliest_edge, MIN(edge->time, edge->end_time));
	graph->latest_edge =
		MAX(graph->latest_edge, MAX(edge->time, edge->end_time));
	put_stored(graph, PROVCAP_TABLE_EDGES_INTO, &stored);
	put_stored(graph, PROVCAP_TABLE_EDGES_OUT_OF, &stored);
}

static void unpack_details(struct provcap_unpacker *in,
			   struct provcap_graph_edge *edge)
{
	u64 duration = provcap_unpack_signed(in), flags;

	edge->restated = provcap_unpack(in);
	edge->type = provcap_unpack(in);
	flags = provcap_unpack(in);
	edge->carries_data = flags >> CARRIES_DATA & 1;
	edge->actor.empties = flags >> EMPTIES & 1;
	edge->actor.side = flags >> SIDE & 3;
	edge->inferred = flags >> INFERRED & 3;
	edge->lasting = (flags >> LASTING) % PROVCAP_LASTING_LIMIT;
	edge->actor.thread = provcap_unpack(in);
	edge->actor.socket = provcap_unpack(in);
	edge->time = provcap_unpack(in);
	edge->end_time = edge->time + duration;
}

/* Returns false if the bytes are not those of an edge. */
bool provcap_stored_edge_unpack(struct provcap_stored_edge *stored,
				enum provcap_table table,
				struct provcap_bytes key,
				struct provcap_bytes value)
{
	bool inward = table == PROVCAP_TABLE_EDGES_INTO;
	struct provcap_graph_edge *edge = &stored->edge;
	struct provcap_unpacker in;
	u64 moment, span;
	u8 plain[KEY_MAX];

	if (key.size > sizeof(plain))
		return false;
	memcpy(plain, key.data, key.size);
	if (inward)
		complement(plain + PROVCAP_NUMBER_SIZE, plain + key.size);
	*stored = (struct provcap_stored_edge){ 0 };
	in = provcap_unpacker(provcap_bytes_at(plain, key.size));
	*(inward ? &stored->to : &stored->from) = provcap_unpack_number(&in);
	moment = provcap_unpack_fixed(&in, PROVCAP_MOMENT_SIZE);
	stored->put = moment + provcap_unpack(&in);
	stored->order = provcap_unpack(&in);

	in = provcap_unpacker(value);
	*(inward ? &stored->from : &stored->to) = provcap_unpack(&in);
	span = provcap_unpack(&in);
	edge->begin = inward ? moment : moment - span;
	edge->end = edge->begin + span;
	unpack_details(&in, edge);
	return !in.failed && provcap_event_info(edge->type);
}
