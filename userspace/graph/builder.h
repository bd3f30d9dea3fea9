/* SPDX-License-Identifier: GPL-2.0 */
/* Turning records into the graph. */
#ifndef PROVCAP_BUILDER_H
#define PROVCAP_BUILDER_H

#include "graph.h"

struct provcap_builder;

struct provcap_builder *provcap_builder_resume(struct provcap_graph *graph);
void provcap_builder_suspend(struct provcap_builder *builder);

void provcap_builder_add(struct provcap_builder *builder,
			 const struct provcap_entry *entry, bool selected);
void provcap_builder_add_damage(struct provcap_builder *builder);

#endif
