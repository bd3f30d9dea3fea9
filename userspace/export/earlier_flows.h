/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the reads and writes from before a window that may have been repeated in
 * it with no further record. records/repeats.h gives the rule.
 */
#ifndef PROVCAP_EARLIER_FLOWS_H
#define PROVCAP_EARLIER_FLOWS_H

#include "journal/segment.h"

struct provcap_earlier_flows;

/*
 * Reads the journal in @folder, for a window that starts at @since. Damage and
 * errors are not reported, because the caller's own reading meets them too.
 * Unless @wanted is NULL, it chooses the segments that are read.
 */
struct provcap_earlier_flows *
provcap_earlier_flows_find(const char *folder, u64 since,
			   provcap_segment_choice *wanted, void *context);
void provcap_earlier_flows_free(struct provcap_earlier_flows *flows);
/* Whether @entry is the last record of such a flow before the window. */
bool provcap_earlier_flows_has(const struct provcap_earlier_flows *flows,
			       const struct provcap_entry *entry);

#endif
