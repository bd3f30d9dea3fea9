// SPDX-License-Identifier: GPL-2.0
/* Has a phrase for each type of edge, and makes the label of a node. */
#include "records/escape.h"
#include "words.h"

#define CONTAINER_WIDTH 72

/* The words that lead from one node to the next, going backward and going forward. */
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
	[PROVCAP_EVENT_FILE_PASSTHROUGH] = { "passed through to",
					     "passed through from" },
	[PROVCAP_EVENT_FILE_MKDIR] = { "created by", "created" },
	[PROVCAP_EVENT_FILE_RMDIR] = { "deleted by", "deleted" },
	[PROVCAP_EVENT_FILE_MKNOD] = { "created by", "created" },
	[PROVCAP_EVENT_FILE_LINK] = { "linked by", "linked" },
	[PROVCAP_EVENT_FILE_SYMLINK] = { "created by", "created" },
	[PROVCAP_EVENT_FILE_CHMOD] = { "mode set by", "set the mode of" },
	[PROVCAP_EVENT_FILE_CHOWN] = { "owner set by", "set the owner of" },
	[PROVCAP_EVENT_FILE_UTIME] = { "times set by", "set the times of" },
	[PROVCAP_EVENT_FILE_CHATTR] = { "flags set by", "set the flags of" },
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
	[PROVCAP_EVENT_ENCLAVE_CREATE] = { "created by", "created" },
	[PROVCAP_EVENT_ENCLAVE_ADD] = { "filled by", "filled" },
	[PROVCAP_EVENT_ENCLAVE_INIT] = { "built by", "built" },
	[PROVCAP_EVENT_ENCLAVE_PROVISION] = { "provisioned by", "provisioned" },
	[PROVCAP_EVENT_ENCLAVE_DESTROY] = { "destroyed by", "destroyed" },
	[PROVCAP_EVENT_ENCLAVE_READ] = { "read", "read by" },
	[PROVCAP_NETWORK_EDGE] = { "came over", "went over" },
};

const char *provcap_edge_phrase(const struct provcap_graph_edge *edge,
				bool backward)
{
	bool starts = edge->type == PROVCAP_EVENT_PROCESS_EXEC ||
		      edge->type == PROVCAP_EVENT_PROCESS_PRESENT;

	if (edge->inferred == PROVCAP_SAME_FILE)
		return "inferred to be the same file as";
	if (edge->inferred)
		return backward ? "inferred to be a copy of" :
				  "inferred to have been copied to";
	if (starts && edge->from->kind != PROVCAP_NODE_PROCESS)
		return backward ? "ran" : "run by";
	if (edge->type == PROVCAP_EVENT_FILE_MAP)
		return backward == (edge->to->kind == PROVCAP_NODE_PROCESS) ?
			       "mapped" :
			       "mapped by";
	if (edge->type == PROVCAP_EVENT_PROCESS_FORK &&
	    edge->end != edge->begin)
		return "shared memory with";
	return phrases[edge->type][!backward] ?:
		       provcap_event_info(edge->type)->name;
}

void provcap_append_name(GString *text, const char *name, long width)
{
	g_autofree char *safe = provcap_escape_for_terminal(name, strlen(name));

	if (width >= 0 && g_utf8_strlen(safe, -1) > width)
		g_string_append_printf(
			text, "%.*s...",
			(int)(g_utf8_offset_to_pointer(safe, width) - safe),
			safe);
	else
		g_string_append(text, safe);
}

/* Append the node's container and, among several journals, its host. */
void provcap_append_location(GString *text,
			     const struct provcap_graph_node *node)
{
	if (node->container) {
		char *const *details = node->container->details;
		g_autofree char *id = g_strndup(details[PROVCAP_CONTAINER_ID],
						PROVCAP_CONTAINER_SHORT_ID);

		g_string_append(text, " in ");
		provcap_append_name(text, details[PROVCAP_CONTAINER_NAME] ?: id,
				    CONTAINER_WIDTH);
	}
	if (node->graph->position) {
		g_string_append(text, " on ");
		provcap_append_name(text, node->graph->host, -1);
	}
}

/*
 * Returns the host's path of @node if that is worth showing beside its name, or else NULL.
 * It is not where a container runtime has mounted the container's own root.
 */
const char *provcap_shown_host_path(const struct provcap_graph_node *node)
{
	static const char *const roots[] = { "/merged", "/rootfs" };

	if (!node->host_path || node->host_path == node->name)
		return NULL;
	for (size_t i = 0; node->container && i < G_N_ELEMENTS(roots); i++) {
		g_autofree char *end = g_strconcat(roots[i], node->name, NULL);

		if (g_str_has_suffix(node->host_path, end))
			return NULL;
	}
	return node->host_path;
}

/*
 * Say where a file is whose name is not the host's, so that two of one name differ.
 * @host_path is NULL, or stands for what provcap_shown_host_path() returns.
 */
void provcap_append_root(GString *text, const struct provcap_graph_node *node,
			 const char *host_path)
{
	/* The kernel keeps the minor number in the low bits of a device number. */
	const int minor_bits = 20;
	u32 device = node->key.identity.device;

	if (host_path) {
		g_string_append(text, " (on the host ");
		provcap_append_name(text, host_path, -1);
		g_string_append_c(text, ')');
	} else if (node->traits & PROVCAP_OTHER_ROOT && !node->container) {
		g_string_append(text, " (in a private mount");
		if (device)
			g_string_append_printf(text, " of device %u:%u",
					       device >> minor_bits,
					       device % (1U << minor_bits));
		g_string_append_c(text, ')');
	}
}

/* Whether the history of a file may go on under an identity that could not be joined to it. */
static bool may_have_earlier_identity(const struct provcap_graph_node *node)
{
	return node->kind == PROVCAP_NODE_FILE && !node->born &&
	       node->traits & PROVCAP_UNSTABLE_IDENTITY &&
	       !(node->traits & PROVCAP_SUCCESSOR);
}

/* A process chooses its own argv[0], so the program shown is the real one. */
char *provcap_node_label(const struct provcap_graph_node *node, long width)
{
	const char *arguments = node->command ? strchr(node->command, ' ') :
						NULL;
	const char *kind = provcap_node_kind_name(node->kind);
	GString *text = g_string_new(NULL);

	if (*node->name)
		provcap_append_name(text, node->name, -1);
	else
		g_string_printf(text, "%s %s",
				strchr("aeiou", *kind) ? "an" : "a", kind);
	if (arguments && width)
		provcap_append_name(text, arguments, width);
	if (node->kind == PROVCAP_NODE_PROCESS)
		g_string_append_printf(text, " (pid %u)", node->pid);
	if (node->domain) {
		g_string_append(text, " (");
		provcap_append_name(text, node->domain, -1);
		g_string_append_c(text, ')');
	}
	provcap_append_location(text, node);
	provcap_append_root(text, node, provcap_shown_host_path(node));
	if (may_have_earlier_identity(node))
		g_string_append(
			text,
			" (no lasting identity: its history may be cut here)");
	return g_string_free(text, FALSE);
}
