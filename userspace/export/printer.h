/* SPDX-License-Identifier: GPL-2.0 */
/* Prints a stream of records in one of the line-based formats. */
#ifndef PROVCAP_PRINTER_H
#define PROVCAP_PRINTER_H

#include "records/selection.h"

enum provcap_format {
	PROVCAP_FORMAT_TEXT,
	PROVCAP_FORMAT_TABLE,
	PROVCAP_FORMAT_JSON,
	PROVCAP_FORMAT_OCSF,
	PROVCAP_FORMAT_PIDSMAKER,
	/*
	 * The remaining formats are for graphs or alerts, and the printer does not handle
	 * them.
	 */
	PROVCAP_FORMAT_DOT,
	PROVCAP_FORMAT_SVG,
	PROVCAP_FORMAT_HTML,
	PROVCAP_FORMAT_PROV_JSON,
	PROVCAP_FORMAT_GRAPH,
	PROVCAP_FORMAT_JOURNAL,
};

/*
 * Looks up the format @name among @choices, which is written as "text|json". If
 * @name is NULL, the first choice is used.
 */
bool provcap_parse_format(const char *name, const char *choices,
			  enum provcap_format *format, GError **error);

struct provcap_printer;

/*
 * The printer takes ownership of @selection. If it is NULL, every record is
 * selected. @redactor may be NULL too, and otherwise must outlive the printer.
 */
struct provcap_printer *provcap_printer_new(enum provcap_format format,
					    struct provcap_selection *selection,
					    struct provcap_redactor *redactor);
/* A table holds back its last rows until this is called. */
void provcap_printer_finish(struct provcap_printer *printer);
void provcap_printer_free(struct provcap_printer *printer);

/*
 * Prints a record if it is selected, and returns whether it is. Pass every record,
 * in order, because the printer derives fields from earlier records. If @out is NULL, it learns from the record and prints nothing.
 */
bool provcap_printer_print(struct provcap_printer *printer,
			   const struct provcap_entry *entry, FILE *out);

#endif
