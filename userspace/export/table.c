// SPDX-License-Identifier: GPL-2.0
/*
 * Holds back a page of rows to measure their columns, so a table of any length takes little
 * memory. A column can widen from one page to the next, and never narrows.
 */
#include <stdbool.h>

#include "records/escape.h"
#include "table.h"

#define PAGE_ROWS 4096
/* A longer cell pushes only its own row to the right. */
#define WIDTH_MAX 48

struct provcap_table_printer {
	guint columns;
	glong *widths;
	GPtrArray *cells;
	FILE *out; /* NULL until the first row */
};

static void add_cell(struct provcap_table_printer *table, const char *text)
{
	glong *width = &table->widths[table->cells->len % table->columns];
	char *cell = text && *text ?
			     provcap_escape_for_terminal(text, strlen(text)) :
			     g_strdup("-");

	*width = CLAMP(g_utf8_strlen(cell, -1), *width, WIDTH_MAX);
	g_ptr_array_add(table->cells, cell);
}

struct provcap_table_printer *provcap_table_new(const char *headings)
{
	struct provcap_table_printer *table =
		g_new0(struct provcap_table_printer, 1);
	g_auto(GStrv) names = g_strsplit(headings, " ", -1);

	table->columns = g_strv_length(names);
	table->widths = g_new0(glong, table->columns);
	table->cells = g_ptr_array_new_with_free_func(g_free);
	for (guint i = 0; i < table->columns; i++)
		add_cell(table, names[i]);
	return table;
}

static void print_page(struct provcap_table_printer *table)
{
	for (guint i = 0; i < table->cells->len; i++) {
		const char *cell = table->cells->pdata[i];
		guint column = i % table->columns;
		glong padding = table->widths[column] - g_utf8_strlen(cell, -1);

		if (column + 1 < table->columns)
			fprintf(table->out, "%s%*s  ", cell,
				(int)MAX(padding, 0), "");
		else
			fprintf(table->out, "%s\n", cell);
	}
	g_ptr_array_set_size(table->cells, 0);
}

void provcap_table_add(struct provcap_table_printer *table, FILE *out,
		       const char *const *cells)
{
	table->out = out;
	for (guint i = 0; i < table->columns; i++)
		add_cell(table, cells[i]);
	if (table->cells->len >= PAGE_ROWS * table->columns)
		print_page(table);
}

void provcap_table_finish(struct provcap_table_printer *table)
{
	if (table->out)
		print_page(table);
	g_ptr_array_unref(table->cells);
	g_free(table->widths);
	g_free(table);
}
