// SPDX-License-Identifier: GPL-2.0
/* Prints DOT, and has Graphviz draw it. Arrows point the way that data moved. */
#include <sys/mman.h>

#include "caveats.h"
#include "graph/store.h"
#include "render.h"
#include "words.h"

#define COMMAND_WIDTH 40
#define LINE_WIDTH 44
#define LINES_MAX 4
/* Layout takes minutes beyond this many boxes and arrows. */
#define DRAWN_MAX 1200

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
		return "shape=octagon fillcolor=\"#fbd9d3\"";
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
		       const struct provcap_graph_edge *edge)
{
	fprintf(out, "n%u -> n%u [label=\" %s\"%s]\n", from, to,
		provcap_edge_phrase(edge, false),
		edge->carries_data ? "" : " style=dashed");
}

static void print_caption(FILE *out, const struct provcap_view *view)
{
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
	fputs("\"\n", out);
}

void provcap_view_print_dot(FILE *out, const struct provcap_view *view,
			    bool captioned)
{
	bool backward = view->trace->query.backward;

	begin_picture(out);
	if (captioned)
		print_caption(out, view);
	for (guint i = 0; i < view->items->len; i++) {
		const struct provcap_item *item = view->items->pdata[i];
		g_autofree char *label =
			provcap_item_label(item, COMMAND_WIDTH);
		g_autofree char *more = g_strconcat(
			item->parent ? "" : " penwidth=2.5 color=black",
			item->steps->len > 1 ? " peripheries=2" : "", NULL);

		print_node(out, i, provcap_item_node(item, 0), label, more);
		for (guint j = 0; j < item->branches->len; j++) {
			const struct provcap_branch *branch = &g_array_index(
				item->branches, struct provcap_branch, j);
			guint far = branch->item->index;

			print_edge(out, backward ? far : i, backward ? i : far,
				   branch->edge);
		}
	}
	fputs("}\n", out);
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
	guint size = view->items->len;
	FILE *source;
	char *svg;

	for (guint i = 0; i < view->items->len; i++)
		size += ((struct provcap_item *)view->items->pdata[i])
				->branches->len;
	if (size > DRAWN_MAX) {
		(void)provcap_fail(
			error,
			"the trace is too large to draw (%u boxes and arrows; at most %d): " PROVCAP_NARROWING_ADVICE
			"%s",
			size, DRAWN_MAX,
			view->all ? ", or leave out --all" : "");
		return NULL;
	}
	source = fdopen(memfd_create("trace.dot", 0), "w");
	if (!source) {
		(void)provcap_fail(error, "cannot make a file in memory: %m");
		return NULL;
	}
	provcap_view_print_dot(source, view, captioned);
	fflush(source);
	svg = run_graphviz(source, error);
	fclose(source);
	return svg;
}

static bool print_graph_edge(void *out, const struct provcap_graph_edge *edge,
			     bool ending)
{
	print_edge(out, edge->from->number, edge->to->number, edge);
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
	for (guint i = 1; i <= graph->node_count && !ferror(out); i++) {
		const struct provcap_graph_node *node =
			provcap_graph_node(graph, i);
		g_autofree char *label =
			provcap_node_label(node, COMMAND_WIDTH);

		print_node(out, i, node, label, "");
		provcap_graph_trim(graph);
	}
	provcap_scan_edges(graph, edges);
	fputs("}\n", out);
}
