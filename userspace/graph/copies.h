/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Infers where a file in a snapshot, or on a cloned volume, has its data from. No record
 * tells of that copy, but the file has the inode number and generation of its original.
 */
#ifndef PROVCAP_COPIES_H
#define PROVCAP_COPIES_H

#include "describe.h"

void provcap_infer_edge(struct provcap_graph_node *from,
			struct provcap_graph_node *to,
			enum provcap_inference inference, u64 moment);
void provcap_copies_add(const struct provcap_resolved *event,
			const struct provcap_field *field,
			struct provcap_graph_node *file, bool created);

#endif
