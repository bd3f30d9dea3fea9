// SPDX-License-Identifier: GPL-2.0
/* Prints a trace as one page, which can be read offline and without scripts. */
#include <stdlib.h>

#include "cards.h"
#include "caveats.h"
#include "narration.h"
#include "render.h"
#include "util/embed.h"
#include "words.h"

#define COMMAND_WIDTH 60
/* The text of the possible set is cut after about this many bytes. */
#define POSSIBLE_MAX (2 << 20)
#define DATE_LENGTH 10

PROVCAP_EMBED(page_start, "userspace/render/page.html");
PROVCAP_EMBED(page_script, "userspace/render/page.js");

static const char search_field[] =
	"<div class=\"scripted\"><input id=\"search\" type=\"search\" aria-label=\"Search\""
	" placeholder=\"Search for a name, address, command or hash\">"
	" <span id=\"found\" role=\"status\"></span><ul id=\"matches\"></ul></div>\n";

static const char picture_start[] =
	"<section><h2>Picture</h2><p id=\"key\">"
	"<span style=\"background:#d6e6fb\">process</span> "
	"<span style=\"background:#fdf3d0\">file</span> "
	"<span style=\"background:#fbd9d3\">connection</span> "
	"<span style=\"background:#e3f1dc\">other channel</span> "
	"<small>Arrows point the way that data moved, and a dashed one moved none. The target has a"
	" thick border, and a double border holds several like nodes.</small>"
	"<p class=\"scripted\"><button id=\"in\" aria-label=\"Zoom in\">+</button> "
	"<button id=\"out\" aria-label=\"Zoom out\">&minus;</button> "
	"<button id=\"fit\">Fit</button> <button id=\"actual\">Actual size</button>"
	"<div id=\"picture\" tabindex=\"0\" role=\"group\" aria-label=\"The picture\">";

static void print_title(FILE *out, const struct provcap_view *view)
{
	g_autofree char *target = provcap_item_label(view->items->pdata[0], 0);
	guint others =
		view->trace->query.targets->len -
		((struct provcap_item *)view->items->pdata[0])->steps->len;
	g_autofree char *more =
		others ? g_strdup_printf(" and %u more", others) : g_strdup("");
	g_autofree char *title = g_strdup_printf(
		"Where %s%s %s", target, more,
		view->trace->query.backward ? "came from" : "went");

	provcap_print_markup(out, "<title>%s</title>\n<h1>%s</h1>\n", title,
			     title);
}

static void print_warnings(FILE *out, const GPtrArray *caveats)
{
	for (guint i = 0; i < caveats->len; i++) {
		g_autofree char *reason =
			provcap_caveat_reason(caveats->pdata[i]);
		g_autofree char *reach =
			provcap_caveat_reach(caveats->pdata[i]);

		provcap_print_markup(
			out,
			"<p class=\"warning\" role=\"alert\"><b>Incomplete: %s.</b> %s</p>\n",
			reason, reach);
	}
}

static void print_sentences(FILE *out, const char *id,
			    const GPtrArray *sentences)
{
	fprintf(out, "<div id=\"%s\">", id);
	for (guint i = 0; i < sentences->len; i++)
		provcap_print_markup(out, "<p>%s</p>\n",
				     (char *)sentences->pdata[i]);
	fputs("</div>\n", out);
}

/* An entry of the timeline is a branch, with the item that it hangs from. */
struct entry {
	const struct provcap_item *near;
	const struct provcap_branch *branch;
};

static int compare_entries(const void *first, const void *second)
{
	const struct entry *a = first, *b = second;

	return COMPARE(a->branch->edge->time, b->branch->edge->time);
}

static GArray *list_entries(const struct provcap_view *view)
{
	GArray *entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
	guint drawn = provcap_view_drawn(view);

	for (guint i = 0; i < drawn; i++) {
		struct entry entry = { view->items->pdata[i], NULL };

		for (guint j = 0; j < entry.near->branches->len; j++) {
			entry.branch = &g_array_index(entry.near->branches,
						      struct provcap_branch, j);
			if (entry.branch->is_child &&
			    entry.branch->item->index < drawn)
				g_array_append_val(entries, entry);
		}
	}
	g_array_sort(entries, compare_entries);
	return entries;
}

static void print_item_link(FILE *out, const struct provcap_item *item,
			    long width)
{
	g_autofree char *label = provcap_item_label(item, width);

	provcap_print_markup(out, "<a href=\"#b%u\">%s</a>", item->index,
			     label);
}

static void print_entry(FILE *out, const struct provcap_view *view,
			const struct entry *entry, const char *time)
{
	const struct provcap_item *far = entry->branch->item;
	const struct provcap_graph_edge *edge = entry->branch->edge;
	bool backward = view->trace->query.backward;
	const struct provcap_item *from = backward ? far : entry->near,
				  *to = backward ? entry->near : far;
	g_autofree char *remarks = provcap_item_remarks(view, far);
	g_autofree char *share =
		provcap_branch_share(entry->near, entry->branch);

	fprintf(out, "<li><time>%s</time><span>",
		edge->type == PROVCAP_EVENT_PROCESS_PRESENT ? "earlier" : time);
	print_item_link(out, from, 0);
	provcap_print_markup(out, "%s %s ", backward ? remarks : "",
			     provcap_edge_phrase(edge, false));
	print_item_link(out, to, COMMAND_WIDTH);
	provcap_print_markup(out, "%s%s</span></li>\n", backward ? "" : remarks,
			     share);
}

static void print_timeline(FILE *out, const struct provcap_view *view)
{
	g_autoptr(GArray) entries = list_entries(view);
	char date[DATE_LENGTH + 1] = "";

	fputs("<section id=\"timeline\"><h2>Timeline</h2>", out);
	for (guint i = 0; i < entries->len; i++) {
		const struct entry *entry =
			&g_array_index(entries, struct entry, i);
		g_autofree char *time =
			provcap_story_time(entry->branch->edge->time, true);

		if (strncmp(time, date, DATE_LENGTH) != 0) {
			g_strlcpy(date, time, sizeof(date));
			fprintf(out, "%s<h3>%s, in UTC</h3><ol>",
				i ? "</ol>" : "", date);
		}
		print_entry(out, view, entry, time + sizeof(date));
	}
	fprintf(out, "%s</section>\n",
		entries->len ? "</ol>" : "<p>Nothing happened.");
}

static void print_possible(FILE *out, const struct provcap_trace *closure)
{
	struct provcap_view *view;
	char *text = NULL;
	size_t size = 0;
	FILE *tree = closure->too_large ? NULL : open_memstream(&text, &size);

	if (!tree)
		return;
	view = provcap_view_new(closure, false);
	provcap_view_print_tree(tree, view);
	provcap_view_free(view);
	fclose(tree);
	if (size > POSSIBLE_MAX)
		*strchrnul(text + POSSIBLE_MAX, '\n') = '\0';
	provcap_print_markup(
		out,
		"<details id=\"possible\"><summary>Show all that is possible, and not only the story</summary><pre>%s</pre>%s</details>\n",
		text,
		size > POSSIBLE_MAX ?
			"This is only the beginning. --possible shows the rest." :
			"");
	free(text);
}

bool provcap_view_print_html(FILE *out, const struct provcap_view *view,
			     GError **error)
{
	g_autofree char *svg = provcap_view_draw(view, false, error);
	g_autoptr(GPtrArray) summary =
		view->story ? provcap_story_summary(view->story) :
			      g_ptr_array_new();
	g_autofree char *undrawn = provcap_view_tell_undrawn(view);

	if (!svg)
		return false;
	fputs(page_start, out);
	print_title(out, view);
	print_warnings(out, view->trace->caveats);
	print_sentences(out, "summary", summary);
	print_sentences(out, "notes", view->footnotes);
	if (undrawn)
		provcap_print_markup(out, "<p class=\"warning\">%s</p>\n",
				     undrawn);
	fprintf(out, "%s<main>", search_field);
	print_timeline(out, view);
	fprintf(out, "%s%s</div></section></main>\n", picture_start,
		strstr(svg, "<svg"));
	if (view->story)
		print_possible(out, view->story->closure);
	provcap_view_print_cards(out, view);
	fprintf(out, "<script>\n%s</script>\n", page_script);
	return true;
}
