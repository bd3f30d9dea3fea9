/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The provenance graph of one journal: its nodes, edges and gaps.
 *
 * The graph is kept in a store (store.h). A struct provcap_graph is a cache in front
 * of that, which holds the nodes that have been asked for, so that each node has one
 * address while it is in use.
 *
 * Order is given by moments: the first record of the journal is moment 1, the next is
 * moment 2, and so on. A clock can be set back, so times never decide the order. Moments and
 * the numbers of nodes do not change when the oldest part of a graph expires.
 */
#ifndef PROVCAP_GRAPH_H
#define PROVCAP_GRAPH_H

#include "key.h"
#include "records/containers.h"
#include "util/arena.h"
#include "util/hash_index.h"

/* A moment that is later than all others. */
#define PROVCAP_NEVER ((u64)G_MAXINT64)

/* A moment, and the time of its record. */
struct provcap_instant {
	u64 moment;
	u64 time;
};

enum provcap_trait {
	/* Its name no longer leads to it. */
	PROVCAP_UNLINKED = 1 << 0,
	/* It was run, or was given permission to be run. */
	PROVCAP_EXECUTABLE = 1 << 1,
	/* The process began with an exec, and not with a fork. */
	PROVCAP_RAN_PROGRAM = 1 << 2,
	PROVCAP_NEW_CREDENTIALS = 1 << 3,
	/* The journal has the connect or the accept that opened this connection. */
	PROVCAP_OPENED = 1 << 4,
	/* Which of the socket's two addresses this host has used as its own. */
	PROVCAP_FIRST_IS_OURS = 1 << 5,
	PROVCAP_SECOND_IS_OURS = 1 << 6,
	PROVCAP_OVER_IP = 1 << 7,
	/* The file can get another identity, when it leaves the cache or is mounted again. */
	PROVCAP_UNSTABLE_IDENTITY = 1 << 8,
	/* The file is taken to be one that the graph has under an earlier identity. */
	PROVCAP_SUCCESSOR = 1 << 9,
	/* A later file has had the same identity. Only the first use has this. */
	PROVCAP_REUSED = 1 << 10,
	/* The file has had more than one name at a time. */
	PROVCAP_LINKED = 1 << 11,
	/* The journal has the removal of its last name. */
	PROVCAP_DELETED = 1 << 12,
	/* Its name does not lead to it from the host's root. */
	PROVCAP_OTHER_ROOT = 1 << 13,
	/* The process has received on a socket, and so may serve requests. */
	PROVCAP_RECEIVES = 1 << 14,
	/* These spare a look into the store, for the many nodes that have no such entries. */
	PROVCAP_HAS_OPEN_LIST = 1 << 15,
	PROVCAP_HAS_MAPPERS = 1 << 16,
};

/* One version of a program's file. The recorder hashes each version once. */
struct provcap_program_version {
	u64 file; /* the number of the file's node, or zero if it is not known */
	s64 size;
	s64 changed; /* the status change time */
};

/* A node's strings belong to its graph, and may hold any byte but NUL. */
struct provcap_graph_node {
	struct provcap_graph *graph;
	struct provcap_node_key key;
	guint number; /* counts from 1, in the order in which nodes first appear */
	enum provcap_node_kind kind;
	const char *
		name; /* a path, a program or a pair of addresses; never NULL */
	u64 born; /* zero if it is older than the journal */
	u64 ended; /* PROVCAP_NEVER, unless it is a process that has ended */
	u64 ended_time;
	/* The last moment at which data came in. Open lasting edges do not count yet. */
	u64 received;
	u64 time; /* of its first record */
	/* Where a process runs, or where a file is called @name. NULL is the host. */
	const struct provcap_container *container;
	guint traits;

	/* The host's path of a file that was named in a container or another root, or NULL. */
	const char *host_path;

	/* Only a process has these. */
	u32 pid;
	const char *command; /* the arguments, or NULL */
	struct provcap_program_version program;
	/* Who it ran as when it last made an edge. A name is the host's, or else "uid N". */
	u32 uid;
	u32 session; /* zero without a login, and then @login is NULL */
	const char *user;
	const char *login;

	/*
	 * Only a file has this: at the moment @seen, its status change time was @since. Of all
	 * such observations, it is the one that vouches for the longest time.
	 */
	struct provcap_unchanged {
		u64 since;
		u64 seen;
		u64 duration;
	} unchanged;

	/* Only a socket has these: its two ends, the client's first. */
	const char *addresses[2];
	const char *domain; /* the name that the client looked up, or NULL */

	/* The last move of a large folder that its names have followed. See moves.h. */
	u64 moved;
	struct provcap_open_list
		*open; /* NULL until it is needed; see open_lists.h */

	/* These are not stored. provcap_graph_describe() sets them. */
	const char *sha256; /* of @program, or NULL */
	bool changed; /* some edge leads to the node */
};

/* Why an edge lasts: data can move along it at any time, with no record. */
enum provcap_lasting {
	PROVCAP_MOMENTARY,
	/* Even a private mapping shows what is later written to its file. */
	PROVCAP_PRIVATE_MAPPING,
	PROVCAP_SHARED_MAPPING,
	PROVCAP_SHARED_ADDRESS_SPACE,
	PROVCAP_PTRACE,
	PROVCAP_BURST, /* see bursts.h */
	PROVCAP_LASTING_LIMIT
};

/* Why the builder has added an edge that no record makes. */
enum provcap_inference {
	PROVCAP_RECORDED,
	PROVCAP_SAME_FILE, /* see files.h */
	PROVCAP_COPIED_FILE, /* see copies.h */
	PROVCAP_REPEATED_READ, /* see actors.h */
	PROVCAP_INFERENCE_LIMIT
};

/* The type of an edge that joins the two ends of a connection, between hosts or across NAT. */
#define PROVCAP_NETWORK_EDGE 0

/* Who made an edge, more exactly than its process says. Zero stands for not known. */
struct provcap_actor {
	u32 thread;
	u32 socket; /* the inode of the process's own socket */
	u8 side; /* 1 or 2: which of the two addresses of an IP channel is the process's own */
	bool empties; /* the edge is a truncation to no bytes */
};

struct provcap_graph_edge {
	struct provcap_graph_node *from;
	struct provcap_graph_node *to;
	/* Data may have moved at any moment from @begin to @end. */
	u64 begin;
	u64 end;
	/* The times of those two moments. */
	u64 time;
	u64 end_time;
	u16 type; /* the type of the record that made it */
	bool carries_data;
	enum provcap_lasting lasting;
	/* It lasts, and has not ended yet. Its end is then the graph's last moment. */
	bool open;
	/* An inferred edge has the type of a copy-up, which also leads from file to file. */
	enum provcap_inference inferred;
	struct provcap_actor actor; /* only a momentary edge has one */
	/*
	 * If this is not zero, the edge stands in for the exec of a process, and counts only
	 * once that has expired. This is the first moment of the segment that restated it.
	 */
	u64 restated;
};

struct provcap_graph {
	struct provcap_store *store;
	char host[sizeof(((struct provcap_origin *)0)->host)];
	/* Its position from 1 among several journals, or zero if it is alone. */
	int position;
	u64 moment; /* of the last record */
	u64 time; /* of that record */
	u64 silent_until; /* if not zero, its host has sent nothing from then until this time */
	guint node_count;
	guint puts; /* counts edges and log entries within the last moment, to keep them in order */
	guint path_puts; /* the same for paths */
	/* Earlier moments have expired, and so have earlier nodes, unless they came up again. */
	u64 first_moment;
	guint first_node;
	/* The times that the edges span which were put since someone last reset these. */
	u64 earliest_edge;
	u64 latest_edge;
	/* The store lacks a node that it should have, so no answer can be trusted. */
	bool damaged;

	/* If a reader sets this, the command lines of the nodes that it gets are masked. */
	const struct provcap_redactor *redactor;

	/* The cache, which is private to this folder. */
	struct provcap_arena arena; /* has the nodes and the strings */
	GPtrArray *nodes;
	struct provcap_hash_index by_number;
	struct provcap_hash_index by_key;
	GPtrArray *strings;
	struct provcap_hash_index by_text;
	GHashTable *containers; /* by id */
	GHashTable *holders; /* the node that has a path */
	GHashTable *masked; /* each command line without its secrets */
	GArray *moves; /* NULL until they are read from the store */
	GByteArray *scratch; /* see provcap_graph_scratch() */
	size_t listed_bytes; /* in the open lists, roughly */
};

struct provcap_graph *provcap_graph_new(struct provcap_store *store);
void provcap_graph_free(struct provcap_graph *graph);

size_t provcap_graph_cached_bytes(const struct provcap_graph *graph);
/* Returns whether it has emptied the cache, so that no node, container or string is valid. */
bool provcap_graph_trim(struct provcap_graph *graph);

const char *provcap_graph_intern(struct provcap_graph *graph, const char *bytes,
				 size_t size);
const struct provcap_container *
provcap_graph_container(struct provcap_graph *graph, const char *id);

struct provcap_graph_node *provcap_graph_node(struct provcap_graph *graph,
					      guint number);
struct provcap_graph_node *
provcap_graph_surviving_node(struct provcap_graph *graph, guint number);
struct provcap_graph_node *
provcap_graph_find(struct provcap_graph *graph,
		   const struct provcap_node_key *key);
struct provcap_graph_node *
provcap_graph_add_node(struct provcap_graph *graph,
		       const struct provcap_node_key *key);

void provcap_graph_describe(struct provcap_graph_node *node);
bool provcap_leaves_host(const struct provcap_graph_node *socket);
char *provcap_graph_node_id(const struct provcap_graph_node *node);
const char *provcap_edge_type_name(const struct provcap_graph_edge *edge);

#endif
