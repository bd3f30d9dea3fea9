// SPDX-License-Identifier: GPL-2.0
/* Implements graph/store.h as plainly as can be, with one balanced tree for each table. */
#include "memory_store.h"

struct memory_store {
	struct provcap_store store;
	GTree *tables[PROVCAP_TABLES];
};

static GTree *tree_of(struct provcap_store *store, enum provcap_table table)
{
	return ((struct memory_store *)store)->tables[table];
}

static struct provcap_bytes bytes_in(GBytes *bytes)
{
	return provcap_bytes_at(g_bytes_get_data(bytes, NULL) ?: "",
				g_bytes_get_size(bytes));
}

static int compare(const void *first, const void *second, void *unused)
{
	return provcap_bytes_compare(bytes_in((GBytes *)first),
				     bytes_in((GBytes *)second));
}

static GTreeNode *first_from(GTree *tree, struct provcap_bytes key)
{
	g_autoptr(GBytes) bytes = g_bytes_new(key.data, key.size);

	return g_tree_lower_bound(tree, bytes);
}

static bool get(struct provcap_store *store, enum provcap_table table,
		struct provcap_bytes key, struct provcap_bytes *value)
{
	GTreeNode *node = first_from(tree_of(store, table), key);
	struct provcap_bytes found;

	if (!node)
		return false;
	found = bytes_in(g_tree_node_key(node));
	found.size -= provcap_tables[table].version_size;
	if (!provcap_bytes_equal(found, key))
		return false;
	*value = bytes_in(g_tree_node_value(node));
	return true;
}

static void scan(struct provcap_store *store, const struct provcap_scan *scan)
{
	for (GTreeNode *node =
		     first_from(tree_of(store, scan->table), scan->start);
	     node; node = g_tree_node_next(node)) {
		struct provcap_bytes key = bytes_in(g_tree_node_key(node));

		if (!provcap_bytes_start_with(key, scan->prefix) ||
		    (scan->last.size &&
		     provcap_bytes_compare(key, scan->last) > 0) ||
		    !scan->visit(scan->context, key,
				 bytes_in(g_tree_node_value(node))))
			return;
	}
}

static void put(struct provcap_store *store, enum provcap_table table,
		struct provcap_bytes key, struct provcap_bytes value)
{
	g_tree_replace(tree_of(store, table), g_bytes_new(key.data, key.size),
		       g_bytes_new(value.data, value.size));
}

struct provcap_store *memory_store_new(void)
{
	static const struct provcap_store_ops ops = { get, scan, put };
	struct memory_store *memory = g_new(struct memory_store, 1);

	memory->store.ops = &ops;
	for (int i = 0; i < PROVCAP_TABLES; i++)
		memory->tables[i] = g_tree_new_full(
			compare, NULL, (GDestroyNotify)g_bytes_unref,
			(GDestroyNotify)g_bytes_unref);
	return &memory->store;
}

void memory_store_free(struct provcap_store *store)
{
	for (int i = 0; i < PROVCAP_TABLES; i++)
		g_tree_unref(tree_of(store, i));
	g_free(store);
}
