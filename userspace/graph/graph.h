/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The provenance graph of one journal. It lives in a database; the vertices in
 * memory are those that have been asked for since it was last stored.
 *
 * Order is told by moments, which count the journal's records from 1. Clocks can
 * be set back, so they are only ever shown.
 */
#ifndef PROVCAP_GRAPH_H
#define PROVCAP_GRAPH_H

#include "index/db.h"
#include "records/containers.h"

#define PROVCAP_NEVER ((u64)G_MAXINT64)

/* As the type of an arc: it joins the two ends of a connection between hosts. */
#define PROVCAP_ARC_NETWORK 0

struct provcap_arc {
	struct provcap_vertex *from;
	struct provcap_vertex *to;
	u64 begin; /* data may have moved at any moment from here... */
	u64 end; /* ...to here */
	u64 time;
	u64 end_time;
	u16 type; /* of the record */
	bool carries_data;
};

enum provcap_trait {
	PROVCAP_UNLINKED = 1 << 0, /* its name no longer leads to it */
	PROVCAP_EXECUTABLE = 1 << 1, /* it was run, or allowed to be */
	PROVCAP_RAN_PROGRAM = 1 << 2, /* it began by exec, and not by fork */
	PROVCAP_NEW_CREDENTIALS = 1 << 3,
	PROVCAP_OPENED = 1 << 4, /* the journal has its connect or accept */
	PROVCAP_FIRST_IS_OURS = 1 << 5, /* of its addresses */
	PROVCAP_SECOND_IS_OURS = 1 << 6,
	PROVCAP_OVER_IP = 1 << 7,
};

/* Its strings are the graph's, and any bytes but NUL. */
struct provcap_vertex {
	struct provcap_graph *graph;
	guint index; /* from 1, in order of first sight */
	enum provcap_node_kind kind;
	const char *id;
	const char *name; /* a path, a program or a pair of addresses */
	u64 born; /* zero if before recording began */
	u64 ended; /* PROVCAP_NEVER unless it is a process that is gone */
	u64 received; /* when data last came in, as far as is settled */
	u64 time; /* of its first record */
	/* Where a process runs, or where a file has @name. NULL for the host. */
	const struct provcap_container *container;
	guint traits;

	/* Of a process. */
	u32 pid;
	const char *command; /* the arguments, or NULL */
	const char *program; /* the version of the file that it runs, or NULL */

	/* Of a socket: the two ends. */
	const char *addresses[2];

	/* Set only by provcap_graph_describe(). */
	const char *sha256; /* of @program, or NULL */
	bool changed; /* some arc leads to it */
};

enum provcap_gap_cause {
	PROVCAP_GAP_LOSS,
	PROVCAP_GAP_UNRECORDED, /* no module, or a damaged journal */
	PROVCAP_GAP_POLICY,
	PROVCAP_GAP_BLINDNESS,
	PROVCAP_GAP_CAUSES
};

struct provcap_graph {
	struct provcap_db *db;
	char host[sizeof(((struct provcap_origin *)0)->host)];
	/* Among several journals, its place from 1; ids then end with "@" and this. */
	int position;
	u64 moment; /* of the last record */
	u64 time; /* of that record */
	guint vertex_count;
	size_t weight; /* roughly, the bytes in memory */

	/* Private. */
	GHashTable *by_index;
	GHashTable *by_id;
	GHashTable *containers; /* by id */
	GHashTable *paths;
	GStringChunk *strings;
};

struct provcap_graph *provcap_graph_open(const char *path);
void provcap_graph_close(struct provcap_graph *graph);

void provcap_graph_store(struct provcap_graph *graph);
/* After this no vertex, container or string is in memory. */
void provcap_graph_forget(struct provcap_graph *graph);
void provcap_graph_trim(struct provcap_graph *graph);

const char *provcap_graph_keep(struct provcap_graph *graph, const char *bytes,
			       size_t size);
const struct provcap_container *
provcap_graph_container(struct provcap_graph *graph, const char *id,
			const struct provcap_container *if_new);

struct provcap_vertex *provcap_graph_vertex(struct provcap_graph *graph,
					    u64 index);
struct provcap_vertex *provcap_graph_find(struct provcap_graph *graph,
					  const char *id);
struct provcap_vertex *provcap_graph_add_vertex(struct provcap_graph *graph,
						const char *id,
						enum provcap_node_kind kind);
void provcap_graph_describe(struct provcap_vertex *vertex);
char *provcap_vertex_id(const struct provcap_vertex *vertex);

/* In arcs.c. */
void provcap_graph_add_arc(const struct provcap_arc *arc);
sqlite3_stmt *provcap_graph_arcs_at(const struct provcap_vertex *vertex,
				    bool into, u64 moment);
sqlite3_stmt *provcap_graph_all_arcs(struct provcap_graph *graph);
bool provcap_graph_next_arc(struct provcap_graph *graph, sqlite3_stmt *arcs,
			    struct provcap_arc *arc);
const char *provcap_arc_type_name(const struct provcap_arc *arc);

/* In paths.c. Each path is from provcap_graph_keep(). */
struct provcap_vertex *
provcap_graph_at_path(struct provcap_graph *graph,
		      const struct provcap_container *container,
		      const char *path);
void provcap_graph_add_path(const struct provcap_container *container,
			    const char *path, struct provcap_vertex *vertex);
void provcap_graph_move_children(struct provcap_graph *graph,
				 const struct provcap_container *container,
				 const char *from, const char *to);

#endif
