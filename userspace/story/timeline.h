/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A timeline is the edges of one process or channel, in order. For a hub it has only those
 * around one moment, so a story costs no more for a longer journal.
 */
#ifndef PROVCAP_TIMELINE_H
#define PROVCAP_TIMELINE_H

#include "graph/graph.h"

/* The unit of what a process does before its first request or command. */
#define PROVCAP_FIRST_UNIT 0
/* The unit of what a server does for no request that can be told. */
#define PROVCAP_NO_UNIT PROVCAP_NEVER
/* Stands for all units, where a process is the target. */
#define PROVCAP_EVERY_UNIT (PROVCAP_NEVER - 1)

struct provcap_act {
	struct provcap_graph_edge edge;
	struct provcap_graph_node
		*other; /* the node at the other end of the edge */
	bool inward;

	bool begins_burst; /* the next act is the burst that its record began */

	/* units.c sets the rest, for a process. A unit is known by the moment at which it began. */
	u64 unit;
	/* The thread read the same channel again next, so this read may only have begun to wait. */
	bool waits;
	/* In a server: the thread turned to another request while this burst went on. */
	bool outlasts_request;
	/* In a server: this burst has one in the other direction beside it, so it is many requests. */
	bool is_dialogue;
	/* In a server: a token for the client's connection that the act uses, or NULL. */
	const void *channel;
	/*
	 * For an output of a relay, the last input that it could have passed on. For that of a
	 * server, the accept of the client that has handed it the terminal. Otherwise NULL.
	 */
	const struct provcap_act *last_input;
	/* For a fork, the process that ran its command. process_rules.c sets this when it needs it. */
	const struct provcap_graph_node *command;
};

/* How a process behaves, which decides how its work is divided into units. */
enum provcap_role {
	PROVCAP_PLAIN, /* it does one job */
	PROVCAP_SERVER, /* it takes requests from sockets */
	PROVCAP_SHELL, /* it starts what is typed on a terminal */
	PROVCAP_LAUNCHER, /* it starts many processes, or does so over a long time */
	PROVCAP_RELAY, /* it reads and writes in turns */
};

struct provcap_timeline {
	struct provcap_graph_node *node;
	GArray *acts; /* by the moment at which each began */
	GPtrArray *
		bursts; /* those of the acts that are bursts, in the same order */
	u64 first, last; /* it has every momentary edge between these moments */
	int reach; /* with which it was loaded */

	/* units.c sets the rest, for a process. */
	enum provcap_role role;
	bool has_many_clients;
	GHashTable *own_pipes; /* those that it both writes and reads */
};

/* @reach is about how many edges are loaded in each direction, and on each side of @moment. */
struct provcap_timeline *provcap_timeline_load(struct provcap_graph_node *node,
					       u64 moment, int reach);
void provcap_timeline_free(void *timeline);
/* The act that is @edge, or NULL. */
const struct provcap_act *
provcap_timeline_find(const struct provcap_timeline *timeline,
		      const struct provcap_graph_edge *edge);
/* The index of the first act that begins at @moment or later. */
guint provcap_timeline_index(const struct provcap_timeline *timeline,
			     u64 moment);
/* The time of the first act from @moment on, or else of the last act. */
u64 provcap_timeline_time(const struct provcap_timeline *timeline, u64 moment);
/* The last input on the channel of @output that had begun by @moment, or NULL. */
const struct provcap_act *
provcap_timeline_last_input(const struct provcap_timeline *timeline,
			    const struct provcap_act *output, u64 moment);
/* The last act that @thread began by @moment, or NULL. */
const struct provcap_act *
provcap_timeline_latest(const struct provcap_timeline *timeline, u32 thread,
			u64 moment);

static inline struct provcap_act *
provcap_act_at(const struct provcap_timeline *timeline, guint index)
{
	return &g_array_index(timeline->acts, struct provcap_act, index);
}

static inline bool provcap_is_burst(const struct provcap_graph_edge *edge)
{
	return edge->lasting == PROVCAP_BURST;
}

/* Whether reading @node takes its data away. */
static inline bool provcap_is_stream(const struct provcap_graph_node *node)
{
	return node->kind == PROVCAP_NODE_PIPE ||
	       node->kind == PROVCAP_NODE_SOCKET ||
	       node->kind == PROVCAP_NODE_TERMINAL ||
	       node->kind == PROVCAP_NODE_QUEUE;
}

/* A terminal is two nodes, which its identity tells apart. */
static inline bool provcap_is_keyboard(const struct provcap_graph_node *node)
{
	return node->kind == PROVCAP_NODE_TERMINAL &&
	       !node->key.identity.generation;
}

static inline bool provcap_is_screen(const struct provcap_graph_node *node)
{
	return node->kind == PROVCAP_NODE_TERMINAL &&
	       node->key.identity.generation;
}

/* Whether @edge leads from a process to its child, or to itself after an exec. */
static inline bool provcap_is_lineage(const struct provcap_graph_edge *edge)
{
	return edge->from->kind == PROVCAP_NODE_PROCESS && !edge->lasting &&
	       (edge->type == PROVCAP_EVENT_PROCESS_FORK ||
		edge->type == PROVCAP_EVENT_PROCESS_EXEC ||
		edge->type == PROVCAP_EVENT_PROCESS_PRESENT);
}

#endif
