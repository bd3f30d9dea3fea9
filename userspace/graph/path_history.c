// SPDX-License-Identifier: GPL-2.0
/*
 * Finds who has, or has had, the paths that fit a query. A key of PATHS is a path, a scope and
 * the complement of an instant, and its value is a node and whether that took or lost the path.
 * The moves of large folders (see moves.h) are applied to each change as it is read.
 */
#include "cache.h"
#include "moves.h"
#include "path_history.h"
#include "paths.h"

struct reading {
	struct provcap_graph *graph;
	struct provcap_path_query query;
	/* Whether to follow each path to where it is now, or only until it fits. */
	bool to_the_end;
	guint count;
	GString *path;
	GArray *changes; /* the paths that fitted as they were stored */
	GHashTable *latest; /* the latest change that has come to each place */
	u64 last_hash; /* of the last change that was read, without its instant */
};

/* Returns the end of the key's path and scope, which it starts at *@key. */
static u8 *pack_place(struct provcap_graph *graph, const char *scope,
		      const char *path, u8 **key)
{
	*key = provcap_graph_scratch(
		graph,
		strlen(path) + strlen(scope) + 2 +
			provcap_tables[PROVCAP_TABLE_PATHS].version_size);
	return (u8 *)stpcpy(stpcpy((char *)*key, path) + 1, scope) + 1;
}

void provcap_path_change_put(struct provcap_graph *graph, const char *scope,
			     const char *path, guint number, bool holds)
{
	u8 *key, *end = pack_place(graph, scope, path, &key);
	u8 value[PROVCAP_NUMBER_SIZE + 1];

	end = provcap_pack_fixed(end, ~graph->moment, PROVCAP_MOMENT_SIZE);
	end = provcap_pack_fixed(end, ~graph->path_puts++, sizeof(u32));
	*provcap_pack_number(value, number) = holds;
	provcap_store_put(graph, PROVCAP_TABLE_PATHS,
			  provcap_bytes_between(key, end),
			  provcap_bytes_of(value));
}

static void unpack_value(struct provcap_path_change *change,
			 struct provcap_bytes value)
{
	struct provcap_unpacker in = provcap_unpacker(value);

	change->number = provcap_unpack_number(&in);
	change->holds = provcap_unpack_fixed(&in, 1);
}

static bool fits(const struct provcap_path_query *query, const char *path)
{
	switch (query->match) {
	case PROVCAP_PATH_IS:
		return !strcmp(path, query->text);
	case PROVCAP_PATH_BELOW:
		return provcap_is_below(path, query->text);
	default:
		return g_str_has_suffix(path, query->text);
	}
}

static struct provcap_path_change keep(struct reading *reading,
				       struct provcap_path_change change)
{
	change.path =
		provcap_graph_intern_text(reading->graph, reading->path->str);
	change.scope = provcap_graph_intern_text(reading->graph, change.scope);
	return change;
}

/* A change as it was stored, which has come to its path at the moment @arrived. */
struct arrival {
	struct provcap_path_change change;
	u64 arrived;
};

static guint hash_place(const void *data)
{
	const struct arrival *arrival = data;

	return g_direct_hash(arrival->change.path) + arrival->arrived;
}

static gboolean same_place(const void *first, const void *second)
{
	const struct arrival *a = first, *b = second;

	return a->change.path == b->change.path &&
	       a->change.scope == b->change.scope && a->arrived == b->arrived;
}

static int compare_instants(const struct provcap_path_change *a,
			    const struct provcap_path_change *b)
{
	return COMPARE(a->moment, b->moment) ?: COMPARE(a->order, b->order);
}

/* Of the changes that come to one place together, only the latest counts. */
static void arrive(struct reading *reading, struct provcap_path_change change,
		   u64 moment)
{
	struct arrival arrival = { keep(reading, change), moment };
	const struct arrival *rival =
		g_hash_table_lookup(reading->latest, &arrival);

	if (!rival || compare_instants(&change, &rival->change) > 0)
		g_hash_table_add(reading->latest,
				 g_memdup2(&arrival, sizeof(arrival)));
}

static void follow(struct reading *reading, struct provcap_path_change change)
{
	const GArray *moves = provcap_moves(reading->graph);

	g_string_assign(reading->path, change.path);
	if (!reading->to_the_end && fits(&reading->query, change.path)) {
		change = keep(reading, change);
		g_array_append_val(reading->changes, change);
		return;
	}
	for (guint i = 0; i < moves->len; i++) {
		const struct provcap_move *move =
			&g_array_index(moves, struct provcap_move, i);

		if (move->moment > change.moment &&
		    !strcmp(move->scope, change.scope) &&
		    provcap_move_path(move, reading->path) &&
		    !reading->to_the_end &&
		    fits(&reading->query, reading->path->str)) {
			arrive(reading, change, move->moment);
			return;
		}
	}
	if (reading->to_the_end && fits(&reading->query, reading->path->str))
		arrive(reading, change, 0);
}

static bool has_given_up(const struct reading *reading)
{
	return reading->query.most && reading->count > reading->query.most;
}

/*
 * A path is put again in each stretch that mentions it. Such repeats do not count, or the graph
 * would depend on where the stretches were cut.
 */
static void count_change(struct reading *reading, struct provcap_bytes key,
			 struct provcap_bytes value)
{
	u64 hash;

	key.size -=
		MIN(key.size, provcap_tables[PROVCAP_TABLE_PATHS].version_size);
	hash = XXH3_64bits_withSeed(key.data, key.size,
				    provcap_bytes_hash(value));
	reading->count += hash != reading->last_hash;
	reading->last_hash = hash;
}

static bool read_change(void *context, struct provcap_bytes key,
			struct provcap_bytes value)
{
	struct provcap_unpacker in = provcap_unpacker(key);
	struct reading *reading = context;
	struct provcap_path_change change;

	change.path = provcap_unpack_string(&in);
	change.scope = provcap_unpack_string(&in);
	change.moment = ~provcap_unpack_fixed(&in, PROVCAP_MOMENT_SIZE) &
			PROVCAP_MOMENT_MAX;
	change.order = ~provcap_unpack_fixed(&in, sizeof(u32));
	unpack_value(&change, value);
	count_change(reading, key, value);
	if (reading->query.scope ?
		    !strcmp(change.scope, reading->query.scope) :
		    strcmp(change.scope, PROVCAP_LOCATION_SCOPE) != 0)
		follow(reading, change);
	return !has_given_up(reading);
}

static void read_origin(struct reading *reading, const char *origin)
{
	const struct provcap_path_query *query = &reading->query;
	g_autoptr(GString) prefix = g_string_new(NULL);
	bool is_whole_key = query->match == PROVCAP_PATH_IS && query->scope;

	if (query->match != PROVCAP_PATH_ENDS)
		g_string_append_c(g_string_append(prefix, origin),
				  query->match == PROVCAP_PATH_IS ? '\0' : '/');
	if (is_whole_key)
		g_string_append_c(g_string_append(prefix, query->scope), '\0');
	provcap_store_scan(
		reading->graph,
		(struct provcap_scan){
			.table = PROVCAP_TABLE_PATHS,
			.prefix = provcap_bytes_at(prefix->str, prefix->len),
			.is_whole_key = is_whole_key,
			.visit = read_change,
			.context = reading });
}

static void take_arrival(void *data, void *unused, void *changes)
{
	struct arrival *arrival = data;

	arrival->change.moment = arrival->arrived ?: arrival->change.moment;
	if (arrival->change.holds)
		g_array_append_val(changes, arrival->change);
}

static GArray *read_changes(struct provcap_graph *graph,
			    struct provcap_path_query query, bool to_the_end)
{
	g_autoptr(GPtrArray) origins =
		provcap_path_origins(graph, query.scope, query.text,
				     query.match == PROVCAP_PATH_BELOW);
	g_autoptr(GHashTable) latest =
		g_hash_table_new_full(hash_place, same_place, g_free, NULL);
	g_autoptr(GArray) changes =
		g_array_new(FALSE, FALSE, sizeof(struct provcap_path_change));
	g_autoptr(GString) path = g_string_new(NULL);
	struct reading reading = { graph, query,   to_the_end, 0,
				   path,  changes, latest,     0 };

	if (query.match == PROVCAP_PATH_ENDS)
		g_ptr_array_set_size(origins, 1);
	for (guint i = 0; i < origins->len && !has_given_up(&reading); i++)
		read_origin(&reading, origins->pdata[i]);
	if (has_given_up(&reading))
		return NULL;
	g_hash_table_foreach(latest, take_arrival, changes);
	return g_steal_pointer(&changes);
}

/* One change for each path that fits and that some node has now, in no order. */
GArray *provcap_paths_held_now(struct provcap_graph *graph,
			       struct provcap_path_query query)
{
	return read_changes(graph, query, true);
}

/* A change for each time that a node took or lost a path that fits, in no order. */
GArray *provcap_paths_ever_held(struct provcap_graph *graph,
				struct provcap_path_query query)
{
	return read_changes(graph, query, false);
}

static bool has_moved(struct provcap_graph *graph, const char *path)
{
	const GArray *moves = provcap_moves(graph);

	for (guint i = 0; i < moves->len; i++) {
		const struct provcap_move *move =
			&g_array_index(moves, struct provcap_move, i);

		if (provcap_is_below(path, move->from) ||
		    provcap_is_below(path, move->to))
			return true;
	}
	return false;
}

/* The number of the node that has @path now, or zero. */
guint provcap_path_latest_holder(struct provcap_graph *graph, const char *scope,
				 const char *path)
{
	struct provcap_path_change change = { 0 };
	g_autoptr(GArray) held = NULL;
	struct provcap_bytes value;
	u8 *key, *end;

	if (has_moved(graph, path)) {
		held = provcap_paths_held_now(
			graph, (struct provcap_path_query){ PROVCAP_PATH_IS,
							    path, scope, 0 });
		if (held->len)
			change = g_array_index(held, struct provcap_path_change,
					       0);
	} else {
		end = pack_place(graph, scope, path, &key);
		if (provcap_store_get(graph, PROVCAP_TABLE_PATHS,
				      provcap_bytes_between(key, end), &value))
			unpack_value(&change, value);
	}
	return change.holds ? change.number : 0;
}
