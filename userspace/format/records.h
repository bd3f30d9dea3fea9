/* SPDX-License-Identifier: GPL-2.0 */
/* Printing a stream of records, one a line. */
#ifndef PROVCAP_RECORDS_H
#define PROVCAP_RECORDS_H

#include <glib.h>

#include "lib/entry.h"

enum provcap_format {
	PROVCAP_FORMAT_TEXT,
	PROVCAP_FORMAT_JSON,
};

struct provcap_printer;

struct provcap_printer *provcap_printer_new(FILE *out,
					    enum provcap_format format);
void provcap_printer_free(struct provcap_printer *printer);

/* Learn from a record what later ones need, without printing it. */
void provcap_printer_skip(struct provcap_printer *printer,
			  const struct provcap_entry *entry);
void provcap_printer_print(struct provcap_printer *printer,
			   const struct provcap_entry *entry);

#endif
