// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "common/text.h"
#include "target.h"

#define OTHERS_MAX 10

/* The first vertex that a name fits is taken. */
static void offer(struct provcap_target *target, struct provcap_vertex *vertex)
{
	if (!target->taken->len)
		g_ptr_array_add(target->taken, vertex);
	else if (target->others->len == OTHERS_MAX)
		target->more = true;
	else if (!g_ptr_array_find(target->taken, vertex, NULL) &&
		 !g_ptr_array_find(target->others, vertex, NULL))
		g_ptr_array_add(target->others, vertex);
}

static struct provcap_vertex *vertex_in(struct provcap_graph *graph,
					sqlite3_stmt *row)
{
	return provcap_graph_vertex(graph, provcap_db_number(row, 0));
}

/* The host's files come first, and of those the latest. With @container, only its. */
static bool offer_at_path(struct provcap_graph *graph, const char *container,
			  const char *path, struct provcap_target *target)
{
	bool found = false;

	provcap_db_for_each(
		row, graph->db,
		"SELECT vertex FROM path WHERE path = ?1 AND container = ifnull(?2, container)"
		" ORDER BY container != '', moment DESC, vertex DESC LIMIT ?3",
		"tti", path, container, 2 * OTHERS_MAX) {
		offer(target, vertex_in(graph, row));
		found = true;
	}
	return found;
}

/*
 * Journals hold real paths, so on the same machine a symlink can be followed. On
 * another, a relative path can only be the end of one, and finding that is slower.
 */
static bool find_path(struct provcap_graph *graph, const char *path,
		      struct provcap_target *target, GError **error)
{
	g_autofree char *absolute = g_canonicalize_filename(path, NULL);
	g_autofree char *end = g_canonicalize_filename(path, "/");
	g_autofree char *real = realpath(path, NULL);

	if (offer_at_path(graph, NULL, path, target) ||
	    offer_at_path(graph, NULL, absolute, target) ||
	    (real && offer_at_path(graph, NULL, real, target)) || *path == '/')
		return true;
	provcap_db_for_each(
		row, graph->db,
		"SELECT vertex FROM path WHERE substr(CAST(path AS BLOB), -?2) = CAST(?1 AS BLOB)"
		" ORDER BY moment DESC LIMIT ?3",
		"tli", end, strlen(end), 2 * OTHERS_MAX)
		offer(target, vertex_in(graph, row));
	return true;
}

static bool find_id(struct provcap_graph *graph, const char *text,
		    struct provcap_target *target, GError **error)
{
	const char *at = strchrnul(text, '@');
	g_autofree char *id = g_strndup(text, at - text);
	struct provcap_vertex *vertex = provcap_graph_find(graph, id);

	if (vertex && (!*at || !graph->position ||
		       strtol(at + 1, NULL, 10) == graph->position))
		offer(target, vertex);
	return true;
}

/* The last process to have had the pid, in each program that it ran. */
static bool find_pid(struct provcap_graph *graph, const char *text,
		     struct provcap_target *target, GError **error)
{
	bool whole = target->taken->len, starts = true;
	guint64 pid;

	if (!g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT, &pid, NULL))
		return provcap_fail_usage(
			error, "'%s' is not a pid: write pid:1234", text);
	provcap_db_for_each(
		row, graph->db,
		"SELECT number FROM vertex WHERE pid = ? AND pid > 0 ORDER BY number DESC",
		"l", pid) {
		struct provcap_vertex *vertex = vertex_in(graph, row);

		if (!whole)
			g_ptr_array_insert(target->taken, 0, vertex);
		else if (starts)
			offer(target, vertex);
		starts = vertex->born &&
			 !(vertex->traits & PROVCAP_RAN_PROGRAM);
		whole |= starts;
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
static bool find_ip(struct provcap_graph *graph, const char *text,
		    struct provcap_target *target, GError **error)
{
	char least[PROVCAP_ADDRESS_MAX], most[PROVCAP_ADDRESS_MAX];
	struct provcap_address address;

	if (!parse_address(text, &address))
		return provcap_fail_usage(
			error,
			"'%s' is not an address: write ip:192.0.2.1, ip:192.0.2.1:80 or ip:[2001:db8::1]:80",
			text);
	/* As text, every port lies between 0 and a colon. */
	provcap_text_address(least, &address);
	provcap_text_address(most, &address);
	if (!address.port)
		most[strlen(most) - 1] = ':';
	provcap_db_for_each(
		row, graph->db,
		"SELECT number FROM vertex WHERE first BETWEEN ?1 AND ?2 UNION"
		" SELECT number FROM vertex WHERE second BETWEEN ?1 AND ?2",
		"tt", least, most)
		g_ptr_array_add(target->taken, vertex_in(graph, row));
	return true;
}

/* Every process of the container or, from NAME:PATH, its file with that path. */
static bool find_container(struct provcap_graph *graph, const char *text,
			   struct provcap_target *target, GError **error)
{
	const char *path = strstr(text, ":/");
	g_autofree char *name =
		g_strndup(text, path ? (size_t)(path - text) : strlen(text));

	provcap_db_for_each(each, graph->db,
			    "SELECT id FROM container ORDER BY rowid DESC",
			    "") {
		const char *id = provcap_db_text(each, 0) ?: "";

		if (!provcap_container_is_called(
			    provcap_graph_container(graph, id, NULL), name))
			continue;
		if (path) {
			offer_at_path(graph, id, path + 1, target);
			continue;
		}
		provcap_db_for_each(
			row, graph->db,
			"SELECT number FROM vertex WHERE container = ? AND kind = ?",
			"ti", id, PROVCAP_NODE_PROCESS)
			g_ptr_array_add(target->taken, vertex_in(graph, row));
	}
	return true;
}

/* What @text names in @graphs, of which the earlier come first. */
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
