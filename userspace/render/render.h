/* SPDX-License-Identifier: GPL-2.0 */
/* Prints a trace as JSON, as a tree of text, as a picture or as a page. */
#ifndef PROVCAP_RENDER_H
#define PROVCAP_RENDER_H

#include <jansson.h>

#include "util/error.h"
#include "view.h"

#define PROVCAP_NARROWING_ADVICE \
	"narrow it with --depth, --since, --until or --to"

void provcap_trace_print_json(FILE *out, const struct provcap_trace *trace,
			      const struct provcap_story *story);
void provcap_view_print_tree(FILE *out, const struct provcap_view *view);
void provcap_view_print_dot(FILE *out, const struct provcap_view *view);
char *provcap_view_draw(const struct provcap_view *view, bool captioned,
			GError **error);
/* A picture has only so many of the first items, which are those nearest to the target. */
guint provcap_view_drawn(const struct provcap_view *view);
char *provcap_view_tell_undrawn(const struct provcap_view *view);
bool provcap_view_print_html(FILE *out, const struct provcap_view *view,
			     GError **error);

void provcap_graph_print_dot(FILE *out, struct provcap_graph *graph);

#endif
