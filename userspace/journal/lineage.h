/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells a journal that has only grown, or lost its oldest segments, from another
 * that has taken its place and numbers its segments anew.
 */
#ifndef PROVCAP_LINEAGE_H
#define PROVCAP_LINEAGE_H

#include "journal/segment.h"

struct provcap_lineage {
	GHashTable *ids; /* from a segment's number to its id; NULL at first */
};

bool provcap_lineage_is_broken(struct provcap_lineage *lineage,
			       const char *folder, u64 reached);
void provcap_lineage_clear(struct provcap_lineage *lineage);

#endif
