/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROVCAP_FORMAT_TRACE_H
#define PROVCAP_FORMAT_TRACE_H

#include "graph/trace.h"

void provcap_trace_print_json(FILE *out, const struct provcap_trace *trace);
void provcap_trace_print_tree(FILE *out, const struct provcap_trace *trace,
			      bool all);

#endif
