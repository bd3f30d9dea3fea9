// SPDX-License-Identifier: GPL-2.0
/*
 * Folds a trace into a view.
 *
 * The children of an item are the children of all its steps, grouped by shape. So when 200
 * compilers have been folded into one item, their 200 source files become one item too.
 */
#include "caveats.h"
#include "narration.h"
#include "routine.h"
#include "shape.h"
#include "view.h"
#include "words.h"

/* A story folds the files at which it ends from this many on, and names the first two. */
#define MIXED_FROM 3

struct folding {
	struct provcap_view *view;
	GHashTable *protected; /* from provcap_shape_protect() */
	GHashTable *item_of; /* by step */
	GHashTable *
		bypassed; /* for each step that is passed over, the step after it */
	GHashTable *hidden; /* the steps that routine edges lead to */
	GHashTable *
		joined; /* for each node, the set of the nodes that lead on to it; made on demand */
};

static const struct provcap_link *link_at(const GArray *links, guint index)
{
	return &g_array_index(links, struct provcap_link, index);
}

static bool is_hidden(struct folding *folding, const struct provcap_link *link)
{
	if (folding->view->all || folding->view->story ||
	    !folding->view->trace->query.backward ||
	    folding->view->trace->query.ends || !link->step->parent ||
	    !provcap_edge_is_routine(link->edge))
		return false;
	g_hash_table_add(folding->hidden, (void *)link->step);
	return true;
}

/* The child of a fork that did nothing but exec adds nothing, so link straight past it. */
static struct provcap_link skip_fork_copy(struct folding *folding,
					  const struct provcap_link *link)
{
	bool backward = folding->view->trace->query.backward;
	const struct provcap_link *next = NULL, *fork, *exec;

	if (folding->view->all || !link->is_child ||
	    (link->step->node->traits & PROVCAP_NEW_CREDENTIALS &&
	     !folding->view->story))
		return *link;
	for (guint i = 0; i < link->step->links->len; i++) {
		if (is_hidden(folding, link_at(link->step->links, i)))
			continue;
		if (next)
			return *link;
		next = link_at(link->step->links, i);
	}
	fork = backward ? next : link;
	exec = backward ? link : next;
	if (!next || fork->edge->type != PROVCAP_EVENT_PROCESS_FORK ||
	    exec->edge->type != PROVCAP_EVENT_PROCESS_EXEC)
		return *link;
	g_hash_table_insert(folding->bypassed, (void *)link->step,
			    (void *)next->step);
	return (struct provcap_link){ fork->edge, next->step, next->is_child };
}

static GArray *list_links(struct folding *folding,
			  const struct provcap_item *item)
{
	GArray *links = g_array_new(FALSE, FALSE, sizeof(struct provcap_link));

	for (guint i = 0; i < item->steps->len; i++) {
		const GArray *own =
			((struct provcap_step *)item->steps->pdata[i])->links;

		for (guint j = 0; j < own->len; j++) {
			struct provcap_link link;

			if (is_hidden(folding, link_at(own, j)))
				continue;
			link = skip_fork_copy(folding, link_at(own, j));
			g_array_append_val(links, link);
		}
	}
	return links;
}

static struct provcap_item *add_item(struct folding *folding,
				     const struct provcap_item *parent)
{
	struct provcap_item *item = g_new(struct provcap_item, 1);

	*item = (struct provcap_item){
		folding->view->items->len, g_ptr_array_new(), false, parent,
		g_array_new(FALSE, FALSE, sizeof(struct provcap_branch))
	};
	g_ptr_array_add(folding->view->items, item);
	return item;
}

static void add_step(struct folding *folding, struct provcap_item *item,
		     const struct provcap_step *step)
{
	g_ptr_array_add(item->steps, (void *)step);
	g_hash_table_insert(folding->item_of, (void *)step, item);
}

struct group {
	guint size;
	bool mixed;
	struct provcap_item *item;
};

/* A story is about few files, and those at which it ends going backward are only its setting. */
static bool is_background(const struct folding *folding,
			  const struct provcap_link *link)
{
	return folding->view->story && folding->view->trace->query.backward &&
	       link->edge && link->step->node->kind == PROVCAP_NODE_FILE &&
	       !link->step->node->changed;
}

/* In a story, the clients of one port are alike, wherever they are. */
static char *shape_for(const struct folding *folding,
		       const struct provcap_graph_node *node)
{
	if (folding->view->story && node->traits & PROVCAP_OVER_IP &&
	    node->addresses[1])
		return g_strdup(node->addresses[1]);
	return provcap_shape_of(node);
}

static struct group *group_of(struct folding *folding, GHashTable *groups,
			      const struct provcap_link *link)
{
	bool mixed = is_background(folding, link);
	g_autofree char *shape = mixed ? g_strdup("") :
					 shape_for(folding, link->step->node);
	const char *way = g_hash_table_lookup(folding->protected, link->step);
	g_autofree char *key = g_strdup_printf(
		"%d %d %s %s", link->edge ? link->edge->type : 0,
		link->step->node->kind, way ?: "-", shape);
	struct group *group = g_hash_table_lookup(groups, key);

	if (!group) {
		group = g_new0(struct group, 1);
		group->mixed = mixed;
		g_hash_table_insert(groups, g_steal_pointer(&key), group);
	}
	return group;
}

static void add_children(struct folding *folding,
			 const struct provcap_item *parent, const GArray *links)
{
	g_autoptr(GHashTable) groups =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autofree struct group **chosen = g_new0(struct group *, links->len);

	for (guint i = 0; !folding->view->all && i < links->len; i++) {
		if (link_at(links, i)->is_child) {
			chosen[i] =
				group_of(folding, groups, link_at(links, i));
			chosen[i]->size++;
		}
	}
	for (guint i = 0; i < links->len; i++) {
		struct group single = { 0 };
		struct group *group =
			chosen[i] && chosen[i]->size >=
						(chosen[i]->mixed ?
							 MIXED_FROM :
							 PROVCAP_FOLD_FROM) ?
				chosen[i] :
				&single;

		if (!link_at(links, i)->is_child)
			continue;
		group->item = group->item ?: add_item(folding, parent);
		group->item->mixed = group->mixed;
		add_step(folding, group->item, link_at(links, i)->step);
	}
}

/* A step has no item yet if the edge from its parent is routine, and that from @item is not. */
static const struct provcap_item *find_item(struct folding *folding,
					    const struct provcap_item *item,
					    const struct provcap_step *step)
{
	struct provcap_item *found;

	for (guint hops = g_hash_table_size(folding->bypassed);
	     hops && g_hash_table_contains(folding->bypassed, step); hops--)
		step = g_hash_table_lookup(folding->bypassed, step);
	found = g_hash_table_lookup(folding->item_of, step);
	if (!found) {
		found = add_item(folding, item);
		add_step(folding, found, step);
	}
	return found;
}

static void join(struct folding *folding, const struct provcap_graph_edge *edge)
{
	bool backward = folding->view->trace->query.backward;
	void *far = backward ? edge->from : edge->to;

	if (!g_hash_table_contains(folding->joined, far))
		g_hash_table_insert(folding->joined, far,
				    g_hash_table_new(NULL, NULL));
	g_hash_table_add(g_hash_table_lookup(folding->joined, far),
			 backward ? edge->to : edge->from);
}

static void join_all(struct folding *folding)
{
	const struct provcap_view *view = folding->view;
	g_autoptr(GList) told =
		view->story ? g_hash_table_get_keys(view->story->edges) : NULL;

	for (const GList *edge = told; edge; edge = edge->next)
		join(folding, edge->data);
	for (guint i = 0; i < view->trace->edges->len; i++)
		join(folding, view->trace->edges->pdata[i]);
}

static guint count_sharers(struct folding *folding,
			   const struct provcap_item *item,
			   const struct provcap_item *far)
{
	GHashTable *near;
	guint count = 0;

	if (item->steps->len == 1 || far->steps->len > 1)
		return 0;
	if (!g_hash_table_size(folding->joined))
		join_all(folding);
	near = g_hash_table_lookup(folding->joined, provcap_item_node(far, 0));
	for (guint i = 0; near && i < item->steps->len; i++)
		count +=
			g_hash_table_contains(near, provcap_item_node(item, i));
	return count;
}

static void add_branches(struct folding *folding, struct provcap_item *item)
{
	g_autoptr(GHashTable) linked = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) links = list_links(folding, item);

	for (guint i = 0; i < links->len; i++) {
		const struct provcap_link *link = link_at(links, i);
		const struct provcap_item *far =
			find_item(folding, item, link->step);
		struct provcap_branch branch = { link->edge, far,
						 far->parent == item, 0 };

		if (far == item || !g_hash_table_add(linked, (void *)far))
			continue;
		branch.sharers = count_sharers(folding, item, far);
		g_array_append_val(item->branches, branch);
	}
}

static void add_footnotes(struct folding *folding)
{
	const struct provcap_trace *trace = folding->view->trace;
	GPtrArray *items = folding->view->items,
		  *footnotes = folding->view->footnotes;
	guint folded = 0, into = 0, hidden;

	for (guint i = 0; i < items->len; i++) {
		const GPtrArray *steps =
			((struct provcap_item *)items->pdata[i])->steps;

		folded += steps->len > 1 ? steps->len : 0;
		into += steps->len > 1;
		for (guint j = 0; j < steps->len; j++)
			g_hash_table_remove(folding->hidden, steps->pdata[j]);
	}
	hidden = g_hash_table_size(folding->hidden);
	if (folding->view->story)
		provcap_story_add_footnotes(folding->view->story, footnotes);
	if (!(folding->view->story ? folding->view->story->closure : trace)
		     ->edges->len)
		g_ptr_array_add(footnotes, provcap_explain_emptiness(trace));
	if (folded && !folding->view->story)
		g_ptr_array_add(
			footnotes,
			g_strdup_printf("Folded: %u like nodes into %u%s.",
					folded, into,
					hidden ? "" :
						 " (--all shows everything)"));
	if (hidden)
		g_ptr_array_add(
			footnotes,
			g_strdup_printf(
				"Not shown: %u unchanged system %s (--all shows everything).",
				hidden, hidden == 1 ? "file" : "files"));
	if (trace->cut_short)
		g_ptr_array_add(
			footnotes,
			g_strdup_printf("There is more beyond --depth %u.",
					trace->query.depth));
	provcap_add_window_footnote(trace, footnotes);
	provcap_add_coverage_footnotes(trace, footnotes);
}

static void free_item(void *data)
{
	struct provcap_item *item = data;

	g_ptr_array_unref(item->steps);
	g_array_unref(item->branches);
	g_free(item);
}

static struct provcap_view *new_view(const struct provcap_trace *trace,
				     const struct provcap_story *story,
				     bool all)
{
	g_autoptr(GArray) targets =
		g_array_new(FALSE, FALSE, sizeof(struct provcap_link));
	g_autoptr(GHashTable) protected = story ? g_hash_table_new(NULL, NULL) :
						  provcap_shape_protect(trace);
	g_autoptr(GHashTable) item_of = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) bypassed = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) hidden = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) joined = g_hash_table_new_full(
		NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
	struct provcap_view *view = g_new(struct provcap_view, 1);
	struct folding folding = { view,     protected, item_of,
				   bypassed, hidden,	joined };

	*view = (struct provcap_view){
		trace, story, all, g_ptr_array_new_with_free_func(free_item),
		g_ptr_array_new_with_free_func(g_free)
	};
	for (guint i = 0; i < trace->steps->len; i++) {
		struct provcap_link link = { NULL, trace->steps->pdata[i],
					     true };

		if (!link.step->parent)
			g_array_append_val(targets, link);
	}
	add_children(&folding, NULL, targets);
	for (guint i = 0; i < view->items->len; i++) {
		g_autoptr(GArray) links =
			list_links(&folding, view->items->pdata[i]);

		add_children(&folding, view->items->pdata[i], links);
	}
	for (guint i = 0; i < view->items->len; i++)
		add_branches(&folding, view->items->pdata[i]);
	add_footnotes(&folding);
	return view;
}

struct provcap_view *provcap_view_new(const struct provcap_trace *trace,
				      bool all)
{
	return new_view(trace, NULL, all);
}

struct provcap_view *provcap_view_of_story(const struct provcap_story *story)
{
	return new_view(story->trace, story, false);
}

void provcap_view_free(struct provcap_view *view)
{
	g_ptr_array_unref(view->items);
	g_ptr_array_unref(view->footnotes);
	g_free(view);
}
