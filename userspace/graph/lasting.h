/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Opens and closes the lasting edges of a graph as it is built.
 *
 * A mapping, a shared address space, ptrace and a burst all move data with no record. Each is an
 * edge that lasts from the record that begins it to the one that ends it. In between, it is
 * in the lists of open_lists.h.
 *
 * Some lasting edges are only implied: a child has its parent's mappings, and a process
 * maps the program that it runs. At first such an edge adds nothing, since the edge of
 * the fork or exec already carries all that its source holds. So it counts only if its
 * source receives more while it is open. Otherwise every fork would repeat every library.
 */
#ifndef PROVCAP_LASTING_H
#define PROVCAP_LASTING_H

#include "graph.h"

/* Each of these takes effect at the graph's current moment. */
void provcap_lasting_open(struct provcap_graph_node *from,
			  struct provcap_graph_node *to,
			  enum provcap_lasting kind);
void provcap_lasting_imply(struct provcap_graph_node *from,
			   struct provcap_graph_node *to,
			   enum provcap_lasting kind);
void provcap_lasting_close(struct provcap_graph_node *from,
			   struct provcap_graph_node *to,
			   enum provcap_lasting kind);
void provcap_lasting_fork(struct provcap_graph_node *parent,
			  struct provcap_graph_node *child);
void provcap_lasting_end_process(struct provcap_graph_node *process,
				 struct provcap_graph_node *successor);
void provcap_lasting_close_all(struct provcap_graph *graph);

#endif
