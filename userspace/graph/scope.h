/* SPDX-License-Identifier: GPL-2.0 */
/* The scope of some missing events: their types, and the nodes that they can have joined. */
#ifndef PROVCAP_SCOPE_H
#define PROVCAP_SCOPE_H

#include "common/missed.h"
#include "graph.h"

#define PROVCAP_TYPES_MAX 256

/* Each member is a set of bits. All zeros is the scope of no events. */
struct provcap_scope {
	u8 types[PROVCAP_TYPES_MAX / 8];
	/* The types of which @nodes says nothing. */
	u8 unattributed[PROVCAP_TYPES_MAX / 8];
	u8 nodes[PROVCAP_MISSED_BITS / 8];
};

void provcap_scope_parse(struct provcap_scope *scope,
			 const struct provcap_record *missed);
void provcap_scope_set_unknown(struct provcap_scope *scope);
void provcap_scope_merge(struct provcap_scope *scope,
			 const struct provcap_scope *other);

bool provcap_scope_has_type(const struct provcap_scope *scope,
			    unsigned int type);
bool provcap_scope_is_unknown(const struct provcap_scope *scope);
bool provcap_scope_has_edges(const struct provcap_scope *scope);
bool provcap_scope_lasts(const struct provcap_scope *scope);
guint provcap_scope_any_of_kinds(const struct provcap_scope *scope,
				 enum provcap_edge_end end);
guint provcap_scope_any_lasting_kinds(const struct provcap_scope *scope);
bool provcap_scope_has_node(const struct provcap_scope *scope,
			    const struct provcap_graph_node *node,
			    enum provcap_edge_end end);

#endif
