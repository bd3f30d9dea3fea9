/* SPDX-License-Identifier: GPL-2.0 */
/* Gives the words and labels that people read in a trace, escaped for a terminal. */
#ifndef PROVCAP_WORDS_H
#define PROVCAP_WORDS_H

#include "graph/graph.h"

const char *provcap_edge_phrase(const struct provcap_graph_edge *edge,
				bool backward);
void provcap_append_name(GString *text, const char *name, long width);
void provcap_append_location(GString *text,
			     const struct provcap_graph_node *node);
/* The arguments are cut to @width characters. Zero leaves them out, and -1 shows them all. */
const char *provcap_shown_host_path(const struct provcap_graph_node *node);
void provcap_append_root(GString *text, const struct provcap_graph_node *node,
			 const char *host_path);
char *provcap_node_label(const struct provcap_graph_node *node, long width);

#endif
