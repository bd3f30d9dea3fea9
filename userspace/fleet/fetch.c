// SPDX-License-Identifier: GPL-2.0
/*
 * Fetches what a round has wished for, with one query for each kind of wish. The wishes go to the
 * server as a temporary table, "wanted", which each query matches with the start of a table's key.
 * Versions of an entry come in order, so that the latest is put last.
 */
#include "fleet.h"
#include "rows.h"

#define PAGE_ROWS 100000
#define ENTRIES_MAX 2000000
/* So many bytes with all bits set sort after any head, since no path starts with them. */
#define BEYOND_SIZE 64

#define ENTRIES(condition)                                                               \
	"SELECT graph, part, entry, moment, value FROM provcap_entries WHERE " condition \
	" ORDER BY moment LIMIT " G_STRINGIFY(ENTRIES_MAX) " FORMAT RowBinary"

struct statement {
	const char *wanted; /* the columns of that table */
	const char *query;
};

static const struct statement nodes = {
	"graph UInt64, node UInt32",
	"SELECT graph, node, moment, value FROM provcap_nodes"
	" WHERE (graph, node) IN wanted ORDER BY moment FORMAT RowBinary",
};

static const struct statement pages = {
	"graph UInt64, node UInt32, part UInt8, start String, page UInt32",
	"SELECT page, graph, part, entry, moment, value FROM"
	" (SELECT graph, node, part, entry, moment, value FROM provcap_edges"
	" WHERE (graph, node, part) IN (SELECT graph, node, part FROM wanted)) AS found"
	" ALL INNER JOIN wanted USING (graph, node, part) WHERE entry >= start"
	" ORDER BY page, entry, moment LIMIT " G_STRINGIFY(
		PAGE_ROWS) " BY page"
			   " FORMAT RowBinary",
};

static const struct statement heads = {
	"part UInt8, head String",
	ENTRIES("(part, head) IN wanted"),
};

static const struct statement range = {
	"which UInt8, low String, high String",
	ENTRIES("part = (SELECT which FROM wanted) AND head >= (SELECT low FROM wanted)"
		" AND head < (SELECT high FROM wanted)"),
};

/* Read the moment and the value of a row, and keep it unless it is from before a break. */
static void keep(struct provcap_fleet *fleet, u64 graph, u64 table,
		 struct provcap_bytes key, struct provcap_unpacker *in)
{
	struct provcap_fleet_host *host = provcap_fleet_host(fleet, graph);
	u64 moment = provcap_read_number(in, sizeof(u64));
	struct provcap_bytes value = provcap_read_bytes(in);

	in->failed |= table >= PROVCAP_TABLES ||
		      key.size < provcap_tables[table].version_size;
	if (in->failed || !host || moment < host->first_moment)
		return;
	provcap_buffer_put(host->store.fetched, table, key, value);
	host->store.has_peers |= table == PROVCAP_TABLE_JOINED ||
				 table == PROVCAP_TABLE_ADDRESSES;
}

static void read_node(struct provcap_fleet *fleet, struct provcap_unpacker *in)
{
	u64 graph = provcap_read_number(in, sizeof(u64));
	guint number = provcap_read_number(in, sizeof(u32));

	keep(fleet, graph, PROVCAP_TABLE_NODES, provcap_number_key(number), in);
}

/* Returns its key. */
static struct provcap_bytes read_entry(struct provcap_fleet *fleet,
				       struct provcap_unpacker *in)
{
	u64 graph = provcap_read_number(in, sizeof(u64));
	u64 table = provcap_read_number(in, sizeof(u8));
	struct provcap_bytes key = provcap_read_bytes(in);

	keep(fleet, graph, table, key, in);
	return key;
}

/* A page that is full ends with its last row. */
static void read_page_row(struct provcap_fleet *fleet,
			  struct provcap_unpacker *in, guint *counts)
{
	const GPtrArray *wanted = fleet->wishes.new_pages;
	u64 number = provcap_read_number(in, sizeof(u32));
	struct provcap_bytes key = read_entry(fleet, in);

	in->failed |= number >= wanted->len;
	if (!in->failed && ++counts[number] == PAGE_ROWS)
		((struct provcap_page *)wanted->pdata[number])->last =
			g_bytes_new(key.data, key.size);
}

/* This empties @wanted. */
static bool run(struct provcap_fleet *fleet, const struct statement *statement,
		GString *wanted, GError **error)
{
	g_autofree guint *counts = g_new0(guint, fleet->wishes.new_pages->len);
	g_autoptr(GString) answer = NULL;
	struct provcap_unpacker in;
	size_t rows = 0;

	if (!wanted->len)
		return true;
	answer = provcap_collector_ask(fleet->server, statement->query,
				       statement->wanted, wanted, error);
	if (!answer)
		return false;
	g_string_truncate(wanted, 0);
	for (in = provcap_rows_of(answer); in.at < in.end && !in.failed;
	     rows++) {
		if (statement == &nodes)
			read_node(fleet, &in);
		else if (statement == &pages)
			read_page_row(fleet, &in, counts);
		else
			read_entry(fleet, &in);
	}
	if (in.failed)
		return provcap_fail(error, "the store's answer cannot be read");
	return rows < ENTRIES_MAX || statement == &nodes ||
	       statement == &pages ||
	       provcap_fail(
		       error,
		       "the target matches over %u entries in the store: give a whole path, a port or an id",
		       ENTRIES_MAX);
}

/* @wish is a table, and then what the heads start with. */
static bool fetch_range(struct provcap_fleet *fleet, GBytes *wish,
			GError **error)
{
	g_autoptr(GString) wanted = g_string_new(NULL);
	size_t size;
	const char *bytes = g_bytes_get_data(wish, &size);
	g_autoptr(GString) high = g_string_new_len(bytes + 1, (gssize)size - 1);

	provcap_row_number(wanted, (u8)*bytes, sizeof(u8));
	provcap_row_bytes(wanted, provcap_bytes_at(high->str, high->len));
	while (high->len && (u8)high->str[high->len - 1] == G_MAXUINT8)
		g_string_truncate(high, high->len - 1);
	if (high->len)
		high->str[high->len - 1]++;
	else
		memset(g_string_set_size(high, BEYOND_SIZE)->str, G_MAXUINT8,
		       BEYOND_SIZE);
	provcap_row_bytes(wanted, provcap_bytes_at(high->str, high->len));
	return run(fleet, &range, wanted, error);
}

bool provcap_fleet_fetch(struct provcap_fleet *fleet, GError **error)
{
	struct provcap_wishes *wishes = &fleet->wishes;

	for (guint i = 0; i < wishes->new_ranges->len; i++) {
		if (!fetch_range(fleet, wishes->new_ranges->pdata[i], error))
			return false;
	}
	if (!run(fleet, &heads, wishes->new_heads, error) ||
	    !run(fleet, &pages, wishes->parts, error) ||
	    !run(fleet, &nodes, wishes->nodes, error))
		return false;
	g_ptr_array_set_size(wishes->new_ranges, 0);
	g_ptr_array_set_size(wishes->new_pages, 0);
	wishes->round++;
	return true;
}
