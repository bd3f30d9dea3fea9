// SPDX-License-Identifier: GPL-2.0
/* The operations of graph/store.h, as SQL. Rows refer to nodes by number. */
#include "graph/paths.h"
#include "sqlite_store.h"

/*
 * "path" has every node that ever had each path, and "holder" the one that has it now. An edge is
 * in "open_edge" until it ends, so the row ids of "edge" are in the order of ending.
 */
static const char schema[] =
	"CREATE TABLE IF NOT EXISTS node(number INTEGER PRIMARY KEY, key UNIQUE, name, born,"
	" ended, received, time, container, traits, pid, command, program, first, second,"
	" ended_time, unchanged, host_path, uid, session, user, login, domain);"
	"CREATE INDEX IF NOT EXISTS by_pid ON node(pid) WHERE pid > 0;"
	"CREATE INDEX IF NOT EXISTS by_container ON node(container) WHERE container NOT NULL;"
	"CREATE INDEX IF NOT EXISTS by_first ON node(first, second) WHERE first NOT NULL;"
	"CREATE INDEX IF NOT EXISTS by_second ON node(second) WHERE second NOT NULL;"
	"CREATE TABLE IF NOT EXISTS edge(source, sink, lasting, began, ended, time, duration,"
	" type, data, inferred, actor);"
	"CREATE INDEX IF NOT EXISTS by_sink ON edge(sink, began);"
	"CREATE INDEX IF NOT EXISTS by_source ON edge(source, ended);"
	"CREATE TABLE IF NOT EXISTS open_edge(source, sink, lasting, began, time, type,"
	" PRIMARY KEY(sink, source, lasting)) WITHOUT ROWID;"
	"CREATE INDEX IF NOT EXISTS open_by_source ON open_edge(source);"
	"CREATE TABLE IF NOT EXISTS path(path, container, node, moment,"
	" PRIMARY KEY(path, container, node)) WITHOUT ROWID;"
	"CREATE TABLE IF NOT EXISTS holder(path, container, node,"
	" PRIMARY KEY(container, path)) WITHOUT ROWID;"
	"CREATE INDEX IF NOT EXISTS by_holder ON holder(node);"
	"CREATE TABLE IF NOT EXISTS container(id PRIMARY KEY, name, image, pod, namespace, labels);"
	"CREATE TABLE IF NOT EXISTS sensor_log(entry);"
	"CREATE TABLE IF NOT EXISTS value(kind, key, value, PRIMARY KEY(kind, key)) WITHOUT ROWID;";

static struct provcap_db *db_of(struct provcap_store *store)
{
	return ((struct provcap_sqlite_store *)store)->db;
}

static struct provcap_graph_node *load_node(struct provcap_store *store,
					    u64 number,
					    const struct provcap_node_key *key)
{
	struct provcap_db *db = db_of(store);
	sqlite3_stmt *row =
		key ? provcap_db_query(db, "SELECT * FROM node WHERE key = ?",
				       "b", key, sizeof(*key)) :
		      provcap_db_query(db,
				       "SELECT * FROM node WHERE number = ?",
				       "l", number);
	struct provcap_graph_node node;

	if (!provcap_db_row(db, row))
		return NULL;
	node = (struct provcap_graph_node){
		.number = provcap_db_number(row, 0),
		.name = provcap_db_text(row, 2),
		.born = provcap_db_number(row, 3),
		.ended = provcap_db_number(row, 4),
		.received = provcap_db_number(row, 5),
		.time = provcap_db_number(row, 6),
		.container = provcap_graph_container(store->graph,
						     provcap_db_text(row, 7)),
		.traits = provcap_db_number(row, 8),
		.command = provcap_db_text(row, 10),
		.addresses = { provcap_db_text(row, 12),
			       provcap_db_text(row, 13) },
		.ended_time = provcap_db_number(row, 14),
		.host_path = provcap_db_text(row, 16),
		.uid = provcap_db_number(row, 17),
		.session = provcap_db_number(row, 18),
		.user = provcap_db_text(row, 19),
		.login = provcap_db_text(row, 20),
		.domain = provcap_db_text(row, 21),
	};
	provcap_db_copy_blob(row, 1, &node.key, sizeof(node.key));
	provcap_db_copy_blob(row, 11, &node.program, sizeof(node.program));
	provcap_db_copy_blob(row, 15, &node.unchanged, sizeof(node.unchanged));
	return provcap_graph_cache_node(store->graph, &node);
}

static void put_node(struct provcap_store *store,
		     const struct provcap_graph_node *node)
{
	const struct provcap_container *container = node->container;

	provcap_db_run(
		db_of(store),
		"REPLACE INTO node VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		"lbtlllltiltbttlbtllttt", (u64)node->number, &node->key,
		sizeof(node->key), node->name, node->born, node->ended,
		node->received, node->time,
		container ? container->details[PROVCAP_CONTAINER_ID] : NULL,
		node->traits, (u64)node->pid, node->command,
		node->program.file ? &node->program : NULL,
		sizeof(node->program), node->addresses[0], node->addresses[1],
		node->ended_time,
		node->unchanged.seen ? &node->unchanged : NULL,
		sizeof(node->unchanged), node->host_path, (u64)node->uid,
		(u64)node->session, node->user, node->login, node->domain);
}

#define NEARBY G_STRINGIFY(PROVCAP_NEARBY)
#define IN_ROOT                                                             \
	"container = ifnull(?1, nullif(container, '" PROVCAP_LOCATION_SCOPE \
	"'))"
/* The character that sorts after a slash is a zero. */
#define BELOW "path > ?2 || '/' AND path < ?2 || '0'"

/* The parameters are the query's container, text, other, number and limit, and a trait. */
static const char *const lookups[] = {
	[PROVCAP_HOLDS_PATH] =
		"SELECT node FROM holder WHERE container = ?1 AND path = ?2 LIMIT ?5",
	[PROVCAP_HAD_PATH] =
		"SELECT node FROM path WHERE path = ?2 AND " IN_ROOT
		" ORDER BY container != '', moment DESC, node DESC LIMIT ?5",
	[PROVCAP_HAD_PATH_ENDING] =
		"SELECT node FROM path WHERE CAST(?2 AS BLOB) ="
		" substr(CAST(path AS BLOB), -length(CAST(?2 AS BLOB))) AND " IN_ROOT
		" ORDER BY container != '', moment DESC LIMIT ?5",
	[PROVCAP_HAD_PATH_BELOW] = "SELECT DISTINCT node FROM path WHERE " BELOW
				   " AND " IN_ROOT " ORDER BY node LIMIT ?5",
	[PROVCAP_HAS_PID] = "SELECT number FROM node WHERE pid = ?4 AND pid > 0"
			    " ORDER BY number DESC LIMIT ?5",
	[PROVCAP_RUNS_IN] =
		"SELECT number FROM node WHERE container = ?1 AND +pid > 0 LIMIT ?5",
	[PROVCAP_HAS_ADDRESS_BETWEEN] =
		"SELECT number FROM node WHERE first BETWEEN ?2 AND ?3 UNION"
		" SELECT number FROM node WHERE second BETWEEN ?2 AND ?3 LIMIT ?5",
	[PROVCAP_HAS_ADDRESSES] =
		"SELECT number FROM node WHERE first = ?2 AND second = ?3"
		" OR first = ?3 AND second = ?2 LIMIT ?5",
	[PROVCAP_OPENED_BEFORE] =
		"SELECT number FROM node WHERE number BETWEEN ?4 - " NEARBY
		" AND ?4 - 1 AND traits & ?6 ORDER BY number DESC LIMIT ?5",
	[PROVCAP_OPENED_AFTER] =
		"SELECT number FROM node WHERE number BETWEEN ?4 + 1 AND ?4 + " NEARBY
		" AND traits & ?6 ORDER BY number LIMIT ?5",
};

static void find_nodes(struct provcap_store *store,
		       const struct provcap_node_query *query, GPtrArray *nodes)
{
	provcap_db_for_each(row, db_of(store), lookups[query->lookup], "tttlli",
			    query->container, query->text, query->other,
			    query->number,
			    query->limit ? (s64)query->limit : (s64)-1,
			    PROVCAP_OPENED)
		g_ptr_array_add(nodes,
				provcap_graph_node(store->graph,
						   provcap_db_number(row, 0)));
}

static void find_paths(struct provcap_store *store, const char *scope,
		       const char *folder,
		       const struct provcap_graph_node *node, GArray *paths)
{
	const char *sql =
		node ? "SELECT path, node FROM holder INDEXED BY by_holder"
		       " WHERE container = ?1 AND node = ?3 ORDER BY path" :
		       "SELECT path, node FROM holder"
		       " WHERE container = ?1 AND " BELOW " ORDER BY path";

	provcap_db_for_each(row, db_of(store), sql, "ttl", scope, folder,
			    (u64)(node ? node->number : 0)) {
		const char *path = provcap_db_text(row, 0) ?: "";
		struct provcap_held_path held = {
			provcap_graph_intern(store->graph, path, strlen(path)),
			provcap_graph_node(store->graph,
					   provcap_db_number(row, 1)),
		};

		g_array_append_val(paths, held);
	}
}

static void put_path(struct provcap_store *store, const char *scope,
		     const char *path, const struct provcap_graph_node *node)
{
	provcap_db_run(db_of(store), "REPLACE INTO holder VALUES(?, ?, ?)",
		       "ttl", path, scope, (u64)node->number);
	provcap_db_run(db_of(store), "REPLACE INTO path VALUES(?, ?, ?, ?)",
		       "ttll", path, scope, (u64)node->number,
		       store->graph->moment);
}

static void remove_path(struct provcap_store *store, const char *scope,
			const char *path)
{
	provcap_db_run(db_of(store),
		       "DELETE FROM holder WHERE container = ? AND path = ?",
		       "tt", scope, path);
}

/*
 * Both tables of edges, with the same columns. ?3 and ?4 are the graph's last moment and
 * its time. "serial" puts edges in the order of their ending, with the open ones last.
 */
#define OPEN_SERIAL "0x7fffffffffffffff"
#define CLOSED(more) "SELECT *, rowid AS serial, " more " FROM edge"
#define OPEN(more)                                                                 \
	"SELECT source, sink, lasting, began, ?3, time, ?4 - time, type, 1, 0, 0," \
	" " OPEN_SERIAL ", " more " FROM open_edge"

/* clang-format off */
static const char *const scans[] = {
	[PROVCAP_EDGES_INTO] =
		CLOSED("0") " WHERE sink = ?1 AND began <= ?2 UNION ALL "
		OPEN("0") " WHERE sink = ?1 AND began <= ?2"
		" ORDER BY began DESC, serial DESC, source DESC, lasting DESC",
	[PROVCAP_EDGES_OUT_OF] =
		CLOSED("0") " WHERE source = ?1 AND ended >= ?2 UNION ALL "
		OPEN("0") " WHERE source = ?1"
		" ORDER BY ended, serial, sink, lasting",
	[PROVCAP_EDGES_ALL] =
		CLOSED("0") " UNION ALL " OPEN("0")
		" ORDER BY began, serial, sink, source, lasting",
	[PROVCAP_EDGES_HISTORY] =
		CLOSED("0 AS ending, began AS moment") " UNION ALL "
		CLOSED("1, ended") " WHERE ended > began UNION ALL "
		OPEN("0, began") " UNION ALL "
		OPEN("1, ?3") " WHERE ?3 > began"
		" ORDER BY moment, ending, began, serial, sink, source, lasting",
};
/* clang-format on */

/* An actor is stored as one number. A thread id has at most 22 bits. */
static u64 pack(struct provcap_actor actor)
{
	return (u64)actor.socket << 32 | (u64)(actor.thread & 0xffffff) << 8 |
	       actor.side << 1 | actor.empties;
}

static struct provcap_actor unpack(u64 number)
{
	return (struct provcap_actor){ (u32)number >> 8, number >> 32,
				       number >> 1 & 3, number & 1 };
}

static void scan_edges(struct provcap_store *store,
		       const struct provcap_edge_query *query)
{
	struct provcap_graph *graph = store->graph;

	provcap_db_for_each(row, db_of(store), scans[query->scan], "llll",
			    (u64)(query->node ? query->node->number : 0),
			    query->moment, graph->moment, graph->time) {
		struct provcap_graph_edge edge = {
			.from = provcap_graph_node(graph,
						   provcap_db_number(row, 0)),
			.to = provcap_graph_node(graph,
						 provcap_db_number(row, 1)),
			.lasting = provcap_db_number(row, 2) %
				   PROVCAP_LASTING_LIMIT,
			.begin = provcap_db_number(row, 3),
			.end = provcap_db_number(row, 4),
			.time = provcap_db_number(row, 5),
			.end_time = provcap_db_number(row, 5) +
				    provcap_db_number(row, 6),
			.type = provcap_db_number(row, 7),
			.carries_data = provcap_db_number(row, 8),
			.open = provcap_db_number(row, 11) == PROVCAP_NEVER,
			.actor = unpack(provcap_db_number(row, 10)),
			.inferred = provcap_db_number(row, 9) %
				    PROVCAP_INFERENCE_LIMIT,
		};

		graph->damaged |= !provcap_event_info(edge.type) ||
				  MAX(edge.from->number, edge.to->number) >
					  graph->node_count;
		if (edge.inferred == PROVCAP_REPEATED_READ &&
		    !query->with_repeats)
			continue;
		if (graph->damaged || !query->visit(query->context, &edge,
						    provcap_db_number(row, 12)))
			return;
	}
}

static void put_edge(struct provcap_store *store,
		     const struct provcap_graph_edge *edge)
{
	u64 from = edge->from->number, to = edge->to->number;

	if (edge->open)
		provcap_db_run(
			db_of(store),
			"REPLACE INTO open_edge VALUES(?, ?, ?, ?, ?, ?)",
			"llilli", from, to, edge->lasting, edge->begin,
			edge->time, edge->type);
	else
		provcap_db_run(
			db_of(store),
			"INSERT INTO edge VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
			"llilllliiil", from, to, edge->lasting, edge->begin,
			edge->end, edge->time, edge->end_time - edge->time,
			edge->type, edge->carries_data, edge->inferred,
			pack(edge->actor));
}

static void remove_open_edge(struct provcap_store *store,
			     const struct provcap_graph_edge *edge)
{
	provcap_db_run(
		db_of(store),
		"DELETE FROM open_edge WHERE source = ? AND sink = ? AND lasting = ?",
		"lli", (u64)edge->from->number, (u64)edge->to->number,
		edge->lasting);
}

static void read_sensor_log(
	struct provcap_store *store,
	void (*visit)(void *context, const struct provcap_sensor_entry *entry),
	void *context)
{
	provcap_db_for_each(row, db_of(store),
			    "SELECT entry FROM sensor_log ORDER BY rowid", "") {
		struct provcap_sensor_entry entry = { 0 };

		provcap_db_copy_blob(row, 0, &entry, sizeof(entry));
		visit(context, &entry);
	}
}

/* Most entries end with hundreds of zeros, which are left out. */
static void put_sensor_entry(struct provcap_store *store,
			     const struct provcap_sensor_entry *entry)
{
	size_t size = sizeof(*entry);

	while (size && !((const u8 *)entry)[size - 1])
		size--;
	provcap_db_run(db_of(store), "INSERT INTO sensor_log VALUES(?)", "b",
		       entry, size);
}

static void find_containers(struct provcap_store *store, const char *id,
			    GPtrArray *containers)
{
	const char *sql =
		id ? "SELECT * FROM container WHERE id = ?" :
		     "SELECT * FROM container WHERE id NOT NULL ORDER BY rowid DESC";

	provcap_db_for_each(row, db_of(store), sql, "t", id) {
		struct provcap_container *container = provcap_container_new();

		for (int i = 0; i < PROVCAP_CONTAINER_DETAILS; i++)
			container->details[i] =
				g_strdup(provcap_db_text(row, i));
		g_ptr_array_add(containers, container);
	}
}

static void put_container(struct provcap_store *store,
			  const struct provcap_container *container)
{
	char *const *details = container->details;

	provcap_db_run(db_of(store),
		       "REPLACE INTO container VALUES(?, ?, ?, ?, ?, ?)",
		       "tttttt", details[PROVCAP_CONTAINER_ID],
		       details[PROVCAP_CONTAINER_NAME],
		       details[PROVCAP_CONTAINER_IMAGE],
		       details[PROVCAP_CONTAINER_POD],
		       details[PROVCAP_CONTAINER_NAMESPACE],
		       details[PROVCAP_CONTAINER_LABELS]);
}

static void get_value(struct provcap_store *store, enum provcap_table table,
		      const void *key, size_t key_size, void *value,
		      size_t size)
{
	provcap_db_for_each(
		row, db_of(store),
		"SELECT value FROM value WHERE kind = ? AND key = ?", "ib",
		table, key, key_size)
		provcap_db_copy_blob(row, 0, value, size);
}

static void put_value(struct provcap_store *store, enum provcap_table table,
		      const void *key, size_t key_size, const void *value,
		      size_t size)
{
	provcap_db_run(db_of(store), "REPLACE INTO value VALUES(?, ?, ?)",
		       "ibb", table, key, key_size, value, size);
}

static const struct provcap_store_ops sqlite_ops = {
	.load_node = load_node,
	.find_nodes = find_nodes,
	.find_paths = find_paths,
	.scan_edges = scan_edges,
	.read_sensor_log = read_sensor_log,
	.find_containers = find_containers,
	.get_value = get_value,
	.put_node = put_node,
	.put_path = put_path,
	.remove_path = remove_path,
	.put_edge = put_edge,
	.remove_open_edge = remove_open_edge,
	.put_sensor_entry = put_sensor_entry,
	.put_container = put_container,
	.put_value = put_value,
};

void provcap_sqlite_store_init(struct provcap_sqlite_store *store,
			       struct provcap_db *db)
{
	*store = (struct provcap_sqlite_store){ { &sqlite_ops, NULL }, db };
	provcap_db_run_script(db, schema);
}
