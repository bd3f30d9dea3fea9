/* SPDX-License-Identifier: GPL-2.0 */
/* The record in hand, with the vertices that it is about. */
#ifndef PROVCAP_DESCRIBE_H
#define PROVCAP_DESCRIBE_H

#include "graph.h"

struct provcap_scene {
	struct provcap_graph *graph;
	const struct provcap_record *record;
	struct provcap_vertex *process;
	struct provcap_vertex *object; /* of the first node field, or NULL */
	struct provcap_vertex *nodes[PROVCAP_FIELD_LIMIT];
};

const char *provcap_scene_text(const struct provcap_scene *scene, u16 id);
void provcap_scene_label(const struct provcap_scene *scene);

#endif
