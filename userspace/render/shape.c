// SPDX-License-Identifier: GPL-2.0
/* Makes the patterns by which like nodes are folded, and protects some from folding. */
#include "shape.h"
#include "words.h"

static bool is_notable(const struct provcap_graph_node *node)
{
	return node->traits & (PROVCAP_OVER_IP | PROVCAP_NEW_CREDENTIALS) ||
	       (node->traits & PROVCAP_EXECUTABLE && node->changed);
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

/* Files in a folder are alike if they have one extension, or none and differ only in numbers. */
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

/* A client's port is picked at random, so it is left out. */
static void append_socket_shape(GString *shape, const char *name)
{
	const char *arrow = strstr(name, " -> ");
	const char *port = arrow ? memrchr(name, ':', arrow - name) : NULL;

	g_string_append_len(shape, name, port ? port - name : -1);
	if (port)
		g_string_append_printf(shape, ":*%s", arrow);
}

/* Returns a new pattern that the name of @node fits, escaped for a terminal. */
char *provcap_shape_of(const struct provcap_graph_node *node)
{
	g_autoptr(GString) shape = g_string_new(NULL);
	const char *host_path = provcap_shown_host_path(node);
	GString *text = g_string_new(NULL);

	if (!*node->name)
		g_string_append(shape, provcap_node_kind_name(node->kind));
	else if (node->traits & PROVCAP_OVER_IP)
		append_socket_shape(shape, node->name);
	else if (node->kind == PROVCAP_NODE_PROCESS ||
		 node->kind == PROVCAP_NODE_ENCLAVE)
		g_string_append(shape, node->name);
	else if (*node->name == '/')
		append_path_shape(shape, node->name);
	else
		append_without_numbers(shape, node->name);
	provcap_append_name(text, shape->str, -1);
	provcap_append_location(text, node);
	g_string_truncate(shape, 0);
	if (host_path && *host_path == '/')
		append_path_shape(shape, host_path);
	provcap_append_root(text, node, shape->len ? shape->str : NULL);
	return g_string_free(text, FALSE);
}

/* Lists the steps so that each comes before its children. */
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
 * Folding must not hide the way to a network peer, a change of credentials or an executable
 * that was written. This returns a table of the steps on such a way, each with a hash of the
 * names from that step on. Two of them are folded only if their hashes are equal.
 */
GHashTable *provcap_shape_protect(const struct provcap_trace *trace)
{
	GHashTable *hashes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GPtrArray) order = list_downward(trace);

	for (guint i = order->len; i--;) {
		const struct provcap_step *step = order->pdata[i];
		const struct provcap_graph_node *node = step->node;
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
		if (!way->len && !is_notable(node))
			continue;
		g_string_append_printf(way, " %u %s ", node->traits,
				       node->command ?: "");
		if (!(node->traits & PROVCAP_OVER_IP))
			g_string_append(way, node->name);
		else
			append_socket_shape(way, node->name);
		g_hash_table_insert(hashes, (void *)step,
				    g_compute_checksum_for_string(
					    G_CHECKSUM_SHA256, way->str, -1));
	}
	return hashes;
}
