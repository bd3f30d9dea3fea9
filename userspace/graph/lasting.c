// SPDX-License-Identifier: GPL-2.0
/* Follows lasting edges through mappings, ptrace, forks, execs and exits. */
#include "edges.h"
#include "lasting.h"
#include "open_lists.h"

static struct provcap_open_end *open_edge(struct provcap_graph_node *from,
					  struct provcap_graph_node *to,
					  enum provcap_lasting kind,
					  bool implied)
{
	struct provcap_graph *graph = to->graph;
	struct provcap_open_end *end;

	if (from == to)
		return NULL;
	if (from->kind == PROVCAP_NODE_PROCESS)
		provcap_open_add(graph, &provcap_open_list(from)->out_of,
				 to->number, kind);
	end = provcap_open_add(graph, &provcap_open_list(to)->into,
			       from->number, kind);
	if (!end->holds++) {
		end->implied = implied;
		end->begin = graph->moment;
		end->time = graph->time;
		if (!implied)
			to->received = graph->moment;
	}
	end->implied &= implied;
	return end;
}

/* Returns how often the edge had been opened, which is zero if it was not open. */
static guint close_edge(struct provcap_graph_node *from,
			struct provcap_graph_node *to,
			enum provcap_lasting kind)
{
	struct provcap_open_ends *ends;
	struct provcap_graph_edge closed;
	struct provcap_open_end *end, was;
	bool carried;

	if (from->kind == PROVCAP_NODE_PROCESS) {
		ends = &provcap_open_list(from)->out_of;
		end = provcap_open_find(ends, to->number, kind);
		if (end)
			provcap_open_remove(to->graph, ends, end);
	}
	ends = &provcap_open_list(to)->into;
	end = provcap_open_find(ends, from->number, kind);
	if (!end)
		return 0;
	was = *end;
	provcap_open_remove(to->graph, ends, end);
	carried = provcap_open_has_carried(from, to, was.begin);
	if (carried)
		to->received = to->graph->moment;
	if (carried || !was.implied) {
		closed = provcap_open_edge(from, to, &was);
		closed.open = false;
		provcap_put_edge(&closed);
	}
	return was.holds;
}

static bool is_mapping(enum provcap_lasting kind)
{
	return kind == PROVCAP_PRIVATE_MAPPING ||
	       kind == PROVCAP_SHARED_MAPPING;
}

/* A mapping that a process makes appears in each process that has its address space. */
static void share_mapping(struct provcap_graph_node *from,
			  struct provcap_graph_node *to,
			  enum provcap_lasting kind)
{
	bool inward = to->kind == PROVCAP_NODE_PROCESS;
	const struct provcap_open_ends *ends =
		&provcap_open_list(inward ? to : from)->out_of;

	for (guint i = 0; i < ends->count; i++) {
		struct provcap_graph_node *sharer;

		if (ends->at[i].lasting != PROVCAP_SHARED_ADDRESS_SPACE)
			continue;
		sharer = provcap_graph_node(to->graph, ends->at[i].other);
		open_edge(inward ? from : sharer, inward ? sharer : to, kind,
			  false);
	}
}

/* Open an edge that a record states. */
void provcap_lasting_open(struct provcap_graph_node *from,
			  struct provcap_graph_node *to,
			  enum provcap_lasting kind)
{
	if (is_mapping(kind) && from != to)
		share_mapping(from, to, kind);
	open_edge(from, to, kind, false);
}

/* Open an edge that a fork or an exec implies. @from may be NULL. */
void provcap_lasting_imply(struct provcap_graph_node *from,
			   struct provcap_graph_node *to,
			   enum provcap_lasting kind)
{
	if (from)
		open_edge(from, to, kind, true);
}

/* One unmap ends a mapping, but ptrace and a burst last until the last thread has ended its own. */
void provcap_lasting_close(struct provcap_graph_node *from,
			   struct provcap_graph_node *to,
			   enum provcap_lasting kind)
{
	struct provcap_open_end *end = provcap_open_find(
		&provcap_open_list(to)->into, from->number, kind);

	if (end && (is_mapping(kind) || !--end->holds))
		close_edge(from, to, kind);
}

/* A copy of the open edges at either end of a node, which may be changed while it is in use. */
struct neighbours {
	struct provcap_open_end *at;
	guint inward; /* these many come first, and lead into the node */
	guint count;
};

static struct neighbours neighbours_of(struct provcap_graph_node *node)
{
	const struct provcap_open_list *list = provcap_open_list(node);
	struct neighbours all = { .inward = list->into.count,
				  .count = list->into.count +
					   list->out_of.count };

	all.at = g_new(struct provcap_open_end, all.count);
	for (guint i = 0; i < all.count; i++)
		all.at[i] = i < all.inward ? list->into.at[i] :
					     list->out_of.at[i - all.inward];
	return all;
}

/* A child has its parent's mappings. The fork implies only the edges into the child. */
void provcap_lasting_fork(struct provcap_graph_node *parent,
			  struct provcap_graph_node *child)
{
	struct neighbours all = neighbours_of(parent);

	for (guint i = 0; i < all.count; i++) {
		struct provcap_graph_node *file;
		bool inward = i < all.inward;

		if (!is_mapping(all.at[i].lasting))
			continue;
		file = provcap_graph_node(child->graph, all.at[i].other);
		open_edge(inward ? file : child, inward ? child : file,
			  all.at[i].lasting, inward);
	}
	g_free(all.at);
}

static void end_edge(struct provcap_graph_node *process,
		     struct provcap_graph_node *successor,
		     const struct provcap_open_end *end, bool inward)
{
	struct provcap_graph_node *other =
		provcap_graph_node(process->graph, end->other);
	guint holds = close_edge(inward ? other : process,
				 inward ? process : other, end->lasting);
	struct provcap_open_end *continued;

	if (!successor || !holds || end->lasting != PROVCAP_PTRACE)
		return;
	continued = open_edge(inward ? other : successor,
			      inward ? successor : other, PROVCAP_PTRACE,
			      false);
	if (continued)
		continued->holds = holds;
}

/*
 * @process has exited or, by an exec, has become @successor. All its edges end, but ptrace goes
 * on with the successor. They end in the order of their sinks.
 */
void provcap_lasting_end_process(struct provcap_graph_node *process,
				 struct provcap_graph_node *successor)
{
	struct neighbours all;
	guint out;

	if (successor == process)
		return;
	all = neighbours_of(process);
	for (out = all.inward;
	     out < all.count && all.at[out].other < process->number; out++)
		end_edge(process, successor, &all.at[out], false);
	for (guint i = 0; i < all.inward; i++)
		end_edge(process, successor, &all.at[i], true);
	for (; out < all.count; out++)
		end_edge(process, successor, &all.at[out], false);
	g_free(all.at);
}

/* No edge outlasts a reboot. */
void provcap_lasting_close_all(struct provcap_graph *graph)
{
	g_autoptr(GArray) sinks = NULL;

	provcap_open_lists_write_back(graph);
	sinks = provcap_open_sinks(graph, NULL);
	for (guint i = 0; i < sinks->len; i++) {
		struct provcap_graph_node *sink = provcap_graph_node(
			graph, g_array_index(sinks, guint, i));
		struct neighbours all = neighbours_of(sink);

		for (guint j = 0; j < all.inward; j++)
			end_edge(sink, NULL, &all.at[j], true);
		g_free(all.at);
	}
}
