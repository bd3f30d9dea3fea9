/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Puts into words what a trace may lack, why it is empty, and which period it covers. Each
 * string is new, and is escaped for a terminal.
 */
#ifndef PROVCAP_CAVEATS_H
#define PROVCAP_CAVEATS_H

#include "trace/trace.h"

const char *provcap_gap_cause_name(enum provcap_gap_cause cause);
GPtrArray *provcap_caveat_classes(const struct provcap_caveat *caveat);
char *provcap_caveat_reason(const struct provcap_caveat *caveat);
char *provcap_caveat_reach(const struct provcap_caveat *caveat);

char *provcap_explain_emptiness(const struct provcap_trace *trace);
void provcap_add_coverage_footnotes(const struct provcap_trace *trace,
				    GPtrArray *footnotes);
void provcap_add_window_footnote(const struct provcap_trace *trace,
				 GPtrArray *footnotes);

#endif
