/* SPDX-License-Identifier: GPL-2.0 */
/* Prints rows of text in aligned columns. */
#ifndef PROVCAP_TABLE_H
#define PROVCAP_TABLE_H

#include <glib.h>
#include <stdio.h>

struct provcap_table_printer;

/* @headings are separated by spaces. A table that gets no rows prints nothing. */
struct provcap_table_printer *provcap_table_new(const char *headings);
/* Give one cell for each heading. Cells are escaped, and NULL or "" is shown as a dash. */
void provcap_table_add(struct provcap_table_printer *table, FILE *out,
		       const char *const *cells);
/* Print the rows that are still held back, and free @table. */
void provcap_table_finish(struct provcap_table_printer *table);

#endif
