// SPDX-License-Identifier: GPL-2.0
/* Parses each form of target, and looks it up in the graphs. */
#include <stdlib.h>

#include "common/text.h"
#include "graph/edges.h"
#include "graph/find.h"
#include "graph/paths.h"
#include "record_target.h"
#include "records/escape.h"
#include "records/network.h"
#include "target.h"
#include "util/error.h"
#include "util/paths.h"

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

static GPtrArray *find_by_path(struct provcap_graph *graph,
			       enum provcap_node_lookup lookup,
			       const char *scope, const char *path, guint limit)
{
	return provcap_find_nodes(
		graph, (struct provcap_node_query){ .lookup = lookup,
						    .container = scope,
						    .text = path,
						    .limit = limit });
}

/* Returns whether any node fits. A file may have had several such paths, so ask for more. */
static bool offer_by_path(struct provcap_graph *graph,
			  enum provcap_node_lookup lookup, const char *scope,
			  const char *path, struct provcap_target *target)
{
	g_autoptr(GPtrArray) nodes =
		find_by_path(graph, lookup, scope, path, 2 * OTHERS_MAX);

	for (guint i = 0; i < nodes->len; i++)
		offer(target, nodes->pdata[i]);
	return nodes->len;
}

/* Take all that has ever been below @folder. Returns whether there is anything. */
static bool take_contents(struct provcap_graph *graph, const char *scope,
			  const char *folder, struct provcap_target *target)
{
	g_autoptr(GPtrArray) nodes =
		find_by_path(graph, PROVCAP_HAD_PATH_BELOW, scope,
			     strcmp(folder, "/") != 0 ? folder : "", 0);

	g_ptr_array_extend(target->taken, nodes, NULL, NULL);
	return nodes->len;
}

/* Take the file or the folder that has @path in @scope. Returns whether there is one. */
static bool take_path(struct provcap_graph *graph, const char *scope,
		      const char *path, struct provcap_target *target)
{
	bool is_first = !target->taken->len;
	bool found =
		offer_by_path(graph, PROVCAP_HAD_PATH, scope, path, target);
	const struct provcap_graph_node *taken =
		found ? target->taken->pdata[0] : NULL;

	if (is_first && (!taken || taken->kind == PROVCAP_NODE_DIRECTORY))
		found |= take_contents(graph, scope, path, target);
	return found;
}

/*
 * A journal holds real paths, so a path is also tried as it leads through the usual symbolic
 * links, and through those of this machine. Returns a new array of the spellings.
 */
static GPtrArray *spellings_of(const char *path)
{
	GPtrArray *spellings = g_ptr_array_new_with_free_func(g_free);
	char *absolute = g_canonicalize_filename(path, NULL);
	char *usual = provcap_path_resolve_usual(absolute);

	/* Things that are in no folder have names such as "pipe:[1234]". */
	if (*path && *path != '/')
		g_ptr_array_add(spellings, g_strdup(path));
	g_ptr_array_add(spellings, absolute);
	if (usual)
		g_ptr_array_add(spellings, usual);
	g_ptr_array_add(spellings, provcap_path_resolve(path));
	return spellings;
}

/*
 * Look for @path in @scope. Away from the machine that it was recorded on, a relative path
 * can only be looked for as the end of a recorded path, which is slower.
 */
static void find_path_in(struct provcap_graph *graph, const char *scope,
			 const char *path, struct provcap_target *target)
{
	g_autofree char *end = g_canonicalize_filename(path, "/");
	g_autoptr(GPtrArray) spellings = spellings_of(path);
	bool is_first = !target->taken->len;
	const struct provcap_graph_node *taken;

	for (guint i = 0; i < spellings->len; i++) {
		if (!take_path(graph, scope, spellings->pdata[i], target))
			continue;
		offer_by_path(graph, PROVCAP_HAD_PATH, NULL,
			      spellings->pdata[i], target);
		return;
	}
	if (*path == '/' ||
	    !offer_by_path(graph, PROVCAP_HAD_PATH_ENDING, scope, end, target))
		return;
	taken = target->taken->pdata[0];
	if (is_first && taken->kind == PROVCAP_NODE_DIRECTORY)
		take_contents(graph, scope, taken->host_path ?: taken->name,
			      target);
}

/* A folder is traced for what is in it or, failing that, for what was done to it. */
static bool check_folder(const struct provcap_target *target, const char *path,
			 GError **error)
{
	struct provcap_graph_node *node = target->taken->pdata[0];

	if (target->taken->len > 1 || node->kind != PROVCAP_NODE_DIRECTORY)
		return true;
	provcap_graph_describe(node);
	return node->changed ||
	       provcap_fail(
		       error,
		       "'%s' is a folder, and the journal has no file in it, and no change to it",
		       path);
}

/* A bare path is the host's. Files that have it in another root are only listed. */
static bool find_path(struct provcap_graph *graph, const char *path,
		      struct provcap_target *target, GError **error)
{
	if (!*path)
		return provcap_fail_usage(error, "the target is empty");
	find_path_in(graph, PROVCAP_HOST_SCOPE, path, target);
	return true;
}

static void append_escaped(GString *text, const char *before, const char *name)
{
	g_autofree char *safe = provcap_escape_for_terminal(name, strlen(name));

	g_string_append_printf(text, "%s%s", before, safe);
}

/* The host has no @path. If another root has, fail with the targets that would be meant. */
static bool check_other_roots(const GPtrArray *graphs, const char *path,
			      GError **error)
{
	struct provcap_target found = { g_ptr_array_new(), g_ptr_array_new(),
					false };
	g_autoptr(GString) list = g_string_new(NULL);

	for (guint i = 0; i < graphs->len; i++)
		find_path_in(graphs->pdata[i], NULL, path, &found);
	g_ptr_array_extend(found.taken, found.others, NULL, NULL);
	for (guint i = 0; i < MIN(found.taken->len, OTHERS_MAX); i++) {
		const struct provcap_graph_node *node = found.taken->pdata[i];
		g_autofree char *id = provcap_graph_node_id(node);
		char *const *details =
			node->container ? node->container->details : NULL;

		g_string_append_printf(list, "\n  id:%s", id);
		if (details) {
			append_escaped(list, "  container:",
				       details[PROVCAP_CONTAINER_NAME] ?:
					       details[PROVCAP_CONTAINER_ID]);
			append_escaped(list, ":", node->name);
		} else if (!node->host_path) {
			append_escaped(list, "  ", node->name);
		}
		if (node->host_path)
			append_escaped(list, "  on the host ", node->host_path);
	}
	provcap_target_clear(&found);
	return !list->len ||
	       provcap_fail(
		       error,
		       "the journal has no '%s' of the host, only of a container, chroot or private mount; give one of these instead:%s",
		       path, list->str);
}

static bool take_if_same_file(void *taken,
			      const struct provcap_graph_edge *edge,
			      bool ending)
{
	if (edge->inferred == PROVCAP_SAME_FILE)
		g_ptr_array_add(taken, edge->from);
	return true;
}

/* A path names a file under each identity that it has had. Take them all, each once. */
static void take_earlier_identities(struct provcap_target *target)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) pending = g_steal_pointer(&target->taken);

	target->taken = g_ptr_array_new();
	for (guint i = 0; i < pending->len; i++) {
		struct provcap_graph_node *node = pending->pdata[i];

		if (!g_hash_table_add(seen, node))
			continue;
		g_ptr_array_add(target->taken, node);
		g_ptr_array_remove(target->others, node);
		if (node->traits & PROVCAP_SUCCESSOR)
			provcap_scan_edges(node->graph,
					   (struct provcap_edge_query){
						   .scan = PROVCAP_EDGES_INTO,
						   .node = node,
						   .moment = PROVCAP_NEVER,
						   .visit = take_if_same_file,
						   .context = pending });
	}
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

/* Take every socket that has the address at either end. */
static bool find_ip(struct provcap_graph *graph, const char *text,
		    struct provcap_target *target, GError **error)
{
	char address[PROVCAP_ADDRESS_MAX];
	struct provcap_node_query query = { .lookup = PROVCAP_HAS_ADDRESS,
					    .text = address };
	struct provcap_network network;

	if (!provcap_network_parse(&network, text))
		return provcap_fail_usage(
			error,
			"'%s' is not an address: write ip:192.0.2.1, ip:192.0.2.1:80 or ip:[2001:db8::1]:80",
			text);
	provcap_text_address(address, &network.address);
	if (!network.address.port)
		address[strlen(address) - strlen("0")] = '\0';
	provcap_add_nodes(graph, query, target->taken);
	return true;
}

/* This machine's symbolic links say nothing of a container's. */
static void find_container_path(struct provcap_graph *graph, const char *id,
				const char *path, struct provcap_target *target)
{
	g_autofree char *absolute = g_canonicalize_filename(path, NULL);
	g_autofree char *usual = provcap_path_resolve_usual(absolute);

	if (!take_path(graph, id, absolute, target) && usual)
		take_path(graph, id, usual, target);
}

/* Take every process of the container or, for NAME:PATH, its file or folder. */
static bool find_container(struct provcap_graph *graph, const char *text,
			   struct provcap_target *target, GError **error)
{
	const char *path = strstr(text, ":/");
	g_autofree char *name =
		g_strndup(text, path ? (size_t)(path - text) : strlen(text));
	g_autoptr(GPtrArray) containers = provcap_find_containers(graph);

	provcap_containers_keep_called(containers, name);
	for (guint i = 0; i < containers->len; i++) {
		const struct provcap_container *container =
			containers->pdata[i];
		struct provcap_node_query processes = {
			.lookup = PROVCAP_RUNS_IN,
			.container = container->details[PROVCAP_CONTAINER_ID]
		};

		if (path)
			find_container_path(graph, processes.container,
					    path + 1, target);
		else
			provcap_add_nodes(graph, processes, target->taken);
	}
	return true;
}

static bool fail_to_find(const char *text, GError **error)
{
	return provcap_fail(
		error,
		"nothing in the journal is called '%s': give a path, pid:N, ip:ADDR[:PORT], ip:CIDR, dns:NAME, session:N, user:NAME, sha256:HASH, container:NAME or id:NODE, as 'provcap export' shows them",
		text);
}

static bool find_by_records(struct provcap_target *target,
			    const GPtrArray *graphs, char **folders,
			    const char *text, GError **error)
{
	for (guint i = 0; i < graphs->len; i++) {
		if (!provcap_record_target_find(
			    text, folders ? folders[i] : NULL, graphs->pdata[i],
			    target->taken, error))
			return false;
	}
	return target->taken->len || fail_to_find(text, error);
}

/*
 * Find what @text names in @graphs, whose journals are in @folders if that is not NULL. Where only one node is
 * taken, an earlier graph wins.
 */
bool provcap_target_find(struct provcap_target *target, const GPtrArray *graphs,
			 char **folders, const char *text, GError **error)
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
	if (provcap_is_record_target(text))
		return find_by_records(target, graphs, folders, text, error);
	while (!g_str_has_prefix(text, form->prefix))
		form++;
	for (guint i = 0; i < graphs->len; i++) {
		if (!form->find(graphs->pdata[i], text + strlen(form->prefix),
				target, error))
			return false;
	}
	if (form->find != find_id)
		take_earlier_identities(target);
	if (form->find == find_path && !target->taken->len &&
	    !check_other_roots(graphs, text, error))
		return false;
	if (target->taken->len)
		return form->find == find_id ||
		       check_folder(target, text, error);
	return fail_to_find(text, error);
}

void provcap_target_clear(struct provcap_target *target)
{
	g_clear_pointer(&target->taken, g_ptr_array_unref);
	g_clear_pointer(&target->others, g_ptr_array_unref);
}
