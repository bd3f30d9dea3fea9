/* SPDX-License-Identifier: GPL-2.0 */
/* The builder, which turns the records of a journal into nodes, edges and a sensor log. */
#ifndef PROVCAP_BUILDER_H
#define PROVCAP_BUILDER_H

#include "lasting.h"
#include "waits.h"

#define PROVCAP_BUILDER_STATE                             \
	"(ayay" PROVCAP_WAITS_STATE PROVCAP_LASTING_STATE \
		PROVCAP_CONTAINERS_STATE ")"

struct provcap_builder;

struct provcap_builder *provcap_builder_new(struct provcap_graph *graph);
void provcap_builder_free(struct provcap_builder *builder);

void provcap_builder_add(struct provcap_builder *builder,
			 const struct provcap_entry *entry, bool selected);
void provcap_builder_add_damage(struct provcap_builder *builder);
void provcap_builder_add_expiry(struct provcap_builder *builder);
void provcap_builder_flush(struct provcap_builder *builder);

GVariant *provcap_builder_save(const struct provcap_builder *builder);
void provcap_builder_restore(struct provcap_builder *builder, GVariant *state);

#endif
