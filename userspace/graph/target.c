// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "shared/text.h"
#include "target.h"

static void add_if_found(GPtrArray *found, void *vertex)
{
	if (vertex)
		g_ptr_array_add(found, vertex);
}

/* The host's file or, if it has none there, that of the latest container. */
static struct provcap_vertex *at_path(const struct provcap_graph *graph,
				      const char *path)
{
	struct provcap_vertex *vertex =
		provcap_graph_at_path(graph, NULL, path);

	for (guint i = graph->containers->len; !vertex && i--;)
		vertex = provcap_graph_at_path(
			graph, graph->containers->pdata[i], path);
	return vertex;
}

/* Journals hold real paths, so on the same machine a symlink can be followed. */
static bool find_path(const struct provcap_graph *graph, const char *path,
		      GPtrArray *found, GError **error)
{
	g_autofree char *absolute = g_canonicalize_filename(path, NULL);
	g_autofree char *real = realpath(path, NULL);
	struct provcap_vertex *vertex = at_path(graph, path) ?:
						at_path(graph, absolute);

	add_if_found(found, vertex || !real ? vertex : at_path(graph, real));
	return true;
}

static bool find_id(const struct provcap_graph *graph, const char *id,
		    GPtrArray *found, GError **error)
{
	add_if_found(found, g_hash_table_lookup(graph->by_id, id));
	return true;
}

/* The last process to have had the pid, in each program that it ran. */
static bool find_pid(const struct provcap_graph *graph, const char *text,
		     GPtrArray *found, GError **error)
{
	guint64 pid;

	if (!g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT, &pid, NULL))
		return provcap_fail_usage(
			error, "'%s' is not a pid: write pid:1234", text);

	for (guint i = graph->vertices->len; i--;) {
		struct provcap_vertex *vertex = graph->vertices->pdata[i];

		if (vertex->kind != PROVCAP_NODE_PROCESS || vertex->pid != pid)
			continue;
		g_ptr_array_insert(found, 0, vertex);
		if (vertex->born && !vertex->ran_program)
			break;
	}
	return true;
}

/* Accepts ADDRESS, IPV4:PORT and [IPV6]:PORT. No port gives port zero. */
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

/* Every channel with that address at either end. */
static bool find_ip(const struct provcap_graph *graph, const char *text,
		    GPtrArray *found, GError **error)
{
	struct provcap_address address;
	char wanted[PROVCAP_ADDRESS_MAX];
	size_t length;

	if (!parse_address(text, &address))
		return provcap_fail_usage(
			error,
			"'%s' is not an address: write ip:192.0.2.1, ip:192.0.2.1:80 or ip:[2001:db8::1]:80",
			text);

	/* Compare the terminator too or, for any port, stop after the colon. */
	provcap_text_address(wanted, &address);
	length = address.port ? strlen(wanted) + 1 : strlen(wanted) - 1;

	for (guint i = 0; i < graph->vertices->len; i++) {
		struct provcap_vertex *vertex = graph->vertices->pdata[i];

		if (vertex->addresses[0] &&
		    (!strncmp(vertex->addresses[0], wanted, length) ||
		     !strncmp(vertex->addresses[1], wanted, length)))
			g_ptr_array_add(found, vertex);
	}
	return true;
}

/* Every process of the container or, from NAME:PATH, its file with that path. */
static bool find_container(const struct provcap_graph *graph, const char *text,
			   GPtrArray *found, GError **error)
{
	const char *path = strstr(text, ":/");
	g_autofree char *name =
		g_strndup(text, path ? (size_t)(path - text) : strlen(text));

	if (path)
		path++;
	for (guint i = 0; i < graph->vertices->len; i++) {
		struct provcap_vertex *vertex = graph->vertices->pdata[i];

		if (!path && vertex->kind == PROVCAP_NODE_PROCESS &&
		    vertex->container &&
		    provcap_container_is_called(vertex->container, name))
			g_ptr_array_add(found, vertex);
	}
	for (guint i = graph->containers->len; path && !found->len && i--;) {
		const struct provcap_container *container =
			graph->containers->pdata[i];

		if (provcap_container_is_called(container, name))
			add_if_found(found, provcap_graph_at_path(
						    graph, container, path));
	}
	return true;
}

/* The vertices that @target names, or NULL if there is none. */
GPtrArray *provcap_target_find(const struct provcap_graph *graph,
			       const char *target, GError **error)
{
	static const struct {
		const char *prefix;
		bool (*find)(const struct provcap_graph *graph,
			     const char *text, GPtrArray *found,
			     GError **error);
	} forms[] = {
		{ "pid:", find_pid },
		{ "ip:", find_ip },
		{ "id:", find_id },
		{ "container:", find_container },
		{ "", find_path },
	}, *form = forms;
	g_autoptr(GPtrArray) found = g_ptr_array_new();

	while (!g_str_has_prefix(target, form->prefix))
		form++;
	if (!form->find(graph, target + strlen(form->prefix), found, error))
		return NULL;
	if (found->len)
		return g_steal_pointer(&found);

	(void)provcap_fail(
		error,
		"nothing in the journal is called '%s': give a full real path, pid:N, ip:ADDR[:PORT], container:NAME or id:NODE, as 'provcap export' shows them",
		target);
	return NULL;
}
