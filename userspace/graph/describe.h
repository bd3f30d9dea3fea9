/* SPDX-License-Identifier: GPL-2.0 */
/* Applies to a record's nodes what the record says of their names and lifetimes. */
#ifndef PROVCAP_DESCRIBE_H
#define PROVCAP_DESCRIBE_H

#include "graph.h"

/* A record, together with the nodes that the builder has found for it. */
struct provcap_resolved {
	struct provcap_graph *graph;
	const struct provcap_record *record;
	/*
	 * The moment that stands for the time before this load was recorded. A process that
	 * was already running was started then: it can have got what earlier loads left
	 * behind, but nothing that its parent has received since.
	 */
	u64 before_recording;
	struct provcap_graph_node *process;
	struct provcap_graph_node *object; /* of the first node field, or NULL */
	struct provcap_graph_node *nodes[PROVCAP_FIELD_LIMIT]; /* by field */
	u16 node_fields[PROVCAP_FIELD_LIMIT]; /* those that have a node, in order */
	int node_count;
};

const char *provcap_resolved_text(const struct provcap_resolved *event, u16 id);
void provcap_describe_nodes(const struct provcap_resolved *event);

#endif
