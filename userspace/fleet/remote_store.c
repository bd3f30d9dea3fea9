// SPDX-License-Identifier: GPL-2.0
/* Answers from a buffer of fetched entries, and turns each miss into a wish. */
#include "remote_store.h"
#include "rows.h"
#include "schema.h"

/* The packed form of a node of which nothing is known. */
static const u8 blank_node[64];

static GHashTable *new_set_of_bytes(void)
{
	return g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
				     (GDestroyNotify)g_bytes_unref, NULL);
}

void provcap_wishes_init(struct provcap_wishes *wishes)
{
	*wishes = (struct provcap_wishes){
		.round = 1,
		.heads = new_set_of_bytes(),
		.ranges = new_set_of_bytes(),
		.nodes = g_string_new(NULL),
		.parts = g_string_new(NULL),
		.new_heads = g_string_new(NULL),
		.new_pages = g_ptr_array_new(),
		.new_ranges = g_ptr_array_new(),
	};
}

void provcap_wishes_clear(struct provcap_wishes *wishes)
{
	g_hash_table_unref(wishes->heads);
	g_hash_table_unref(wishes->ranges);
	g_string_free(wishes->nodes, TRUE);
	g_string_free(wishes->parts, TRUE);
	g_string_free(wishes->new_heads, TRUE);
	g_ptr_array_unref(wishes->new_pages);
	g_ptr_array_unref(wishes->new_ranges);
}

bool provcap_wishes_are_open(const struct provcap_wishes *wishes)
{
	return wishes->nodes->len || wishes->parts->len ||
	       wishes->new_heads->len || wishes->new_ranges->len;
}

/* Entries that belong to no node are fetched for all hosts at once. */
static void wish_for_entries(struct provcap_wishes *wishes,
			     enum provcap_table table, struct provcap_bytes key,
			     bool is_whole_key)
{
	bool is_whole;
	struct provcap_bytes head = provcap_fleet_head(table, key, &is_whole);
	GByteArray *bytes =
		g_byte_array_append(g_byte_array_new(), &(u8){ table }, 1);
	g_autoptr(GBytes) wish = g_byte_array_free_to_bytes(
		g_byte_array_append(bytes, head.data, head.size));
	GHashTable *known = is_whole || is_whole_key ? wishes->heads :
						       wishes->ranges;

	if (g_hash_table_contains(known, wish))
		return;
	g_hash_table_add(known, g_bytes_ref(wish));
	if (known == wishes->ranges) {
		g_ptr_array_add(wishes->new_ranges, wish);
		return;
	}
	provcap_row_number(wishes->new_heads, table, sizeof(u8));
	provcap_row_bytes(wishes->new_heads, head);
}

static struct provcap_bytes bytes_in(GBytes *bytes)
{
	return provcap_bytes_at(g_bytes_get_data(bytes, NULL) ?: "",
				g_bytes_get_size(bytes));
}

static void *page_key(guint number, enum provcap_table table)
{
	return GSIZE_TO_POINTER((u64)number << 8 | table);
}

static const struct provcap_page *add_page(struct provcap_remote_store *store,
					   guint number,
					   enum provcap_table table,
					   struct provcap_bytes start)
{
	struct provcap_page *page = g_new0(struct provcap_page, 1);
	struct provcap_wishes *wishes = store->wishes;
	void *key = page_key(number, table);
	GSList *pages = g_hash_table_lookup(store->pages, key);

	page->start = g_bytes_new(start.data, start.size);
	g_hash_table_steal(store->pages, key);
	g_hash_table_insert(store->pages, key, g_slist_prepend(pages, page));
	provcap_row_number(wishes->parts, store->graph, sizeof(u64));
	provcap_row_number(wishes->parts, number, sizeof(u32));
	provcap_row_number(wishes->parts, table, sizeof(u8));
	provcap_row_bytes(wishes->parts, start);
	provcap_row_number(wishes->parts, wishes->new_pages->len, sizeof(u32));
	g_ptr_array_add(wishes->new_pages, page);
	return page;
}

/*
 * Returns a page that has the entries from @start on, and wishes for it if need be. Most nodes fit
 * on one, so the first begins at their beginning.
 */
static const struct provcap_page *page_from(struct provcap_remote_store *store,
					    guint number,
					    enum provcap_table table,
					    struct provcap_bytes start)
{
	const GSList *pages =
		g_hash_table_lookup(store->pages, page_key(number, table));

	if (!pages)
		return add_page(store, number, table, PROVCAP_NO_BYTES);
	for (; pages; pages = pages->next) {
		const struct provcap_page *page = pages->data;

		if (provcap_bytes_compare(bytes_in(page->start), start) <= 0 &&
		    (!page->last ||
		     provcap_bytes_compare(start, bytes_in(page->last)) < 0))
			return page;
	}
	return add_page(store, number, table, start);
}

/* Returns whether it has been fetched. */
static bool wish_for_node(struct provcap_remote_store *store, guint number)
{
	struct provcap_wishes *wishes = store->wishes;
	guint round = GPOINTER_TO_UINT(
		g_hash_table_lookup(store->nodes, GUINT_TO_POINTER(number)));

	if (round)
		return round < wishes->round;
	g_hash_table_insert(store->nodes, GUINT_TO_POINTER(number),
			    GUINT_TO_POINTER(wishes->round));
	provcap_row_number(wishes->nodes, store->graph, sizeof(u64));
	provcap_row_number(wishes->nodes, number, sizeof(u32));
	return false;
}

static guint number_in(struct provcap_bytes key)
{
	struct provcap_unpacker in = provcap_unpacker(key);

	return provcap_unpack_number(&in);
}

/*
 * A blank stands in for a node that is on its way, so that the search can go on to its edges. Its
 * small tables are fetched with it, which saves a round.
 */
static bool get(struct provcap_store *base, enum provcap_table table,
		struct provcap_bytes key, struct provcap_bytes *value)
{
	struct provcap_remote_store *store = (void *)base;

	if (table == PROVCAP_TABLE_NODES) {
		if (!wish_for_node(store, number_in(key))) {
			page_from(store, number_in(key), PROVCAP_TABLE_OPEN,
				  key);
			page_from(store, number_in(key), PROVCAP_TABLE_TOKENS,
				  key);
			*value = provcap_bytes_of(blank_node);
			return true;
		}
	} else if (provcap_tables[table].by_node) {
		page_from(store, number_in(key), table, key);
	} else {
		wish_for_entries(store->wishes, table, key, true);
	}
	return provcap_buffer_get(store->fetched, table, key,
				  provcap_bytes_hash(key), value);
}

/* Returns false if the visitor has stopped the scan. */
static bool scan_fetched(struct provcap_remote_store *store,
			 const struct provcap_scan *scan)
{
	struct provcap_merge merge;
	bool is_done;

	provcap_merge_start(&merge, scan);
	provcap_buffer_join(store->fetched, &merge);
	while (provcap_merge_step(&merge))
		;
	is_done = !provcap_merge_peek(&merge);
	provcap_merge_finish(&merge);
	return is_done;
}

static void scan_pages(struct provcap_remote_store *store,
		       struct provcap_scan scan)
{
	g_autoptr(GString) next = g_string_new(NULL);

	for (;;) {
		const struct provcap_page *page = page_from(
			store, number_in(scan.prefix), scan.table, scan.start);

		scan.last = page->last ? bytes_in(page->last) :
					 PROVCAP_NO_BYTES;
		if (!scan_fetched(store, &scan) || !page->last)
			return;
		/* The least key after the last. */
		g_string_append_len(g_string_truncate(next, 0),
				    (const char *)scan.last.data,
				    (gssize)scan.last.size);
		g_string_append_c(next, '\0');
		scan.start = provcap_bytes_at(next->str, next->len);
	}
}

static void scan(struct provcap_store *base, const struct provcap_scan *scan)
{
	struct provcap_remote_store *store = (void *)base;

	if (scan->table == PROVCAP_TABLE_NODES) {
		for (guint number = number_in(scan->start);
		     number <= number_in(scan->last); number++)
			wish_for_node(store, number);
	} else if (provcap_tables[scan->table].by_node) {
		scan_pages(store, *scan);
		return;
	} else {
		wish_for_entries(store->wishes, scan->table, scan->prefix,
				 false);
	}
	scan_fetched(store, scan);
}

static void free_page(void *data)
{
	struct provcap_page *page = data;

	g_bytes_unref(page->start);
	g_clear_pointer(&page->last, g_bytes_unref);
	g_free(page);
}

static void free_pages(void *pages)
{
	g_slist_free_full(pages, free_page);
}

void provcap_remote_store_init(struct provcap_remote_store *store, u64 graph,
			       struct provcap_wishes *wishes)
{
	static const struct provcap_store_ops ops = { .get = get,
						      .scan = scan };

	*store = (struct provcap_remote_store){
		.store.ops = &ops,
		.wishes = wishes,
		.graph = graph,
		.fetched = provcap_buffer_new(),
		.nodes = g_hash_table_new(NULL, NULL),
		.pages = g_hash_table_new_full(NULL, NULL, NULL, free_pages),
	};
}

void provcap_remote_store_clear(struct provcap_remote_store *store)
{
	provcap_buffer_free(store->fetched);
	g_hash_table_unref(store->nodes);
	g_hash_table_unref(store->pages);
}
