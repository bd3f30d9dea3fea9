// SPDX-License-Identifier: GPL-2.0
/* A trace as a tree in which each line continues the sentence above it. */
#include "name.h"
#include "routine.h"
#include "shared/text.h"
#include "trace.h"

#define COMMAND_WIDTH 72
/* A branch that goes deeper than this is continued below, from the margin. */
#define DEPTH_MAX 24

struct tree {
	FILE *out;
	bool backward;
	bool all;
	GString *indent;
	GQueue continued;
	GHashTable *hidden; /* steps */
	bool repeats;
};

/* How an arc reads from its far end, going backward and going forward. */
static const char *const phrases[PROVCAP_EVENT_LIMIT][2] = {
	[PROVCAP_EVENT_PROCESS_PRESENT] = { "started by", "started" },
	[PROVCAP_EVENT_PROCESS_FORK] = { "started by", "started" },
	[PROVCAP_EVENT_PROCESS_EXEC] = { "took over from", "became" },
	[PROVCAP_EVENT_FILE_CREATE] = { "created by", "created" },
	[PROVCAP_EVENT_FILE_READ] = { "read", "read by" },
	[PROVCAP_EVENT_FILE_WRITE] = { "written by", "wrote" },
	[PROVCAP_EVENT_FILE_RENAME] = { "renamed by", "renamed" },
	[PROVCAP_EVENT_FILE_UNLINK] = { "deleted by", "deleted" },
	[PROVCAP_EVENT_PIPE_READ] = { "read", "read by" },
	[PROVCAP_EVENT_PIPE_WRITE] = { "written by", "wrote" },
	[PROVCAP_EVENT_SOCKET_CONNECT] = { "opened by", "connected" },
	[PROVCAP_EVENT_SOCKET_ACCEPT] = { "accepted", "accepted by" },
	[PROVCAP_EVENT_SOCKET_SEND] = { "sent by", "sent to" },
	[PROVCAP_EVENT_SOCKET_RECEIVE] = { "received from", "received by" },
	[PROVCAP_EVENT_FILE_TRUNCATE] = { "truncated by", "truncated" },
	[PROVCAP_EVENT_FILE_COPY_UP] = { "copied up from", "copied up to" },
	[PROVCAP_EVENT_FILE_MKDIR] = { "created by", "created" },
	[PROVCAP_EVENT_FILE_RMDIR] = { "deleted by", "deleted" },
	[PROVCAP_EVENT_FILE_MKNOD] = { "created by", "created" },
	[PROVCAP_EVENT_FILE_LINK] = { "linked by", "linked" },
	[PROVCAP_EVENT_FILE_SYMLINK] = { "created by", "created" },
	[PROVCAP_EVENT_FILE_CHMOD] = { "mode set by", "set the mode of" },
	[PROVCAP_EVENT_FILE_CHOWN] = { "owner set by", "set the owner of" },
	[PROVCAP_EVENT_FILE_SETXATTR] = { "attribute set by",
					  "set an attribute of" },
	[PROVCAP_EVENT_FILE_GETXATTR] = { "read an attribute of",
					  "attribute read by" },
	[PROVCAP_EVENT_TERMINAL_READ] = { "read", "read by" },
	[PROVCAP_EVENT_TERMINAL_WRITE] = { "written by", "wrote" },
	[PROVCAP_EVENT_QUEUE_SEND] = { "sent by", "sent to" },
	[PROVCAP_EVENT_QUEUE_RECEIVE] = { "received from", "received by" },
	[PROVCAP_EVENT_MEMORY_READ] = { "read the memory of",
					"memory read by" },
	[PROVCAP_EVENT_MEMORY_WRITE] = { "memory written by",
					 "wrote the memory of" },
	[PROVCAP_EVENT_PROCESS_TRACE] = { "in a ptrace with",
					  "in a ptrace with" },
	[PROVCAP_EVENT_PROCESS_SIGNAL] = { "signalled by", "signalled" },
	[PROVCAP_EVENT_CGROUP_MOVE] = { "put in a cgroup by",
					"put in a cgroup" },
};

static const char *phrase_of(const struct tree *tree,
			     const struct provcap_arc *arc)
{
	bool starts = arc->type == PROVCAP_EVENT_PROCESS_EXEC ||
		      arc->type == PROVCAP_EVENT_PROCESS_PRESENT;

	if (starts && arc->from->kind != PROVCAP_NODE_PROCESS)
		return tree->backward ? "ran" : "run by";
	if (arc->type == PROVCAP_EVENT_FILE_MAP)
		return tree->backward ==
				       (arc->to->kind == PROVCAP_NODE_PROCESS) ?
			       "mapped" :
			       "mapped by";
	if (arc->type == PROVCAP_EVENT_PROCESS_FORK && arc->end != arc->begin)
		return "shared memory with";
	return phrases[arc->type][!tree->backward] ?:
		       provcap_event_info(arc->type)->name;
}

static void print_name(struct tree *tree, const char *name, bool shorten)
{
	g_autofree char *text = provcap_name_for_terminal(name, strlen(name));

	if (shorten && g_utf8_strlen(text, -1) > COMMAND_WIDTH)
		fprintf(tree->out, "%.*s...",
			(int)(g_utf8_offset_to_pointer(text, COMMAND_WIDTH) -
			      text),
			text);
	else
		fputs(text, tree->out);
}

/* A process chooses its own argv[0], so the program shown is the real one. */
static void print_process(struct tree *tree,
			  const struct provcap_vertex *process, bool in_full)
{
	const char *arguments =
		process->command ? strchr(process->command, ' ') : NULL;

	print_name(tree, *process->name ? process->name : "a process", false);
	if (arguments && in_full)
		print_name(tree, arguments, !tree->all);
	fprintf(tree->out, " (pid %u)", process->pid);
}

static void print_vertex(struct tree *tree, const struct provcap_vertex *vertex,
			 bool in_full)
{
	if (vertex->kind == PROVCAP_NODE_PROCESS)
		print_process(tree, vertex, in_full);
	else if (*vertex->name)
		print_name(tree, vertex->name, false);
	else
		fprintf(tree->out, "a %s",
			provcap_node_kind_name(vertex->kind));

	if (vertex->container) {
		char *const *details = vertex->container->details;
		g_autofree char *id =
			g_strndup(details[PROVCAP_CONTAINER_ID] ?: "?",
				  PROVCAP_CONTAINER_SHORT_ID);

		fputs(" in ", tree->out);
		print_name(tree, details[PROVCAP_CONTAINER_NAME] ?: id, true);
	}
}

static const struct provcap_link *link_at(const GArray *links, guint index)
{
	return &g_array_index(links, struct provcap_link, index);
}

static GArray *visible_links(struct tree *tree, const struct provcap_step *step)
{
	GArray *visible =
		g_array_new(FALSE, FALSE, sizeof(struct provcap_link));

	for (guint i = 0; i < step->links->len; i++) {
		const struct provcap_link *link = link_at(step->links, i);

		if (!tree->all && tree->backward && link->step->via &&
		    provcap_arc_is_routine(link->arc))
			g_hash_table_add(tree->hidden, (void *)link->step);
		else
			g_array_append_vals(visible, link, 1);
	}
	return visible;
}

/* A fork's copy that did nothing but exec is no news: go straight past it. */
static struct provcap_link skip_fork_copy(struct tree *tree,
					  const struct provcap_link *link)
{
	const struct provcap_link *next, *fork, *exec;
	g_autoptr(GArray) links = NULL;

	if (tree->all || !link->is_child)
		return *link;
	links = visible_links(tree, link->step);
	if (links->len != 1)
		return *link;
	next = link_at(links, 0);
	fork = tree->backward ? next : link;
	exec = tree->backward ? link : next;
	if (fork->arc->type != PROVCAP_EVENT_PROCESS_FORK ||
	    exec->arc->type != PROVCAP_EVENT_PROCESS_EXEC)
		return *link;
	return *next;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEPTH_MAX */
static void print_links(struct tree *tree, const struct provcap_step *step,
			int depth)
{
	g_autoptr(GArray) links = visible_links(tree, step);
	size_t margin = tree->indent->len;

	for (guint i = 0; i < links->len; i++) {
		const struct provcap_link *first = link_at(links, i);
		struct provcap_link link = skip_fork_copy(tree, first);
		bool last = i + 1 == links->len;

		fprintf(tree->out, "%s%s%s ", tree->indent->str,
			last ? "└─ " : "├─ ",
			phrase_of(tree,
				  tree->backward ? link.arc : first->arc));
		print_vertex(tree, link.step->vertex, link.is_child);

		if (!link.step->links->len) {
			fputc('\n', tree->out);
		} else if (!link.is_child) {
			fputs(" *\n", tree->out);
			tree->repeats = true;
		} else if (depth == DEPTH_MAX) {
			fputs(", continued below\n", tree->out);
			g_queue_push_tail(&tree->continued, (void *)link.step);
		} else {
			fputc('\n', tree->out);
			g_string_append(tree->indent, last ? "   " : "│  ");
			print_links(tree, link.step, depth + 1);
			g_string_truncate(tree->indent, margin);
		}
	}
}

static void print_root(struct tree *tree, const struct provcap_step *root)
{
	print_vertex(tree, root->vertex, true);
	if (root->via)
		fputs(", continued", tree->out);
	fputc('\n', tree->out);
	print_links(tree, root, 1);
}

static void print_summary(const struct tree *tree,
			  const struct provcap_trace *trace)
{
	guint hidden = g_hash_table_size(tree->hidden);

	if (tree->repeats)
		fputs("* is followed further in another branch.\n", tree->out);
	if (!trace->arcs->len)
		fprintf(tree->out, "Nothing in the journal %s it.\n",
			trace->backward ? "led to" : "came from");
	if (hidden)
		fprintf(tree->out,
			"Not shown: %u unchanged system %s (--all shows everything).\n",
			hidden, hidden == 1 ? "file" : "files");
	for (int cause = 0; cause < PROVCAP_GAP_CAUSES; cause++) {
		g_autofree char *reason = provcap_trace_doubt(trace, cause);

		if (reason)
			fprintf(tree->out,
				"INCOMPLETE: %s, which could have changed this answer.\n",
				reason);
	}
}

/* With @all, nothing is left out or shortened. */
void provcap_trace_print_tree(FILE *out, const struct provcap_trace *trace,
			      bool all)
{
	g_autoptr(GString) indent = g_string_new(NULL);
	g_autoptr(GHashTable) hidden = g_hash_table_new(NULL, NULL);
	struct tree tree = {
		.out = out,
		.backward = trace->backward,
		.all = all,
		.indent = indent,
		.hidden = hidden,
	};

	for (guint i = 0; i < trace->roots->len; i++) {
		print_root(&tree, trace->roots->pdata[i]);
		while (!g_queue_is_empty(&tree.continued))
			print_root(&tree, g_queue_pop_head(&tree.continued));
	}
	print_summary(&tree, trace);
}
