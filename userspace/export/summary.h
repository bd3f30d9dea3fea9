/* SPDX-License-Identifier: GPL-2.0 */
/* Declares the short form of a record, for a table that people read. */
#ifndef PROVCAP_SUMMARY_H
#define PROVCAP_SUMMARY_H

#include "records/context.h"
#include "table.h"

#define PROVCAP_SUMMARY_HEADINGS \
	"TIME LOGIN SESSION USER PID COMMAND EVENT DETAILS"

void provcap_summary_add(struct provcap_table_printer *table, FILE *out,
			 const struct provcap_described *described);

/* These return new strings, which are not escaped. Those for a login are NULL without one. */
char *provcap_summary_details(const struct provcap_described *described);
char *provcap_summary_time(u64 time);
char *provcap_summary_user(const struct provcap_record *record);
char *provcap_summary_login(const struct provcap_record *record);
char *provcap_summary_session(const struct provcap_record *record);

#endif
