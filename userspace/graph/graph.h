/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The provenance graph of one journal.
 *
 * Order is told by moments, which count the journal's records from 1. Clocks can
 * be set back, so they are only ever shown.
 */
#ifndef PROVCAP_GRAPH_H
#define PROVCAP_GRAPH_H

#include "lib/containers.h"
#include "lib/error.h"

#define PROVCAP_NEVER U64_MAX

struct provcap_vertex;

struct provcap_arc {
	struct provcap_vertex *from;
	struct provcap_vertex *to;
	struct provcap_arc *next_in; /* of @to */
	struct provcap_arc *next_out; /* of @from */
	u64 begin; /* data may have moved at any moment from here... */
	u64 end; /* ...to here */
	u64 time;
	u16 type; /* of the record */
	bool carries_data;
};

/* One version of a file that was run. */
struct provcap_version {
	const char *sha256; /* NULL if it was not hashed */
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

	u64 received; /* when data last came in, as far as is settled */
	/* Where a process runs, or where a file has @name. NULL for the host. */
	const struct provcap_container *container;

	bool unlinked; /* @name no longer leads to it */

	/* Of a process. */
	u32 pid;
	const char *command; /* the arguments, or NULL */
	const struct provcap_version *program; /* or NULL */
	bool ran_program; /* it began by exec, and is not a fork's copy */

	/* Of a socket: the two ends. */
	const char *addresses[2];
};

enum provcap_gap_cause {
	PROVCAP_GAP_LOSS,
	PROVCAP_GAP_UNRECORDED, /* no module, or a damaged journal */
	PROVCAP_GAP_POLICY,
	PROVCAP_GAP_BLINDNESS,
	PROVCAP_GAP_CAUSES
};

/* Something may have happened in this time that the journal does not hold. */
struct provcap_gap {
	enum provcap_gap_cause cause;
	u64 begin;
	u64 end;
	u64 lost; /* records */
};

struct provcap_graph {
	GPtrArray *vertices;
	GHashTable *by_id;
	/* For the host and each container, the last vertex to have each path. */
	GHashTable *paths;
	GPtrArray *containers; /* oldest first */
	GHashTable *versions;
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
					  struct provcap_vertex *to, u16 type,
					  u64 time);

const char *provcap_graph_keep(struct provcap_graph *graph, const char *bytes,
			       size_t size);

/* In paths.c. Each path is from provcap_graph_keep(), but for a lookup's. */
struct provcap_vertex *
provcap_graph_at_path(const struct provcap_graph *graph,
		      const struct provcap_container *container,
		      const char *path);
void provcap_graph_add_path(struct provcap_graph *graph,
			    const struct provcap_container *container,
			    const char *path, struct provcap_vertex *vertex);
void provcap_graph_move_children(struct provcap_graph *graph,
				 const struct provcap_container *container,
				 const char *from, const char *to);

#endif
