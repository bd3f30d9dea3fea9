/* SPDX-License-Identifier: GPL-2.0 */
/* A psql script that adds records to the four tables that PIDSMaker reads. */
#ifndef PROVCAP_PIDSMAKER_H
#define PROVCAP_PIDSMAKER_H

#include "records/entry.h"

void provcap_pidsmaker_begin(FILE *out);
void provcap_pidsmaker_print(FILE *out, const struct provcap_entry *entry,
			     const char *exe);
void provcap_pidsmaker_end(FILE *out);

#endif
