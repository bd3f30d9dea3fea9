/* SPDX-License-Identifier: GPL-2.0 */
/* Printing a stream of records, one a line. */
#ifndef PROVCAP_PRINTER_H
#define PROVCAP_PRINTER_H

#include "records/selection.h"

enum provcap_format {
	PROVCAP_FORMAT_TEXT,
	PROVCAP_FORMAT_JSON,
	PROVCAP_FORMAT_OCSF,
	PROVCAP_FORMAT_PIDSMAKER,
	/* These are of graphs. */
	PROVCAP_FORMAT_DOT,
	PROVCAP_FORMAT_SVG,
	PROVCAP_FORMAT_HTML,
	PROVCAP_FORMAT_PROV_JSON,
};

bool provcap_parse_format(const char *name, const char *choices,
			  enum provcap_format *format, GError **error);

struct provcap_printer;

/* @selection, which may be NULL, becomes the printer's. */
struct provcap_printer *
provcap_printer_new(enum provcap_format format,
		    struct provcap_selection *selection);
void provcap_printer_free(struct provcap_printer *printer);

/*
 * Give every record to this, in order. With no @out it only learns what later
 * records need. Returns whether the record is selected.
 */
bool provcap_printer_print(struct provcap_printer *printer,
			   const struct provcap_entry *entry, FILE *out);

#endif
