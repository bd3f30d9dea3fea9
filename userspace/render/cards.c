// SPDX-License-Identifier: GPL-2.0
/* Prints the cards of a page. */
#include "cards.h"
#include "narration.h"
#include "render.h"
#include "routine.h"
#include "words.h"

/* The members of folded boxes get this many cards in all, and a card lists this many edges. */
#define MEMBERS_MAX 5000
#define LINKS_MAX 100

/* A fork that only called exec has no box. It gets a card with the step that hangs from it. */
static const struct provcap_step *
boxless_parent(const struct provcap_item *item, const struct provcap_step *step)
{
	return item->parent && !g_ptr_array_find(item->parent->steps,
						 step->parent, NULL) ?
		       step->parent :
		       NULL;
}

static void name_card(GHashTable *ids, const struct provcap_item *item,
		      guint index)
{
	const struct provcap_step *step = item->steps->pdata[index];
	const struct provcap_step *parent = boxless_parent(item, step);
	char *id = item->steps->len == 1 ?
			   g_strdup_printf("b%u", item->index) :
			   g_strdup_printf("b%u-%u", item->index, index);

	g_hash_table_insert(ids, (void *)step, id);
	if (parent && !g_hash_table_contains(ids, parent))
		g_hash_table_insert(ids, (void *)parent,
				    g_strconcat(id, "-fork", NULL));
}

/* Returns the id of each step's card. A step that is alone in its box has that box's card. */
static GHashTable *name_cards(const struct provcap_view *view)
{
	GHashTable *ids = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	guint members = 0;

	for (guint i = 0; i < provcap_view_drawn(view); i++) {
		const struct provcap_item *item = view->items->pdata[i];

		for (guint j = 0;
		     j < item->steps->len && (!j || members++ < MEMBERS_MAX);
		     j++)
			name_card(ids, item, j);
	}
	return ids;
}

static void print_fact(FILE *out, const char *term, const char *value)
{
	g_autoptr(GString) text = g_string_new(NULL);

	if (!value)
		return;
	provcap_append_name(text, value, -1);
	provcap_print_markup(out, "<dt>%s<dd>%s</dd>", term, text->str);
}

static void print_facts(FILE *out, const struct provcap_graph_node *node)
{
	g_autofree char *id = provcap_graph_node_id(node);
	g_autofree char *target = g_strconcat("id:", id, NULL);

	fputs("<dl>", out);
	print_fact(out, "The command line, as the program was given it",
		   node->command);
	print_fact(out, "User", node->user);
	print_fact(out, "Logged in as", node->login);
	print_fact(out, "The name that was looked up", node->domain);
	print_fact(out, "The SHA-256 of the program file when it was run",
		   node->sha256);
	print_fact(out, "Host", node->graph->host);
	print_fact(out, "To trace this, give the target", target);
	fputs("</dl>", out);
}

static void print_step_link(FILE *out, GHashTable *ids,
			    const struct provcap_step *step)
{
	g_autofree char *label = provcap_node_label(step->node, -1);
	const char *id = g_hash_table_lookup(ids, step);

	if (id)
		provcap_print_markup(out, "<a href=\"#%s\">%s</a>", id, label);
	else
		provcap_print_markup(out, "%s", label);
}

static void print_edge(FILE *out, GHashTable *ids,
		       const struct provcap_graph_edge *edge,
		       const struct provcap_step *far, bool backward)
{
	g_autofree char *time = provcap_story_time(edge->time, true);

	provcap_print_markup(out, "<li><time>%s</time> %s ", time,
			     provcap_edge_phrase(edge, backward));
	print_step_link(out, ids, far);
	fputs("</li>", out);
}

/* Libraries would bury the rest, so they are only counted. */
static void print_edges(FILE *out, const struct provcap_view *view,
			GHashTable *ids, const struct provcap_step *step)
{
	bool backward = view->trace->query.backward;
	guint listed = 0, routine = 0;

	fputs("<h3>In this trace</h3><ul>", out);
	if (step->parent)
		print_edge(out, ids, &step->via, step->parent, !backward);
	for (guint i = 0; i < step->links->len; i++) {
		const struct provcap_link *link =
			&g_array_index(step->links, struct provcap_link, i);

		if (backward && !view->story && !view->all &&
		    provcap_edge_is_routine(link->edge))
			routine++;
		else if (listed++ < LINKS_MAX)
			print_edge(out, ids, link->edge, link->step, backward);
	}
	if (listed > LINKS_MAX)
		fprintf(out, "<li>There are %u more.</li>", listed - LINKS_MAX);
	if (routine)
		fprintf(out, "<li>Unchanged system files: %u.</li>", routine);
	fputs("</ul>", out);
}

static void begin_card(FILE *out, const char *id,
		       const struct provcap_item *item, const char *title)
{
	provcap_print_markup(
		out,
		"<section class=\"card\" id=\"%s\" data-box=\"%u\" tabindex=\"-1\"><nav><a href=\"#closed\">Close</a></nav><h2>%s</h2>",
		id, item->index, title);
}

static void print_step_card(FILE *out, const struct provcap_view *view,
			    GHashTable *ids, const struct provcap_item *item,
			    const struct provcap_step *step)
{
	g_autofree char *label = provcap_node_label(step->node, -1);

	begin_card(out, g_hash_table_lookup(ids, step), item, label);
	if (item->steps->len > 1)
		fprintf(out, "<p><a href=\"#b%u\">Back to all %u</a>",
			item->index, item->steps->len);
	print_edges(out, view, ids, step);
	print_facts(out, step->node);
	fputs("</section>\n", out);
}

static void print_folded_card(FILE *out, GHashTable *ids,
			      const struct provcap_item *item)
{
	g_autofree char *id = g_strdup_printf("b%u", item->index);
	g_autofree char *label = provcap_item_label(item, -1);
	guint listed = 0;

	begin_card(out, id, item, label);
	fputs("<ul>", out);
	for (; listed < item->steps->len &&
	       g_hash_table_contains(ids, item->steps->pdata[listed]);
	     listed++) {
		fputs("<li>", out);
		print_step_link(out, ids, item->steps->pdata[listed]);
	}
	if (listed < item->steps->len)
		fprintf(out, "<li>There are %u more, which --all lists.",
			item->steps->len - listed);
	fputs("</ul></section>\n", out);
}

void provcap_view_print_cards(FILE *out, const struct provcap_view *view)
{
	g_autoptr(GHashTable) ids = name_cards(view);
	g_autoptr(GHashTable) printed = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < provcap_view_drawn(view); i++) {
		const struct provcap_item *item = view->items->pdata[i];

		if (item->steps->len > 1)
			print_folded_card(out, ids, item);
		for (guint j = 0; j < item->steps->len; j++) {
			const struct provcap_step *step = item->steps->pdata[j];

			if (!g_hash_table_contains(ids, step))
				break;
			print_step_card(out, view, ids, item, step);
			if (g_str_has_suffix(
				    g_hash_table_lookup(ids, step->parent) ?:
									     "",
				    "-fork") &&
			    g_hash_table_add(printed, step->parent))
				print_step_card(out, view, ids, item,
						step->parent);
		}
	}
}
