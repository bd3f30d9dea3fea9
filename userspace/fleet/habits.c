// SPDX-License-Identifier: GPL-2.0
/* Leaves out of an edge what differs from one host to the next, such as ports and random names. */
#include "habits.h"

/* The names directly below these are numbers, or are made up at random. */
static const char *const volatile_folders[] = { "/tmp/", "/var/tmp/", "/proc/",
						"/run/", "/dev/shm/", "/home/",
						NULL };

/* The first two components of the folder of @path, or fewer. */
static const char *folder_of(struct provcap_graph *graph, const char *path)
{
	const char *end = path;

	for (const char *const *folder = volatile_folders; *folder; folder++) {
		if (g_str_has_prefix(path, *folder))
			return *folder;
	}
	for (int i = 0; i < 2 && *end && strchr(end + 1, '/'); i++)
		end = strchr(end + 1, '/');
	return provcap_graph_intern(graph, path, end + 1 - path);
}

static const char *peer_of(const struct provcap_graph_node *socket)
{
	return socket->domain ?:
				socket->addresses[!!(socket->traits &
					     PROVCAP_FIRST_IS_OURS)];
}

bool provcap_habit_of(struct provcap_graph *graph,
		      const struct provcap_stored_edge *stored,
		      struct provcap_habit *habit)
{
	const struct provcap_graph_node *from, *to;
	u16 type = stored->edge.type;

	if (type != PROVCAP_EVENT_PROCESS_EXEC &&
	    type != PROVCAP_EVENT_SOCKET_CONNECT &&
	    type != PROVCAP_EVENT_FILE_CREATE)
		return false;
	from = provcap_graph_node(graph, stored->from);
	to = provcap_graph_node(graph, stored->to);
	*habit = (struct provcap_habit){ from->name, "ran", to->name };
	if (type == PROVCAP_EVENT_SOCKET_CONNECT) {
		habit->action = "connected to";
		habit->object = provcap_leaves_host(to) ? peer_of(to) : NULL;
	} else if (type == PROVCAP_EVENT_FILE_CREATE) {
		habit->action = "made a file in";
		habit->object = *to->name == '/' ? folder_of(graph, to->name) :
						   NULL;
	}
	return from->kind == PROVCAP_NODE_PROCESS && habit->object;
}

char *provcap_role_of(const char *host)
{
	size_t size = strcspn(host, ".");

	while (size && (g_ascii_isdigit(host[size - 1]) ||
			strchr("-_", host[size - 1])))
		size--;
	return g_strndup(host, size);
}
