/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROVCAP_TARGET_H
#define PROVCAP_TARGET_H

#include "graph.h"

GPtrArray *provcap_target_find(const struct provcap_graph *graph,
			       const char *target, GError **error);

#endif
