// SPDX-License-Identifier: GPL-2.0
/* Prints a trace as a tree in which each line continues the sentence above it. */
#include "caveats.h"
#include "narration.h"
#include "render.h"
#include "story/timeline.h"
#include "words.h"

#define COMMAND_WIDTH 72
/* A branch that goes deeper than this is continued below, from the margin. */
#define DEPTH_MAX 24
#define ANCESTORS_NAMED 3

struct tree {
	FILE *out;
	const struct provcap_view *view;
	GString *indent;
	GQueue continued;
	bool repeats;
	bool dated; /* the times of a story have their dates */
	bool rules_used[PROVCAP_STORY_RULES];
};

static void print_item(struct tree *tree, const struct provcap_item *item,
		       bool in_full)
{
	long width = tree->view->all ? -1 : COMMAND_WIDTH;
	g_autofree char *label = provcap_item_label(item, in_full ? width : 0);

	fputs(label, tree->out);
}

/* Each line of a story begins with the time of its @edge, or with as much space. */
static void begin_line(struct tree *tree, const struct provcap_graph_edge *edge)
{
	g_autofree char *time =
		provcap_story_time(edge ? edge->time : 0, tree->dated);

	if (tree->view->story)
		fprintf(tree->out, "%-*s  ", (int)strlen(time),
			edge && edge->type != PROVCAP_EVENT_PROCESS_PRESENT ?
				time :
				"");
	fputs(tree->indent->str, tree->out);
}

static const struct provcap_branch *only_branch(const struct provcap_item *item)
{
	return item->branches->len == 1 ?
		       &g_array_index(item->branches, struct provcap_branch,
				      0) :
		       NULL;
}

/* Whether only ancestors hang from @item, all with its user. They then share its line. */
static bool has_only_ancestors(const struct tree *tree,
			       const struct provcap_item *item)
{
	const struct provcap_graph_node *first = provcap_item_node(item, 0);
	const struct provcap_branch *branch;

	if (!tree->view->story || tree->view->story->explains ||
	    !tree->view->trace->query.backward)
		return false;
	for (; (branch = only_branch(item)); item = branch->item) {
		const struct provcap_graph_node *node =
			provcap_item_node(branch->item, 0);

		if (!provcap_is_lineage(branch->edge) || !branch->is_child ||
		    (node->uid && node->uid != first->uid) ||
		    ((const struct provcap_story_step *)
			     branch->item->steps->pdata[0])
			    ->end)
			return false;
	}
	return !item->branches->len;
}

static void print_ancestors(struct tree *tree, const struct provcap_item *item)
{
	const struct provcap_branch *branch;
	guint pid = provcap_item_node(item, 0)->pid, count = 0;

	for (; (branch = only_branch(item)); item = branch->item) {
		const struct provcap_graph_node *node =
			provcap_item_node(branch->item, 0);
		g_autoptr(GString) name = g_string_new(NULL);

		if (node->pid == pid || count++ >= ANCESTORS_NAMED)
			continue;
		pid = node->pid;
		provcap_append_name(name, basename(node->name), -1);
		fprintf(tree->out, "%s%s %u", count == 1 ? ", under " : ", ",
			name->str, pid);
	}
	if (count > ANCESTORS_NAMED)
		fprintf(tree->out, " and %u more", count - ANCESTORS_NAMED);
}

static void print_remarks(struct tree *tree, const struct provcap_item *item)
{
	const struct provcap_story_step *step = item->steps->pdata[0];
	g_autofree char *remarks = provcap_item_remarks(tree->view, item);

	fputs(remarks, tree->out);
	if (tree->view->story && tree->view->story->explains && item->parent) {
		fprintf(tree->out, " [%s]",
			provcap_story_rule_info(step->rule)->name);
		tree->rules_used[step->rule] = true;
	}
}

/* With --explain, a line for each rule that has left out edges of @item. */
static void print_left_out(struct tree *tree, const struct provcap_item *item)
{
	bool backward = tree->view->trace->query.backward;

	for (int rule = 0; tree->view->story && rule < PROVCAP_STORY_RULES;
	     rule++) {
		const struct provcap_graph_edge *example = NULL;
		g_autofree char *label = NULL;
		guint count = 0;

		for (guint i = 0; i < item->steps->len; i++) {
			const struct provcap_story_step *step =
				item->steps->pdata[i];

			if (!step->left_out || !step->left_out[rule].count)
				continue;
			example = &step->left_out[rule].example;
			count += step->left_out[rule].count;
		}
		if (!example)
			continue;
		label = provcap_node_label(
			backward ? example->from : example->to, 0);
		begin_line(tree, NULL);
		fprintf(tree->out, "%sout: %s %s",
			item->branches->len ? "│ " : "  ",
			provcap_edge_phrase(example, backward), label);
		if (count > 1)
			fprintf(tree->out, ", and %u more", count - 1);
		fprintf(tree->out, " [%s]\n",
			provcap_story_rule_info(rule)->name);
		tree->rules_used[rule] = true;
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEPTH_MAX */
static void print_branches(struct tree *tree, const struct provcap_item *item,
			   int depth)
{
	size_t margin = tree->indent->len;

	print_left_out(tree, item);
	for (guint i = 0; i < item->branches->len; i++) {
		const struct provcap_branch *branch = &g_array_index(
			item->branches, struct provcap_branch, i);
		g_autofree char *share = provcap_branch_share(item, branch);
		bool last = i + 1 == item->branches->len;

		begin_line(tree, branch->edge);
		fprintf(tree->out, "%s%s ", last ? "└─ " : "├─ ",
			provcap_edge_phrase(branch->edge,
					    tree->view->trace->query.backward));
		print_item(tree, branch->item, branch->is_child);
		fputs(share, tree->out);
		if (provcap_edge_predates(branch->edge,
					  &tree->view->trace->query))
			fputs(" (first before the window)", tree->out);
		print_remarks(tree, branch->item);
		if (!branch->is_child) {
			fputs(branch->item->branches->len ? " *\n" : "\n",
			      tree->out);
			tree->repeats |= branch->item->branches->len;
		} else if (has_only_ancestors(tree, branch->item)) {
			print_ancestors(tree, branch->item);
			fputc('\n', tree->out);
		} else if (depth == DEPTH_MAX && branch->item->branches->len) {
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
	begin_line(tree, NULL);
	print_item(tree, root, true);
	print_remarks(tree, root);
	fputs(root->parent ? ", continued\n" : "\n", tree->out);
	print_branches(tree, root, 1);
}

static void print_summary(FILE *out, const struct provcap_story *story)
{
	g_autoptr(GPtrArray) sentences = provcap_story_summary(story);

	for (guint i = 0; i < sentences->len; i++)
		fprintf(out, "%s\n", (char *)sentences->pdata[i]);
	if (sentences->len)
		fputc('\n', out);
}

static void print_reasons(const struct tree *tree)
{
	for (int rule = 0; rule < PROVCAP_STORY_RULES; rule++) {
		const struct provcap_story_rule_info *info =
			provcap_story_rule_info(rule);

		if (tree->rules_used[rule])
			fprintf(tree->out, "[%s] %s: %s\n", info->name,
				info->includes ? "In" : "Out", info->reason);
	}
}

void provcap_view_print_tree(FILE *out, const struct provcap_view *view)
{
	const GPtrArray *caveats = view->trace->caveats;
	g_autoptr(GString) indent = g_string_new(NULL);
	struct tree tree = { .out = out, .view = view, .indent = indent };

	if (view->story) {
		tree.dated = provcap_story_spans_days(view->story);
		print_summary(out, view->story);
	}
	for (guint i = 0; i < view->items->len; i++) {
		const struct provcap_item *item = view->items->pdata[i];

		if (!item->parent)
			print_root(&tree, item);
		while (!g_queue_is_empty(&tree.continued))
			print_root(&tree, g_queue_pop_head(&tree.continued));
	}
	print_reasons(&tree);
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
