/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The provenance graph of one journal.
 *
 * Order is told by moments, which count the journal's records from 1. Clocks can
 * be set back, so they are only ever shown.
 */
#ifndef PROVCAP_GRAPH_H
#define PROVCAP_GRAPH_H

#include "lib/entry.h"
#include "lib/error.h"

#define PROVCAP_NEVER U64_MAX

struct provcap_vertex;

struct provcap_arc {
	struct provcap_vertex *from;
	struct provcap_vertex *to;
	struct provcap_arc *next_in; /* of @to, newest first */
	struct provcap_arc *next_out; /* of @from, newest first */
	u64 begin; /* data may have moved at any moment from here... */
	u64 end; /* ...to here */
	u64 time;
	u16 type; /* of the record */
	bool carries_data;
};

struct provcap_vertex {
	char *id;
	enum provcap_node_kind kind;
	guint index; /* in the graph's vertices */
	/* A path, a program or a pair of addresses. Any bytes but NUL. */
	const char *name;
	struct provcap_arc *in;
	struct provcap_arc *out;
	u64 born; /* zero if before recording began */
	u64 ended; /* PROVCAP_NEVER unless it is a process that is gone */

	bool unlinked; /* @name no longer leads to it */

	/* Of a process. */
	u32 pid;
	const char *command; /* the arguments, or NULL */
	bool ran_program; /* it began by exec, and is not a fork's copy */

	/* Of a socket: the two ends. */
	const char *addresses[2];
};

/* Something may have happened at @moment that the journal does not hold. */
struct provcap_gap {
	u64 moment;
	u64 lost; /* records, or zero if that is not known */
};

struct provcap_graph {
	GPtrArray *vertices;
	GHashTable *by_id;
	GTree *by_path; /* the vertex that most recently had each path */
	GArray *gaps;
	GStringChunk *strings;
	u64 moment; /* of the last record */
};

struct provcap_graph *provcap_graph_new(void);
void provcap_graph_free(struct provcap_graph *graph);

struct provcap_vertex *provcap_graph_add_vertex(struct provcap_graph *graph,
						const char *id,
						enum provcap_node_kind kind);
struct provcap_arc *provcap_graph_add_arc(struct provcap_graph *graph,
					  struct provcap_vertex *from,
					  struct provcap_vertex *to,
					  const struct provcap_record *record);
void provcap_graph_add_gap(struct provcap_graph *graph, u64 lost);

const char *provcap_graph_keep(struct provcap_graph *graph, const char *bytes,
			       size_t size);
void provcap_graph_set_path(struct provcap_graph *graph,
			    struct provcap_vertex *vertex, const char *path);
void provcap_graph_move_children(struct provcap_graph *graph, const char *from,
				 const char *to);

#endif
