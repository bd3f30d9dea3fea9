/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The interface to a store, which is whatever holds a graph. The builder writes a
 * graph through it, and traces and exports read one through it. They know nothing
 * else of storage. index/sqlite_store.c is the store on disk.
 *
 * A store hands out nodes through its graph's cache: it calls provcap_graph_node() or
 * provcap_graph_find() for a node that it refers to by number or by key.
 *
 * No operation returns an error. A store that has failed finds nothing from then on,
 * and whoever opened it asks it for the error before using an answer.
 */
#ifndef PROVCAP_STORE_H
#define PROVCAP_STORE_H

#include "sensor_log.h"

/* Each kind of lookup says which members of the query it uses, and gives its order. */
enum provcap_node_lookup {
	/* The node that has the path @text in @container. */
	PROVCAP_HOLDS_PATH,
	/*
	 * The nodes that ever had the path @text in @container, or in any root if that is
	 * NULL. The host's come first, and then the latest to have taken the path.
	 */
	PROVCAP_HAD_PATH,
	/* The same for a path that ends with @text. */
	PROVCAP_HAD_PATH_ENDING,
	/* The nodes that ever had a path below the folder @text there, the earliest first. */
	PROVCAP_HAD_PATH_BELOW,
	/* The processes whose pid is @number, the latest first. */
	PROVCAP_HAS_PID,
	/* The processes of @container, the earliest first. */
	PROVCAP_RUNS_IN,
	/* The sockets with an address that sorts from @text to @other, the earliest first. */
	PROVCAP_HAS_ADDRESS_BETWEEN,
	/* The sockets whose addresses are @text and @other, and then those with the reverse. */
	PROVCAP_HAS_ADDRESSES,
	/*
	 * The connections with the trait PROVCAP_OPENED, among the PROVCAP_NEARBY nodes
	 * before or after node @number, the nearest first.
	 */
	PROVCAP_OPENED_BEFORE,
	PROVCAP_OPENED_AFTER,
};

#define PROVCAP_NEARBY 9999

struct provcap_node_query {
	enum provcap_node_lookup lookup;
	const char *container; /* its id or, for a path, any scope: see paths.h */
	const char *text;
	const char *other;
	u64 number;
	guint limit; /* the most nodes to find, or zero for all */
};

struct provcap_held_path {
	const char *path; /* from provcap_graph_intern() */
	struct provcap_graph_node *node;
};

/*
 * Edges that are equal by the order given here come in the order in which they ended.
 * Open ones follow, by the number of their sink, that of their source, and their kind.
 * PROVCAP_EDGES_INTO reverses all of that.
 */
enum provcap_edge_scan {
	/* Those into @node that had begun by @moment, the last to begin first. */
	PROVCAP_EDGES_INTO,
	/* Those out of @node that had not ended before @moment, the first to end first. */
	PROVCAP_EDGES_OUT_OF,
	/* All edges, the first to begin first. */
	PROVCAP_EDGES_ALL,
	/*
	 * The same, but an edge that spans several moments comes a second time, with
	 * @ending set, after the edges that begin at its last moment.
	 */
	PROVCAP_EDGES_HISTORY,
};

struct provcap_edge_query {
	enum provcap_edge_scan scan;
	const struct provcap_graph_node *node;
	u64 moment;
	bool with_repeats; /* also give those that are a PROVCAP_REPEATED_READ */
	/* Returns whether to go on. It may look up nodes, but must not scan edges. */
	bool (*visit)(void *context, const struct provcap_graph_edge *edge,
		      bool ending);
	void *context;
};

/* Small values that are looked up by a binary key. Each table has keys of its own. */
enum provcap_table {
	/* See channels.c. */
	PROVCAP_TABLE_CHANNELS,
	/* The SHA-256 of each struct provcap_program_version, in hex. */
	PROVCAP_TABLE_HASHES,
	/* See files.c and copies.c. */
	PROVCAP_TABLE_REUSES,
	PROVCAP_TABLE_FAMILIES,
	/* See joins.c. */
	PROVCAP_TABLE_TOKENS,
	PROVCAP_TABLE_JOINED,
	/* See commands.c. */
	PROVCAP_TABLE_ARGUMENTS,
	/* See actors.c. */
	PROVCAP_TABLE_USERS,
	PROVCAP_TABLE_READS,
};

struct provcap_store_ops {
	/*
	 * Find a node by @key or, if that is NULL, by @number. Returns what
	 * provcap_graph_cache_node() makes of it, or NULL.
	 */
	struct provcap_graph_node *(*load_node)(
		struct provcap_store *store, u64 number,
		const struct provcap_node_key *key);
	void (*find_nodes)(struct provcap_store *store,
			   const struct provcap_node_query *query,
			   GPtrArray *nodes);
	/*
	 * Append a struct provcap_held_path for each path in @scope that @node has or, if
	 * that is NULL, that is below @folder. They are sorted by path.
	 */
	void (*find_paths)(struct provcap_store *store, const char *scope,
			   const char *folder,
			   const struct provcap_graph_node *node,
			   GArray *paths);
	void (*scan_edges)(struct provcap_store *store,
			   const struct provcap_edge_query *query);
	/* Call @visit for each entry, in the order in which they were put. */
	void (*read_sensor_log)(
		struct provcap_store *store,
		void (*visit)(void *context,
			      const struct provcap_sensor_entry *entry),
		void *context);
	/* Append a new copy of container @id or, with NULL, of each, the latest first. */
	void (*find_containers)(struct provcap_store *store, const char *id,
				GPtrArray *containers);
	/* Copy at most @size bytes of the value. Without one, @value stays as it is. */
	void (*get_value)(struct provcap_store *store, enum provcap_table table,
			  const void *key, size_t key_size, void *value,
			  size_t size);

	/* Only the builder calls the rest. Each "put" replaces what has the same key. */
	void (*put_node)(struct provcap_store *store,
			 const struct provcap_graph_node *node);
	/* @node has @path in @scope from the graph's current moment on. */
	void (*put_path)(struct provcap_store *store, const char *scope,
			 const char *path,
			 const struct provcap_graph_node *node);
	/* No node has @path in @scope any longer. Which ones had it is not forgotten. */
	void (*remove_path)(struct provcap_store *store, const char *scope,
			    const char *path);
	/*
	 * The key of an open edge is its two nodes and its kind. Other edges have no
	 * key, and are always added. An edge that ends is removed, and then put again.
	 */
	void (*put_edge)(struct provcap_store *store,
			 const struct provcap_graph_edge *edge);
	void (*remove_open_edge)(struct provcap_store *store,
				 const struct provcap_graph_edge *edge);
	/* Entries have no key, and are always appended. */
	void (*put_sensor_entry)(struct provcap_store *store,
				 const struct provcap_sensor_entry *entry);
	void (*put_container)(struct provcap_store *store,
			      const struct provcap_container *container);
	void (*put_value)(struct provcap_store *store, enum provcap_table table,
			  const void *key, size_t key_size, const void *value,
			  size_t size);
};

/* Each kind of store embeds this. */
struct provcap_store {
	const struct provcap_store_ops *ops;
	struct provcap_graph *graph; /* set by provcap_graph_new() */
};

/* Call an operation of the store that holds @graph. */
#define provcap_store_call(graph, operation, ...) \
	((graph)->store->ops->operation((graph)->store, __VA_ARGS__))

/* Returns a new array of the nodes that @query finds. */
static inline GPtrArray *provcap_find_nodes(struct provcap_graph *graph,
					    struct provcap_node_query query)
{
	GPtrArray *nodes = g_ptr_array_new();

	provcap_store_call(graph, find_nodes, &query, nodes);
	return nodes;
}

static inline void provcap_scan_edges(struct provcap_graph *graph,
				      struct provcap_edge_query query)
{
	provcap_store_call(graph, scan_edges, &query);
}

#endif
