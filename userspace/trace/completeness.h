/* SPDX-License-Identifier: GPL-2.0 */
/* Decides which gaps could have changed a trace, and what each could have touched. */
#ifndef PROVCAP_COMPLETENESS_H
#define PROVCAP_COMPLETENESS_H

#include "trace.h"

GPtrArray *provcap_trace_find_caveats(const struct provcap_trace *trace);

#endif
