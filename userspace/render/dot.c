// SPDX-License-Identifier: GPL-2.0
/* Prints DOT, and has Graphviz draw it. Arrows point the way that data moved. */
#include <sys/mman.h>

#include "caveats.h"
#include "graph/edges.h"
#include "graph/find.h"
#include "narration.h"
#include "render.h"
#include "words.h"

#define COMMAND_WIDTH 40
#define LINE_WIDTH 44
#define LINES_MAX 4
/* Layout takes minutes beyond this many boxes, or this many arrows besides those of the tree. */
#define BOXES_MAX 400
#define CROSS_ARROWS_MAX 400

/* @text has no control characters, but Graphviz gives a meaning to "\\" and to "&". */
static void print_escaped(FILE *out, const char *text, bool wrap)
{
	int column = 0, lines = 1;

	for (const char *at = text; *at; at = g_utf8_next_char(at), column++) {
		if (wrap &&
		    column >= LINE_WIDTH - (strchr(" /", *at) ? 12 : 0) &&
		    strnlen(at, 8) == 8) {
			fputs(lines == LINES_MAX ? "..." : "\\n", out);
			if (lines++ == LINES_MAX)
				return;
			column = 0;
		}
		if (*at == '"' || *at == '\\')
			fputc('\\', out);
		fwrite(at, 1, g_utf8_next_char(at) - at, out);
		if (*at == '&')
			fputs("amp;", out);
	}
}

static const char *style_of(const struct provcap_graph_node *node)
{
	switch (node->kind) {
	case PROVCAP_NODE_PROCESS:
		return "style=\"filled,rounded\" fillcolor=\"#d6e6fb\"";
	case PROVCAP_NODE_FILE:
	case PROVCAP_NODE_DIRECTORY:
		return "shape=note fillcolor=\"#fdf3d0\"";
	case PROVCAP_NODE_SOCKET:
		return "style=\"filled,diagonals\" fillcolor=\"#fbd9d3\"";
	default:
		return "shape=ellipse fillcolor=\"#e3f1dc\"";
	}
}

static void begin_picture(FILE *out)
{
	fputs("digraph provcap {\n"
	      "graph [fontname=Helvetica fontsize=12 labelloc=t nodesep=0.25 ranksep=0.3 pad=0.2]\n"
	      "node [fontname=Helvetica fontsize=11 shape=box style=filled color=\"#566070\"]\n"
	      "edge [fontname=Helvetica fontsize=10 color=\"#566070\" arrowsize=0.7]\n",
	      out);
}

static void print_node(FILE *out, guint number,
		       const struct provcap_graph_node *node, const char *label,
		       const char *more)
{
	fprintf(out, "n%u [id=n%u label=\"", number, number);
	print_escaped(out, label, true);
	fprintf(out, "\" %s%s]\n", style_of(node), more);
}

static void print_edge(FILE *out, guint from, guint to,
		       const struct provcap_graph_edge *edge, const char *note)
{
	fprintf(out, "n%u -> n%u [label=\" %s%s\"%s]\n", from, to,
		provcap_edge_phrase(edge, false), note,
		edge->carries_data ? "" : " style=dashed");
}

guint provcap_view_drawn(const struct provcap_view *view)
{
	return MIN(view->items->len, BOXES_MAX);
}

static guint count_cross_arrows(const struct provcap_view *view)
{
	guint count = 0;

	for (guint i = 0; i < provcap_view_drawn(view); i++) {
		const GArray *branches =
			((struct provcap_item *)view->items->pdata[i])->branches;

		for (guint j = 0; j < branches->len; j++)
			count += !g_array_index(branches, struct provcap_branch,
						j)
					  .is_child;
	}
	return count;
}

/* Returns a new sentence on what a picture lacks, or NULL if it is whole. */
char *provcap_view_tell_undrawn(const struct provcap_view *view)
{
	if (view->items->len <= BOXES_MAX &&
	    count_cross_arrows(view) <= CROSS_ARROWS_MAX)
		return NULL;
	return g_strdup_printf(
		"This shows only the %u of %u boxes that are nearest to the target, and not every arrow: " PROVCAP_NARROWING_ADVICE
		".",
		provcap_view_drawn(view), view->items->len);
}

static void print_caption(FILE *out, const struct provcap_view *view,
			  bool whole)
{
	g_autofree char *undrawn = whole ? NULL :
					   provcap_view_tell_undrawn(view);
	const GPtrArray *caveats = view->trace->caveats;

	fprintf(out, "fontcolor=\"%s\" label=\"",
		caveats->len ? "#b3261e" : "#566070");
	for (guint i = 0; i < caveats->len; i++) {
		g_autofree char *reason =
			provcap_caveat_reason(caveats->pdata[i]);

		fputs("INCOMPLETE: ", out);
		print_escaped(out, reason, false);
		fputs(".\\n", out);
	}
	for (guint i = 0; i < view->footnotes->len; i++) {
		print_escaped(out, view->footnotes->pdata[i], false);
		fputs("\\n", out);
	}
	fprintf(out, "%s\"\n", undrawn ?: "");
}

/* On a page, each box is a link to its card. */
static void print_box(FILE *out, const struct provcap_view *view,
		      const struct provcap_item *item, bool captioned)
{
	g_autofree char *name = provcap_item_label(item, COMMAND_WIDTH);
	g_autofree char *remarks = provcap_item_remarks(view, item);
	g_autofree char *label = g_strconcat(name, remarks, NULL);
	g_autoptr(GString) more =
		g_string_new(item->parent ? "" : " penwidth=2.5 color=black");

	if (item->steps->len > 1)
		g_string_append(more, " peripheries=2");
	if (!captioned)
		g_string_append_printf(
			more, " URL=\"#b%u\" tooltip=\"Show the details\"",
			item->index);
	print_node(out, item->index, provcap_item_node(item, 0), label,
		   more->str);
}

static void print_arrow(FILE *out, const struct provcap_view *view,
			const struct provcap_item *item,
			const struct provcap_branch *branch)
{
	g_autofree char *share = provcap_branch_share(item, branch);
	g_autofree char *time = provcap_story_time(branch->edge->time, false);
	bool timed = view->story &&
		     branch->edge->type != PROVCAP_EVENT_PROCESS_PRESENT;
	g_autofree char *note =
		g_strconcat(share, timed ? ", " : NULL, time, NULL);

	if (view->trace->query.backward)
		print_edge(out, branch->item->index, item->index, branch->edge,
			   note);
	else
		print_edge(out, item->index, branch->item->index, branch->edge,
			   note);
}

static void print_picture(FILE *out, const struct provcap_view *view,
			  bool captioned, bool whole)
{
	guint boxes = whole ? view->items->len : provcap_view_drawn(view),
	      cross_arrows = 0;

	begin_picture(out);
	if (captioned)
		print_caption(out, view, whole);
	for (guint i = 0; i < boxes; i++) {
		const struct provcap_item *item = view->items->pdata[i];

		print_box(out, view, item, captioned);
		for (guint j = 0; j < item->branches->len; j++) {
			const struct provcap_branch *branch = &g_array_index(
				item->branches, struct provcap_branch, j);

			if (branch->item->index < boxes &&
			    (whole || branch->is_child ||
			     cross_arrows++ < CROSS_ARROWS_MAX))
				print_arrow(out, view, item, branch);
		}
	}
	fputs("}\n", out);
}

void provcap_view_print_dot(FILE *out, const struct provcap_view *view)
{
	print_picture(out, view, true, true);
}

static char *run_graphviz(FILE *source, GError **error)
{
	g_autofree char *path =
		g_strdup_printf("/proc/self/fd/%d", fileno(source));
	g_autofree char *svg = NULL, *complaint = NULL;
	g_autoptr(GError) failure = NULL;
	int status;

	if (!g_spawn_sync(NULL, (char *[]){ "dot", "-Tsvg", path, NULL }, NULL,
			  G_SPAWN_SEARCH_PATH | G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
			  NULL, NULL, &svg, &complaint, &status, &failure))
		(void)provcap_fail(
			error,
			"pictures need Graphviz: run 'apt install graphviz' (%s)",
			failure->message);
	else if (status || !strstr(svg, "<svg"))
		(void)provcap_fail(error,
				   "Graphviz could not draw the trace: %s",
				   complaint);
	return *error ? NULL : g_steal_pointer(&svg);
}

/* Returns a new SVG document, or NULL after an error. */
char *provcap_view_draw(const struct provcap_view *view, bool captioned,
			GError **error)
{
	FILE *source = fdopen(memfd_create("trace.dot", 0), "w");
	char *svg;

	if (!source) {
		(void)provcap_fail(error, "cannot make a file in memory: %m");
		return NULL;
	}
	print_picture(source, view, captioned, false);
	fflush(source);
	svg = run_graphviz(source, error);
	fclose(source);
	return svg;
}

static bool print_graph_node(void *out, const struct provcap_graph_node *node)
{
	g_autofree char *label = provcap_node_label(node, COMMAND_WIDTH);

	print_node(out, node->number, node, label, "");
	provcap_graph_trim(node->graph);
	return !ferror(out);
}

static bool print_graph_edge(void *out, const struct provcap_graph_edge *edge,
			     bool ending)
{
	print_edge(out, edge->from->number, edge->to->number, edge, "");
	provcap_graph_trim(edge->to->graph);
	return !ferror(out);
}

/* Print a whole graph, with nothing folded or left out. */
void provcap_graph_print_dot(FILE *out, struct provcap_graph *graph)
{
	struct provcap_edge_query edges = { .scan = PROVCAP_EDGES_ALL,
					    .visit = print_graph_edge,
					    .context = out };

	begin_picture(out);
	provcap_scan_nodes(graph, print_graph_node, out);
	provcap_scan_edges(graph, edges);
	fputs("}\n", out);
}
