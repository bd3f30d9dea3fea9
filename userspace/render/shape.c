// SPDX-License-Identifier: GPL-2.0
#include "shape.h"
#include "words.h"

static bool is_notable(const struct provcap_vertex *vertex)
{
	return vertex->traits & (PROVCAP_OVER_IP | PROVCAP_NEW_CREDENTIALS) ||
	       (vertex->traits & PROVCAP_EXECUTABLE && vertex->changed);
}

static void append_without_numbers(GString *shape, const char *text)
{
	for (const char *at = text; *at; at++) {
		if (!g_ascii_isdigit(*at))
			g_string_append_c(shape, *at);
		else if (at == text || !g_ascii_isdigit(at[-1]))
			g_string_append_c(shape, '*');
	}
}

/* Files of one extension in one folder or, with none, whose names differ in numbers. */
static void append_path_shape(GString *shape, const char *path)
{
	const char *name = strrchr(path, '/') + 1;
	const char *extension = strrchr(name, '.');

	if (!extension || extension == name) {
		append_without_numbers(shape, path);
		return;
	}
	g_string_append_len(shape, path, name - path);
	g_string_append_c(shape, '*');
	append_without_numbers(shape, extension);
}

/* A client's port is chance. */
static void append_socket_shape(GString *shape, const char *name)
{
	const char *arrow = strstr(name, " -> ");
	const char *port = arrow ? memrchr(name, ':', arrow - name) : NULL;

	g_string_append_len(shape, name, port ? port - name : -1);
	if (port)
		g_string_append_printf(shape, ":*%s", arrow);
}

/* A pattern that its name fits, which is safe for a terminal. */
char *provcap_shape_of(const struct provcap_vertex *vertex)
{
	g_autoptr(GString) shape = g_string_new(NULL);
	GString *text = g_string_new(NULL);

	if (!*vertex->name)
		g_string_append(shape, provcap_node_kind_name(vertex->kind));
	else if (vertex->traits & PROVCAP_OVER_IP)
		append_socket_shape(shape, vertex->name);
	else if (vertex->kind == PROVCAP_NODE_PROCESS ||
		 vertex->kind == PROVCAP_NODE_ENCLAVE)
		g_string_append(shape, vertex->name);
	else if (*vertex->name == '/')
		append_path_shape(shape, vertex->name);
	else
		append_without_numbers(shape, vertex->name);
	provcap_append_name(text, shape->str, -1);
	provcap_append_place(text, vertex);
	return g_string_free(text, FALSE);
}

/* Each step before its children. */
static GPtrArray *list_downward(const struct provcap_trace *trace)
{
	GPtrArray *order = g_ptr_array_new();

	for (guint i = 0; i < trace->steps->len; i++) {
		if (!((struct provcap_step *)trace->steps->pdata[i])->parent)
			g_ptr_array_add(order, trace->steps->pdata[i]);
	}
	for (guint i = 0; i < order->len; i++) {
		const GArray *links =
			((struct provcap_step *)order->pdata[i])->links;

		for (guint j = 0; j < links->len; j++) {
			const struct provcap_link *link =
				&g_array_index(links, struct provcap_link, j);

			if (link->is_child)
				g_ptr_array_add(order, (void *)link->step);
		}
	}
	return order;
}

/*
 * The steps on the way to a network peer, a change of credentials or a written
 * executable, each with a hash of all that way from there on. Two of them are folded
 * only if they have the same hash, so every name along it is still shown.
 */
GHashTable *provcap_shape_protect(const struct provcap_trace *trace)
{
	GHashTable *hashes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GPtrArray) order = list_downward(trace);

	for (guint i = order->len; i--;) {
		const struct provcap_step *step = order->pdata[i];
		const struct provcap_vertex *vertex = step->vertex;
		g_autoptr(GString) way = g_string_new(NULL);

		for (guint j = 0; j < step->links->len; j++) {
			const struct provcap_link *link = &g_array_index(
				step->links, struct provcap_link, j);
			const char *hash = link->is_child ?
						   g_hash_table_lookup(
							   hashes, link->step) :
						   NULL;

			g_string_append(way, hash ?: "");
		}
		if (!way->len && !is_notable(vertex))
			continue;
		g_string_append_printf(way, " %u %s ", vertex->traits,
				       vertex->command ?: "");
		if (!(vertex->traits & PROVCAP_OVER_IP))
			g_string_append(way, vertex->name);
		else
			append_socket_shape(way, vertex->name);
		g_hash_table_insert(hashes, (void *)step,
				    g_compute_checksum_for_string(
					    G_CHECKSUM_SHA256, way->str, -1));
	}
	return hashes;
}
