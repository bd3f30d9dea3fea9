/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the targets that stand for a set of records, such as session:N or dns:NAME. The
 * index does not have what they ask for, so they are found by reading the journal.
 */
#ifndef PROVCAP_RECORD_TARGET_H
#define PROVCAP_RECORD_TARGET_H

#include "graph/graph.h"
#include "records/selection.h"

/* A record belongs to the target if either selection has it. The second may be NULL. */
struct provcap_record_target {
	enum provcap_filter_kind kind;
	struct provcap_selection *selections[2];
};

/* Whether a trace must look for @text with the functions below. */
bool provcap_is_record_target(const char *text);

/* This also takes pid:N, ip:ADDR, container:NAME and a path. Clear @target even if it fails. */
bool provcap_record_target_parse(struct provcap_record_target *target,
				 const char *text, GError **error);
void provcap_record_target_clear(struct provcap_record_target *target);
/* Call this for every record, in order. */
bool provcap_record_target_has(struct provcap_record_target *target,
			       const struct provcap_described *described);

/* Add to @nodes those of @graph that @text names. @folder has the graph's journal. */
bool provcap_record_target_find(const char *text, const char *folder,
				struct provcap_graph *graph, GPtrArray *nodes,
				GError **error);

#endif
