/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides which steps of a trace are so alike that one line can stand for them all. The
 * shape of a node is a pattern that its name fits, with a star for the parts that vary.
 */
#ifndef PROVCAP_SHAPE_H
#define PROVCAP_SHAPE_H

#include "trace/trace.h"

GHashTable *provcap_shape_protect(const struct provcap_trace *trace);
char *provcap_shape_of(const struct provcap_graph_node *node);

#endif
