// SPDX-License-Identifier: GPL-2.0
/* Names the items of a view. */
#include "narration.h"
#include "shape.h"
#include "view.h"
#include "words.h"

static bool have_one_shape(const struct provcap_item *item)
{
	g_autofree char *first = provcap_shape_of(provcap_item_node(item, 0));

	for (guint i = 1; i < item->steps->len; i++) {
		g_autofree char *shape =
			provcap_shape_of(provcap_item_node(item, i));

		if (strcmp(shape, first) != 0)
			return false;
	}
	return true;
}

/* Only a story folds files, or clients, that have no shape in common. */
static char *label_of_unlike(const struct provcap_item *item)
{
	const struct provcap_graph_node *first = provcap_item_node(item, 0);
	GString *label = g_string_new(NULL);

	if (!item->mixed) {
		g_string_printf(label, "%u clients of ", item->steps->len);
		provcap_append_name(label, first->addresses[1] ?: "", -1);
		provcap_append_location(label, first);
		return g_string_free(label, FALSE);
	}
	provcap_append_name(label, first->name, -1);
	g_string_append(label, ", ");
	provcap_append_name(label, provcap_item_node(item, 1)->name, -1);
	g_string_append_printf(label, " and %u more", item->steps->len - 2);
	return g_string_free(label, FALSE);
}

/* @width is as for provcap_node_label(). A command line is shown if all steps share it. */
char *provcap_item_label(const struct provcap_item *item, long width)
{
	const struct provcap_graph_node *first = provcap_item_node(item, 0);
	bool same_name = true, same_command = first->command && width;
	GString *label;

	if (item->steps->len == 1)
		return provcap_node_label(first, width);
	if ((item->mixed && item->steps->len < PROVCAP_FOLD_FROM) ||
	    !have_one_shape(item))
		return label_of_unlike(item);
	for (guint i = 1; i < item->steps->len; i++) {
		same_name &=
			!strcmp(first->name, provcap_item_node(item, i)->name);
		same_command &= !g_strcmp0(first->command,
					   provcap_item_node(item, i)->command);
	}
	label = g_string_new(NULL);
	if (same_name && *first->name) {
		provcap_append_name(label, first->name, -1);
		if (same_command)
			provcap_append_name(
				label, strchrnul(first->command, ' '), width);
		provcap_append_location(label, first);
	} else {
		g_autofree char *shape = provcap_shape_of(first);

		g_string_append(label, shape);
	}
	g_string_append_printf(label, " x%u", item->steps->len);
	return g_string_free(label, FALSE);
}

/* What a story says after the name of @item: who it ran as, and why the story ends there. */
char *provcap_item_remarks(const struct provcap_view *view,
			   const struct provcap_item *item)
{
	const struct provcap_story_step *step = item->steps->pdata[0];
	const struct provcap_item *above = item->parent;
	g_autofree char *person = NULL;
	GString *text;

	if (!view->story)
		return g_strdup("");
	while (above &&
	       provcap_item_node(above, 0)->kind != PROVCAP_NODE_PROCESS)
		above = above->parent;
	person = provcap_story_person(
		step->step.node, above ? provcap_item_node(above, 0) : NULL);
	for (guint i = 1; *person && i < item->steps->len; i++) {
		if (provcap_item_node(item, i)->uid != step->step.node->uid ||
		    provcap_item_node(item, i)->session !=
			    step->step.node->session)
			*person = '\0';
	}
	text = g_string_new(*person ? " " : "");
	g_string_append(text, person);
	if (step->end)
		g_string_append_printf(text, " (%s)",
				       provcap_story_end_note(step));
	return g_string_free(text, FALSE);
}

/* A branch of a folded @item must not seem to be true of all its steps if it is not. */
char *provcap_branch_share(const struct provcap_item *item,
			   const struct provcap_branch *branch)
{
	if (!branch->sharers || branch->sharers == item->steps->len)
		return g_strdup("");
	return g_strdup_printf(" (%u of the %u)", branch->sharers,
			       item->steps->len);
}
