/* SPDX-License-Identifier: GPL-2.0 */
/* Exports a whole graph as W3C PROV-JSON. */
#ifndef PROVCAP_PROV_H
#define PROVCAP_PROV_H

#include <stdio.h>

#include "graph/graph.h"

bool provcap_graph_print_prov(FILE *out, struct provcap_graph *graph,
			      GError **error);

#endif
