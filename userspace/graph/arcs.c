// SPDX-License-Identifier: GPL-2.0
/* Arcs go straight to the database, and are read from it as they are needed. */
#include "graph.h"

void provcap_graph_add_arc(const struct provcap_arc *arc)
{
	provcap_db_run(arc->from->graph->db,
		       "INSERT INTO arc VALUES(?, ?, ?, ?, ?, ?, ?, ?)",
		       "llllllii", (u64)arc->from->index, (u64)arc->to->index,
		       arc->begin, arc->end, arc->time,
		       arc->end_time - arc->time, arc->type, arc->carries_data);
}

/* Those @into @vertex up to @moment, or those out of it from @moment on. */
sqlite3_stmt *provcap_graph_arcs_at(const struct provcap_vertex *vertex,
				    bool into, u64 moment)
{
	return provcap_db_query(
		vertex->graph->db,
		into ? "SELECT * FROM arc WHERE sink = ? AND began <= ? ORDER BY began DESC" :
		       "SELECT * FROM arc WHERE source = ? AND ended >= ? ORDER BY ended",
		"ll", (u64)vertex->index, moment);
}

/* In the order in which they began. */
sqlite3_stmt *provcap_graph_all_arcs(struct provcap_graph *graph)
{
	return provcap_db_query(graph->db,
				"SELECT * FROM arc ORDER BY began, rowid", "");
}

bool provcap_graph_next_arc(struct provcap_graph *graph, sqlite3_stmt *arcs,
			    struct provcap_arc *arc)
{
	if (!provcap_db_row(graph->db, arcs))
		return false;
	*arc = (struct provcap_arc){
		.from = provcap_graph_vertex(graph, provcap_db_number(arcs, 0)),
		.to = provcap_graph_vertex(graph, provcap_db_number(arcs, 1)),
		.begin = provcap_db_number(arcs, 2),
		.end = provcap_db_number(arcs, 3),
		.time = provcap_db_number(arcs, 4),
		.end_time =
			provcap_db_number(arcs, 4) + provcap_db_number(arcs, 5),
		.type = provcap_db_number(arcs, 6),
		.carries_data = provcap_db_number(arcs, 7),
	};
	if (!provcap_event_info(arc->type))
		provcap_db_reject(graph->db);
	return provcap_event_info(arc->type);
}

const char *provcap_arc_type_name(const struct provcap_arc *arc)
{
	return arc->type == PROVCAP_ARC_NETWORK ?
		       "network" :
		       provcap_event_info(arc->type)->name;
}
