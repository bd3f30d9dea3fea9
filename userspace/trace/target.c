// SPDX-License-Identifier: GPL-2.0
/* Parses each form of target, and looks it up in the graphs. */
#include <stdlib.h>

#include "common/text.h"
#include "graph/store.h"
#include "target.h"
#include "util/error.h"

#define OTHERS_MAX 10

/* The first node that a name fits is traced. The others are only listed for the user. */
static void offer(struct provcap_target *target,
		  struct provcap_graph_node *node)
{
	if (!target->taken->len)
		g_ptr_array_add(target->taken, node);
	else if (target->others->len == OTHERS_MAX)
		target->more = true;
	else if (!g_ptr_array_find(target->taken, node, NULL) &&
		 !g_ptr_array_find(target->others, node, NULL))
		g_ptr_array_add(target->others, node);
}

/* Returns whether any node fits. A file may have had several such paths, so ask for more. */
static bool offer_by_path(struct provcap_graph *graph,
			  enum provcap_node_lookup lookup,
			  const char *container, const char *path,
			  struct provcap_target *target)
{
	struct provcap_node_query query = { .lookup = lookup,
					    .container = container,
					    .text = path,
					    .limit = 2 * OTHERS_MAX };
	g_autoptr(GPtrArray) nodes = provcap_find_nodes(graph, query);

	for (guint i = 0; i < nodes->len; i++)
		offer(target, nodes->pdata[i]);
	return nodes->len;
}

/*
 * A journal holds real paths. On the machine that it was recorded on, a relative path or a
 * symbolic link can be resolved to one. Elsewhere, a relative path is looked for as the end
 * of a recorded path, which is slower.
 */
static bool find_path(struct provcap_graph *graph, const char *path,
		      struct provcap_target *target, GError **error)
{
	g_autofree char *absolute = g_canonicalize_filename(path, NULL);
	g_autofree char *end = g_canonicalize_filename(path, "/");
	g_autofree char *real = realpath(path, NULL);
	const char *spellings[] = { path, absolute, real, NULL };

	for (const char **each = spellings; *each; each++) {
		if (offer_by_path(graph, PROVCAP_HAD_PATH, NULL, *each, target))
			return true;
	}
	if (*path != '/')
		offer_by_path(graph, PROVCAP_HAD_PATH_ENDING, NULL, end,
			      target);
	return true;
}

static bool find_id(struct provcap_graph *graph, const char *text,
		    struct provcap_target *target, GError **error)
{
	const char *at = strchrnul(text, '@');
	g_autofree char *id = g_strndup(text, at - text);
	struct provcap_node_key key;
	struct provcap_graph_node *node =
		provcap_node_key_parse(&key, id) ?
			provcap_graph_find(graph, &key) :
			NULL;

	if (node && (!*at || !graph->position ||
		     strtol(at + 1, NULL, 10) == graph->position))
		offer(target, node);
	return true;
}

/*
 * Take the last process to have had the pid. It is a node for each program that it ran, so
 * take nodes back to the one that a fork made. Earlier processes are listed by their last.
 */
static bool find_pid(struct provcap_graph *graph, const char *text,
		     struct provcap_target *target, GError **error)
{
	bool whole = target->taken->len, starts = true;
	g_autoptr(GPtrArray) nodes = NULL;
	guint64 pid;

	if (!g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT, &pid, NULL))
		return provcap_fail_usage(
			error, "'%s' is not a pid: write pid:1234", text);
	nodes = provcap_find_nodes(
		graph, (struct provcap_node_query){ .lookup = PROVCAP_HAS_PID,
						    .number = pid });
	for (guint i = 0; i < nodes->len; i++) {
		struct provcap_graph_node *node = nodes->pdata[i];

		if (!whole)
			g_ptr_array_insert(target->taken, 0, node);
		else if (starts)
			offer(target, node);
		starts = node->born && !(node->traits & PROVCAP_RAN_PROGRAM);
		whole |= starts;
	}
	return true;
}

/* Accepts ADDRESS, IPV4:PORT and [IPV6]:PORT. Without a port, the port is zero. */
static bool parse_address(const char *text, struct provcap_address *address)
{
	g_autofree char *copy = g_strdup(text);
	char *host = copy, *colon = strrchr(copy, ':');
	struct in6_addr bytes;
	guint64 port = 0;
	int family;

	if (colon && (colon == strchr(copy, ':') || colon[-1] == ']')) {
		*colon = '\0';
		if (!g_ascii_string_to_unsigned(colon + 1, 10, 1, G_MAXUINT16,
						&port, NULL))
			return false;
	}
	if (*host == '[' && g_str_has_suffix(host, "]")) {
		host++;
		host[strlen(host) - 1] = '\0';
	}

	family = strchr(host, ':') ? AF_INET6 : AF_INET;
	if (inet_pton(family, host, &bytes) != 1)
		return false;
	provcap_address_set(address, family, &bytes, port);
	return true;
}

/* Take every socket that has the address at either end. */
static bool find_ip(struct provcap_graph *graph, const char *text,
		    struct provcap_target *target, GError **error)
{
	char least[PROVCAP_ADDRESS_MAX], most[PROVCAP_ADDRESS_MAX];
	struct provcap_node_query query = { .lookup =
						    PROVCAP_HAS_ADDRESS_BETWEEN,
					    .text = least,
					    .other = most };
	struct provcap_address address;

	if (!parse_address(text, &address))
		return provcap_fail_usage(
			error,
			"'%s' is not an address: write ip:192.0.2.1, ip:192.0.2.1:80 or ip:[2001:db8::1]:80",
			text);
	/* Addresses are compared as text, in which any port sorts between "0" and ":". */
	provcap_text_address(least, &address);
	provcap_text_address(most, &address);
	if (!address.port)
		most[strlen(most) - 1] = ':';
	provcap_store_call(graph, find_nodes, &query, target->taken);
	return true;
}

/* Take every process of the container or, for NAME:PATH, its file with that path. */
static bool find_container(struct provcap_graph *graph, const char *text,
			   struct provcap_target *target, GError **error)
{
	const char *path = strstr(text, ":/");
	g_autofree char *name =
		g_strndup(text, path ? (size_t)(path - text) : strlen(text));
	g_autoptr(GPtrArray) containers =
		g_ptr_array_new_with_free_func(provcap_container_unref);

	provcap_store_call(graph, find_containers, NULL, containers);
	provcap_containers_keep_called(containers, name);
	for (guint i = 0; i < containers->len; i++) {
		const struct provcap_container *container =
			containers->pdata[i];
		struct provcap_node_query processes = {
			.lookup = PROVCAP_RUNS_IN,
			.container = container->details[PROVCAP_CONTAINER_ID]
		};

		if (path)
			offer_by_path(graph, PROVCAP_HAD_PATH,
				      processes.container, path + 1, target);
		else
			provcap_store_call(graph, find_nodes, &processes,
					   target->taken);
	}
	return true;
}

/* Find what @text names in @graphs. Where only one node is taken, an earlier graph wins. */
bool provcap_target_find(struct provcap_target *target, const GPtrArray *graphs,
			 const char *text, GError **error)
{
	static const struct {
		const char *prefix;
		bool (*find)(struct provcap_graph *graph, const char *text,
			     struct provcap_target *target, GError **error);
	} forms[] = {
		{ "pid:", find_pid }, { "ip:", find_ip },
		{ "id:", find_id },   { "container:", find_container },
		{ "", find_path },
	};
	typeof(*forms) *form = forms;

	*target = (struct provcap_target){ g_ptr_array_new(), g_ptr_array_new(),
					   false };
	while (!g_str_has_prefix(text, form->prefix))
		form++;
	for (guint i = 0; i < graphs->len; i++) {
		if (!form->find(graphs->pdata[i], text + strlen(form->prefix),
				target, error))
			return false;
	}
	return target->taken->len ||
	       provcap_fail(
		       error,
		       "nothing in the journal is called '%s': give a path, pid:N, ip:ADDR[:PORT], container:NAME or id:NODE, as 'provcap export' shows them",
		       text);
}

void provcap_target_clear(struct provcap_target *target)
{
	g_clear_pointer(&target->taken, g_ptr_array_unref);
	g_clear_pointer(&target->others, g_ptr_array_unref);
}
