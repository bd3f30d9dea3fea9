// SPDX-License-Identifier: GPL-2.0
/* Prints a trace as a tree in which each line continues the sentence above it. */
#include "caveats.h"
#include "render.h"
#include "words.h"

#define COMMAND_WIDTH 72
/* A branch that goes deeper than this is continued below, from the margin. */
#define DEPTH_MAX 24

struct tree {
	FILE *out;
	const struct provcap_view *view;
	GString *indent;
	GQueue continued;
	bool repeats;
};

static void print_item(struct tree *tree, const struct provcap_item *item,
		       bool in_full)
{
	long width = tree->view->all ? -1 : COMMAND_WIDTH;
	g_autofree char *label = provcap_item_label(item, in_full ? width : 0);

	fputs(label, tree->out);
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEPTH_MAX */
static void print_branches(struct tree *tree, const struct provcap_item *item,
			   int depth)
{
	size_t margin = tree->indent->len;

	for (guint i = 0; i < item->branches->len; i++) {
		const struct provcap_branch *branch = &g_array_index(
			item->branches, struct provcap_branch, i);
		bool last = i + 1 == item->branches->len;

		fprintf(tree->out, "%s%s%s ", tree->indent->str,
			last ? "└─ " : "├─ ",
			provcap_edge_phrase(branch->edge,
					    tree->view->trace->query.backward));
		print_item(tree, branch->item, branch->is_child);
		if (provcap_edge_predates(branch->edge,
					  &tree->view->trace->query))
			fputs(" (first before the window)", tree->out);
		if (!branch->item->branches->len) {
			fputc('\n', tree->out);
		} else if (!branch->is_child) {
			fputs(" *\n", tree->out);
			tree->repeats = true;
		} else if (depth == DEPTH_MAX) {
			fputs(", continued below\n", tree->out);
			g_queue_push_tail(&tree->continued,
					  (void *)branch->item);
		} else {
			fputc('\n', tree->out);
			g_string_append(tree->indent, last ? "   " : "│  ");
			print_branches(tree, branch->item, depth + 1);
			g_string_truncate(tree->indent, margin);
		}
	}
}

static void print_root(struct tree *tree, const struct provcap_item *root)
{
	print_item(tree, root, true);
	fputs(root->parent ? ", continued\n" : "\n", tree->out);
	print_branches(tree, root, 1);
}

void provcap_view_print_tree(FILE *out, const struct provcap_view *view)
{
	const GPtrArray *caveats = view->trace->caveats;
	g_autoptr(GString) indent = g_string_new(NULL);
	struct tree tree = { .out = out, .view = view, .indent = indent };

	for (guint i = 0; i < view->items->len; i++) {
		const struct provcap_item *item = view->items->pdata[i];

		if (!item->parent)
			print_root(&tree, item);
		while (!g_queue_is_empty(&tree.continued))
			print_root(&tree, g_queue_pop_head(&tree.continued));
	}
	if (tree.repeats)
		fputs("* is followed further in another branch.\n", out);
	for (guint i = 0; i < view->footnotes->len; i++)
		fprintf(out, "%s\n", (char *)view->footnotes->pdata[i]);
	for (guint i = 0; i < caveats->len; i++) {
		g_autofree char *reason =
			provcap_caveat_reason(caveats->pdata[i]);
		g_autofree char *reach =
			provcap_caveat_reach(caveats->pdata[i]);

		fprintf(out, "INCOMPLETE: %s.\n  %s\n", reason, reach);
	}
}
