/* SPDX-License-Identifier: GPL-2.0 */
/* What a trace calls things, for people. All of it is safe for a terminal. */
#ifndef PROVCAP_WORDS_H
#define PROVCAP_WORDS_H

#include "graph/graph.h"

const char *provcap_arc_phrase(const struct provcap_arc *arc, bool backward);
void provcap_append_name(GString *text, const char *name, long width);
void provcap_append_place(GString *text, const struct provcap_vertex *vertex);
/* A command line is cut to @width characters: none, or with a negative one, all. */
char *provcap_vertex_label(const struct provcap_vertex *vertex, long width);

#endif
