/* SPDX-License-Identifier: GPL-2.0 */
/* A view is a trace as people see it, with routine edges left out and like nodes folded. */
#ifndef PROVCAP_VIEW_H
#define PROVCAP_VIEW_H

#include "story/story.h"

/* Like nodes are folded from this many on. */
#define PROVCAP_FOLD_FROM 5

/* An item is one line or box, and stands for one or more steps. */
struct provcap_item {
	guint index; /* in the view's items */
	GPtrArray *steps;
	bool mixed; /* its steps are files of different shapes, below which nothing hangs */
	const struct provcap_item *parent; /* NULL for a target */
	GArray *branches;
};

struct provcap_branch {
	const struct provcap_graph_edge *edge;
	const struct provcap_item *item;
	bool is_child; /* if not, @item is elsewhere in the tree */
	guint sharers; /* of a folded item's steps, those with an edge to @item; 0 if not known */
};

struct provcap_view {
	const struct provcap_trace *trace;
	const struct provcap_story
		*story; /* if not NULL, @trace is that of this story */
	bool all; /* nothing is left out, folded or shortened */
	GPtrArray *items; /* each before its children */
	GPtrArray *footnotes; /* sentences that say what is not shown */
};

struct provcap_view *provcap_view_new(const struct provcap_trace *trace,
				      bool all);
struct provcap_view *provcap_view_of_story(const struct provcap_story *story);
void provcap_view_free(struct provcap_view *view);
char *provcap_item_label(const struct provcap_item *item, long width);
/* These two return new text, which is empty or begins with a space. */
char *provcap_item_remarks(const struct provcap_view *view,
			   const struct provcap_item *item);
char *provcap_branch_share(const struct provcap_item *item,
			   const struct provcap_branch *branch);

static inline const struct provcap_graph_node *
provcap_item_node(const struct provcap_item *item, guint index)
{
	return ((const struct provcap_step *)item->steps->pdata[index])->node;
}

#endif
