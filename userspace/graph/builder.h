/* SPDX-License-Identifier: GPL-2.0 */
/* The builder, which turns the records of a journal into nodes, edges and a sensor log. */
#ifndef PROVCAP_BUILDER_H
#define PROVCAP_BUILDER_H

#include "graph.h"

struct provcap_builder;

/* The builder goes on from where the last one that was flushed into the same store stopped. */
struct provcap_builder *provcap_builder_new(struct provcap_graph *graph);
void provcap_builder_free(struct provcap_builder *builder);

void provcap_builder_begin_segment(struct provcap_builder *builder,
				   const struct provcap_entry *first);
void provcap_builder_add(struct provcap_builder *builder,
			 const struct provcap_entry *entry, bool selected);
void provcap_builder_add_damage(struct provcap_builder *builder);
void provcap_builder_add_expiry(struct provcap_builder *builder);
void provcap_builder_flush(struct provcap_builder *builder);

#endif
