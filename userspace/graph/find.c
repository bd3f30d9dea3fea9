// SPDX-License-Identifier: GPL-2.0
/* Turns each kind of lookup into scans of the tables that nodes.c and paths.c fill. */
#include "find.h"
#include "nodes.h"
#include "path_history.h"

static int compare_numbers(const void *first, const void *second)
{
	return COMPARE(*(const guint *)first, *(const guint *)second);
}

static void reverse(GArray *numbers)
{
	guint *at = (guint *)numbers->data;

	for (guint i = 0; i < numbers->len / 2; i++) {
		guint first = at[i];

		at[i] = at[numbers->len - 1 - i];
		at[numbers->len - 1 - i] = first;
	}
}

static int compare_claims(const void *first, const void *second)
{
	const struct provcap_path_change *a = first, *b = second;

	return COMPARE(!!*a->scope, !!*b->scope)     ?:
		       COMPARE(b->moment, a->moment) ?:
		       COMPARE(b->holds, a->holds)   ?:
		       COMPARE(b->number, a->number);
}

static void find_by_path(struct provcap_graph *graph,
			 const struct provcap_node_query *query,
			 enum provcap_path_match match, GArray *numbers)
{
	g_autoptr(GArray) changes = provcap_paths_ever_held(
		graph, (struct provcap_path_query){ match, query->text,
						    query->container, 0 });

	g_array_sort(changes, compare_claims);
	for (guint i = 0; i < changes->len; i++)
		g_array_append_val(numbers,
				   g_array_index(changes,
						 struct provcap_path_change, i)
					   .number);
	if (match == PROVCAP_PATH_BELOW)
		g_array_sort(numbers, compare_numbers);
}

static bool take_listed(void *numbers, struct provcap_bytes key,
			struct provcap_bytes value)
{
	struct provcap_unpacker in = provcap_unpacker(key);
	guint number;

	provcap_unpack_bytes(&in, key.size - PROVCAP_NUMBER_SIZE);
	number = provcap_unpack_number(&in);
	g_array_append_val(numbers, number);
	return true;
}

static void find_listed(struct provcap_graph *graph, enum provcap_table table,
			struct provcap_bytes prefix, GArray *numbers)
{
	provcap_store_scan(graph, (struct provcap_scan){ .table = table,
							 .prefix = prefix,
							 .visit = take_listed,
							 .context = numbers });
	g_array_sort(numbers, compare_numbers);
}

static void find_by_address(struct provcap_graph *graph,
			    const struct provcap_node_query *query,
			    GArray *numbers)
{
	g_autoptr(GString) prefix = g_string_new(query->text);

	if (query->other || !g_str_has_suffix(query->text, ":"))
		g_string_append_c(prefix, '\0');
	if (query->other)
		g_string_append_c(g_string_append(prefix, query->other), '\0');
	find_listed(graph, PROVCAP_TABLE_ADDRESSES,
		    provcap_bytes_at(prefix->str, prefix->len), numbers);
}

static bool take_if_opened(void *numbers, struct provcap_bytes key,
			   struct provcap_bytes value)
{
	struct provcap_unpacker in = provcap_unpacker(key);
	struct provcap_graph_node node = { .number =
						   provcap_unpack_number(&in) };
	const char *container;

	if (provcap_node_unpack(&node, &container, value) &&
	    node.traits & PROVCAP_OPENED)
		g_array_append_val(numbers, node.number);
	return true;
}

static void find_opened(struct provcap_graph *graph, guint first, guint last,
			GArray *numbers)
{
	provcap_store_scan(graph, (struct provcap_scan){
					  .table = PROVCAP_TABLE_NODES,
					  .start = provcap_number_key(first),
					  .last = provcap_number_key(last),
					  .visit = take_if_opened,
					  .context = numbers });
}

static void find_numbers(struct provcap_graph *graph,
			 const struct provcap_node_query *query,
			 GArray *numbers)
{
	guint number = query->number;

	switch (query->lookup) {
	case PROVCAP_HAD_PATH:
		find_by_path(graph, query, PROVCAP_PATH_IS, numbers);
		break;
	case PROVCAP_HAD_PATH_ENDING:
		find_by_path(graph, query, PROVCAP_PATH_ENDS, numbers);
		break;
	case PROVCAP_HAD_PATH_BELOW:
		find_by_path(graph, query, PROVCAP_PATH_BELOW, numbers);
		break;
	case PROVCAP_HAS_PID:
		find_listed(graph, PROVCAP_TABLE_PIDS,
			    provcap_number_key(number), numbers);
		reverse(numbers);
		break;
	case PROVCAP_RUNS_IN:
		find_listed(graph, PROVCAP_TABLE_RESIDENTS,
			    provcap_bytes_at(query->container,
					     strlen(query->container) + 1),
			    numbers);
		break;
	case PROVCAP_HAS_ADDRESS:
	case PROVCAP_HAS_ADDRESSES:
		find_by_address(graph, query, numbers);
		break;
	case PROVCAP_OPENED_BEFORE:
		find_opened(graph, number - MIN(number, PROVCAP_NEARBY),
			    number - 1, numbers);
		reverse(numbers);
		break;
	case PROVCAP_OPENED_AFTER:
		find_opened(graph, number + 1, number + PROVCAP_NEARBY,
			    numbers);
		break;
	}
}

void provcap_add_nodes(struct provcap_graph *graph,
		       struct provcap_node_query query, GPtrArray *nodes)
{
	g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(guint));
	g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);

	find_numbers(graph, &query, numbers);
	for (guint i = 0; i < numbers->len; i++) {
		struct provcap_graph_node *node = provcap_graph_surviving_node(
			graph, g_array_index(numbers, guint, i));

		if (node && g_hash_table_add(taken, node))
			g_ptr_array_add(nodes, node);
		if (query.limit && g_hash_table_size(taken) == query.limit)
			break;
	}
}

struct tour {
	struct provcap_graph *graph;
	bool (*visit)(void *context, const struct provcap_graph_node *node);
	void *context;
};

static bool visit_node(void *context, struct provcap_bytes key,
		       struct provcap_bytes value)
{
	struct provcap_unpacker in = provcap_unpacker(key);
	const struct tour *tour = context;

	return tour->visit(tour->context,
			   provcap_graph_node(tour->graph,
					      provcap_unpack_number(&in)));
}

void provcap_scan_nodes(struct provcap_graph *graph,
			bool (*visit)(void *context,
				      const struct provcap_graph_node *node),
			void *context)
{
	struct tour tour = { graph, visit, context };

	provcap_store_scan(graph,
			   (struct provcap_scan){ .table = PROVCAP_TABLE_NODES,
						  .visit = visit_node,
						  .context = &tour });
}

struct dated_container {
	u64 moment;
	struct provcap_container *container;
};

static bool take_container(void *all, struct provcap_bytes key,
			   struct provcap_bytes value)
{
	struct dated_container dated;

	dated.container = provcap_container_unpack(value, &dated.moment);
	g_array_append_val(all, dated);
	return true;
}

static int compare_dates(const void *first, const void *second)
{
	const struct dated_container *a = first, *b = second;

	return COMPARE(b->moment, a->moment);
}

GPtrArray *provcap_find_containers(struct provcap_graph *graph)
{
	g_autoptr(GArray) all =
		g_array_new(FALSE, FALSE, sizeof(struct dated_container));
	GPtrArray *containers =
		g_ptr_array_new_with_free_func(provcap_container_unref);

	provcap_store_scan(
		graph, (struct provcap_scan){ .table = PROVCAP_TABLE_CONTAINERS,
					      .visit = take_container,
					      .context = all });
	g_array_sort(all, compare_dates);
	for (guint i = 0; i < all->len; i++)
		g_ptr_array_add(
			containers,
			g_array_index(all, struct dated_container, i).container);
	return containers;
}
