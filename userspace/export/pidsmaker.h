/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a psql script that adds records to the four tables that PIDSMaker reads. */
#ifndef PROVCAP_PIDSMAKER_H
#define PROVCAP_PIDSMAKER_H

#include "records/entry.h"

/*
 * Prints the start of the script, which opens a transaction and creates missing
 * tables.
 */
void provcap_pidsmaker_begin(FILE *out);
/* Prints a row for each edge that the record makes in the graph. */
void provcap_pidsmaker_print(FILE *out, const struct provcap_entry *entry,
			     const char *exe);
/*
 * Prints the statements that fill the tables and commit. A script that is cut short
 * commits nothing, and running one a second time adds nothing.
 */
void provcap_pidsmaker_end(FILE *out);

#endif
