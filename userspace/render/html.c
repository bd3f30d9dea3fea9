// SPDX-License-Identifier: GPL-2.0
/* Prints a trace as one page that works offline, with the picture, the data and page.js. */
#include "render.h"
#include "words.h"

#define EMBED(name, path)                                           \
	extern const char(name)[];                                  \
	__asm__(".pushsection .rodata\n" #name ":\n.incbin \"" path \
		"\"\n.byte 0\n"                                     \
		".popsection")

EMBED(page_start, "userspace/render/page.html");
EMBED(page_script, "userspace/render/page.js");

/* Label each of @nodes, and list for each box the positions of its nodes among them. */
static json_t *list_items(const struct provcap_view *view, json_t *nodes)
{
	g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
	const GPtrArray *steps = view->trace->steps;
	json_t *items = json_array();

	for (guint i = 0; i < steps->len; i++) {
		g_autofree char *label = provcap_node_label(
			((struct provcap_step *)steps->pdata[i])->node, -1);

		json_object_set_new(json_array_get(nodes, i), "label",
				    json_string(label));
		g_hash_table_insert(places, steps->pdata[i],
				    GUINT_TO_POINTER(i));
	}
	for (guint i = 0; i < view->items->len; i++) {
		const struct provcap_item *item = view->items->pdata[i];
		json_t *members = json_array();

		for (guint j = 0; j < item->steps->len; j++)
			json_array_append_new(
				members,
				json_integer(
					GPOINTER_TO_UINT(g_hash_table_lookup(
						places,
						item->steps->pdata[j]))));
		json_array_append_new(items, members);
	}
	return items;
}

/* Each "<" is escaped, so that no name can end the script element that holds the data. */
static void print_data(FILE *out, const struct provcap_view *view,
		       const struct provcap_story *story)
{
	json_auto_t *data = provcap_trace_json(view->trace, story);
	json_t *footnotes = json_array();
	g_autofree char *text = NULL;

	for (guint i = 0; i < view->footnotes->len; i++)
		json_array_append_new(footnotes,
				      json_string(view->footnotes->pdata[i]));
	json_object_update_new(
		data,
		json_pack("{sb so so}", "backward", view->trace->query.backward,
			  "notes", footnotes, "items",
			  list_items(view, json_object_get(data, "nodes"))));
	text = json_dumps(data, JSON_COMPACT | JSON_ENSURE_ASCII);
	for (const char *at = text; *at; at++) {
		if (*at == '<')
			fputs("\\u003c", out);
		else
			fputc(*at, out);
	}
}

bool provcap_view_print_html(FILE *out, const struct provcap_view *view,
			     const struct provcap_story *story, GError **error)
{
	g_autofree char *svg = provcap_view_draw(view, false, error);

	if (!svg)
		return false;
	fprintf(out,
		"%s%s</main>\n<script id=\"data\" type=\"application/json\">",
		page_start, strstr(svg, "<svg"));
	print_data(out, view, story);
	fprintf(out, "</script>\n<script>\n%s</script>\n", page_script);
	return true;
}
