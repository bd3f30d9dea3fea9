// SPDX-License-Identifier: GPL-2.0
/*
 * The children of an item are those of all its steps, sorted by shape. So when 200
 * compilers have become one item, their 200 sources become one too.
 */
#include "routine.h"
#include "shape.h"
#include "view.h"
#include "words.h"

#define FOLD_FROM 5

struct folder {
	struct provcap_view *view;
	GHashTable *protected; /* from provcap_shape_protect() */
	GHashTable *item_of; /* by step */
	GHashTable *bypassed; /* by a step that is passed over, the next */
	GHashTable *hidden; /* steps */
};

static const struct provcap_link *link_at(const GArray *links, guint index)
{
	return &g_array_index(links, struct provcap_link, index);
}

static bool is_hidden(struct folder *folder, const struct provcap_link *link)
{
	if (folder->view->all || !folder->view->trace->question.backward ||
	    folder->view->trace->question.ends || !link->step->parent ||
	    !provcap_arc_is_routine(link->arc))
		return false;
	g_hash_table_add(folder->hidden, (void *)link->step);
	return true;
}

/* A fork's copy that did nothing but exec is no news: go straight past it. */
static struct provcap_link skip_fork_copy(struct folder *folder,
					  const struct provcap_link *link)
{
	bool backward = folder->view->trace->question.backward;
	const struct provcap_link *next = NULL, *fork, *exec;

	if (folder->view->all || !link->is_child ||
	    link->step->vertex->traits & PROVCAP_NEW_CREDENTIALS)
		return *link;
	for (guint i = 0; i < link->step->links->len; i++) {
		if (is_hidden(folder, link_at(link->step->links, i)))
			continue;
		if (next)
			return *link;
		next = link_at(link->step->links, i);
	}
	fork = backward ? next : link;
	exec = backward ? link : next;
	if (!next || fork->arc->type != PROVCAP_EVENT_PROCESS_FORK ||
	    exec->arc->type != PROVCAP_EVENT_PROCESS_EXEC)
		return *link;
	g_hash_table_insert(folder->bypassed, (void *)link->step,
			    (void *)next->step);
	return (struct provcap_link){ fork->arc, next->step, next->is_child };
}

static GArray *list_links(struct folder *folder,
			  const struct provcap_item *item)
{
	GArray *links = g_array_new(FALSE, FALSE, sizeof(struct provcap_link));

	for (guint i = 0; i < item->steps->len; i++) {
		const GArray *own =
			((struct provcap_step *)item->steps->pdata[i])->links;

		for (guint j = 0; j < own->len; j++) {
			struct provcap_link link;

			if (is_hidden(folder, link_at(own, j)))
				continue;
			link = skip_fork_copy(folder, link_at(own, j));
			g_array_append_val(links, link);
		}
	}
	return links;
}

static struct provcap_item *add_item(struct folder *folder,
				     const struct provcap_item *parent)
{
	struct provcap_item *item = g_new(struct provcap_item, 1);

	*item = (struct provcap_item){
		folder->view->items->len, g_ptr_array_new(), parent,
		g_array_new(FALSE, FALSE, sizeof(struct provcap_branch))
	};
	g_ptr_array_add(folder->view->items, item);
	return item;
}

static void add_step(struct folder *folder, struct provcap_item *item,
		     const struct provcap_step *step)
{
	g_ptr_array_add(item->steps, (void *)step);
	g_hash_table_insert(folder->item_of, (void *)step, item);
}

struct group {
	guint size;
	struct provcap_item *item;
};

static struct group *group_of(struct folder *folder, GHashTable *groups,
			      const struct provcap_link *link)
{
	g_autofree char *shape = provcap_shape_of(link->step->vertex);
	const char *way = g_hash_table_lookup(folder->protected, link->step);
	g_autofree char *key =
		g_strdup_printf("%d %d %s %s", link->arc ? link->arc->type : 0,
				link->step->vertex->kind, way ?: "-", shape);
	struct group *group = g_hash_table_lookup(groups, key);

	if (!group) {
		group = g_new0(struct group, 1);
		g_hash_table_insert(groups, g_steal_pointer(&key), group);
	}
	return group;
}

static void add_children(struct folder *folder,
			 const struct provcap_item *parent, const GArray *links)
{
	g_autoptr(GHashTable) groups =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autofree struct group **chosen = g_new0(struct group *, links->len);

	for (guint i = 0; !folder->view->all && i < links->len; i++) {
		if (link_at(links, i)->is_child) {
			chosen[i] = group_of(folder, groups, link_at(links, i));
			chosen[i]->size++;
		}
	}
	for (guint i = 0; i < links->len; i++) {
		struct group single = { 0 };
		struct group *group =
			chosen[i] && chosen[i]->size >= FOLD_FROM ? chosen[i] :
								    &single;

		if (!link_at(links, i)->is_child)
			continue;
		group->item = group->item ?: add_item(folder, parent);
		add_step(folder, group->item, link_at(links, i)->step);
	}
}

/* A step may have no item yet, if it is routine for its parent but not for @item. */
static const struct provcap_item *find_item(struct folder *folder,
					    const struct provcap_item *item,
					    const struct provcap_step *step)
{
	struct provcap_item *found;

	for (guint hops = g_hash_table_size(folder->bypassed);
	     hops && g_hash_table_contains(folder->bypassed, step); hops--)
		step = g_hash_table_lookup(folder->bypassed, step);
	found = g_hash_table_lookup(folder->item_of, step);
	if (!found) {
		found = add_item(folder, item);
		add_step(folder, found, step);
	}
	return found;
}

static void add_branches(struct folder *folder, struct provcap_item *item)
{
	g_autoptr(GHashTable) linked = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) links = list_links(folder, item);

	for (guint i = 0; i < links->len; i++) {
		const struct provcap_link *link = link_at(links, i);
		const struct provcap_item *far =
			find_item(folder, item, link->step);
		struct provcap_branch branch = { link->arc, far,
						 far->parent == item };

		if (far != item && g_hash_table_add(linked, (void *)far))
			g_array_append_val(item->branches, branch);
	}
}

static void add_notes(struct folder *folder)
{
	const struct provcap_trace *trace = folder->view->trace;
	GPtrArray *items = folder->view->items, *notes = folder->view->notes;
	guint folded = 0, into = 0, hidden;

	for (guint i = 0; i < items->len; i++) {
		const GPtrArray *steps =
			((struct provcap_item *)items->pdata[i])->steps;

		folded += steps->len > 1 ? steps->len : 0;
		into += steps->len > 1;
		for (guint j = 0; j < steps->len; j++)
			g_hash_table_remove(folder->hidden, steps->pdata[j]);
	}
	hidden = g_hash_table_size(folder->hidden);
	if (!trace->arcs->len)
		g_ptr_array_add(
			notes,
			g_strdup_printf("Nothing in the journal %s it%s.",
					trace->question.backward ? "led to" :
								   "came from",
					trace->question.ends ?
						" by way of the other" :
						""));
	if (folded)
		g_ptr_array_add(
			notes,
			g_strdup_printf("Folded: %u like nodes into %u%s.",
					folded, into,
					hidden ? "" :
						 " (--all shows everything)"));
	if (hidden)
		g_ptr_array_add(
			notes,
			g_strdup_printf(
				"Not shown: %u unchanged system %s (--all shows everything).",
				hidden, hidden == 1 ? "file" : "files"));
	if (trace->cut_short)
		g_ptr_array_add(
			notes,
			g_strdup_printf("There is more beyond --depth %u.",
					trace->question.depth));
}

static void free_item(void *data)
{
	struct provcap_item *item = data;

	g_ptr_array_unref(item->steps);
	g_array_unref(item->branches);
	g_free(item);
}

struct provcap_view *provcap_view_new(const struct provcap_trace *trace,
				      bool all)
{
	g_autoptr(GArray) targets =
		g_array_new(FALSE, FALSE, sizeof(struct provcap_link));
	g_autoptr(GHashTable) protected = provcap_shape_protect(trace);
	g_autoptr(GHashTable) item_of = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) bypassed = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) hidden = g_hash_table_new(NULL, NULL);
	struct provcap_view *view = g_new(struct provcap_view, 1);
	struct folder folder = { view, protected, item_of, bypassed, hidden };

	*view = (struct provcap_view){
		trace, all, g_ptr_array_new_with_free_func(free_item),
		g_ptr_array_new_with_free_func(g_free)
	};
	for (guint i = 0; i < trace->steps->len; i++) {
		struct provcap_link link = { NULL, trace->steps->pdata[i],
					     true };

		if (!link.step->parent)
			g_array_append_val(targets, link);
	}
	add_children(&folder, NULL, targets);
	for (guint i = 0; i < view->items->len; i++) {
		g_autoptr(GArray) links =
			list_links(&folder, view->items->pdata[i]);

		add_children(&folder, view->items->pdata[i], links);
	}
	for (guint i = 0; i < view->items->len; i++)
		add_branches(&folder, view->items->pdata[i]);
	add_notes(&folder);
	return view;
}

void provcap_view_free(struct provcap_view *view)
{
	g_ptr_array_unref(view->items);
	g_ptr_array_unref(view->notes);
	g_free(view);
}

/* @width is as for provcap_vertex_label(). A command line that all have is kept. */
char *provcap_item_label(const struct provcap_item *item, long width)
{
	const struct provcap_vertex *first = provcap_item_vertex(item, 0);
	bool same_name = true, same_command = first->command && width;
	GString *label;

	if (item->steps->len == 1)
		return provcap_vertex_label(first, width);
	for (guint i = 1; i < item->steps->len; i++) {
		same_name &= !strcmp(first->name,
				     provcap_item_vertex(item, i)->name);
		same_command &= !g_strcmp0(
			first->command, provcap_item_vertex(item, i)->command);
	}
	label = g_string_new(NULL);
	if (same_name && *first->name) {
		provcap_append_name(label, first->name, -1);
		if (same_command)
			provcap_append_name(
				label, strchrnul(first->command, ' '), width);
		provcap_append_place(label, first);
	} else {
		g_autofree char *shape = provcap_shape_of(first);

		g_string_append(label, shape);
	}
	g_string_append_printf(label, " x%u", item->steps->len);
	return g_string_free(label, FALSE);
}
