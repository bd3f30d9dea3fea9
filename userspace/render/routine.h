/* SPDX-License-Identifier: GPL-2.0 */
/* Tells the edges that almost every process has, and that say nothing about it. */
#ifndef PROVCAP_ROUTINE_H
#define PROVCAP_ROUTINE_H

#include "graph/graph.h"

bool provcap_edge_is_routine(const struct provcap_graph_edge *edge);

#endif
