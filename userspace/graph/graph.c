// SPDX-License-Identifier: GPL-2.0
/* Answers the small questions about nodes and edges that traces and exports share. */
#include "cache.h"
#include "edges.h"
#include "hashes.h"

static bool mark_changed(void *context, const struct provcap_graph_edge *edge,
			 bool ending)
{
	if (edge->inferred && !(edge->from->received && edge->begin))
		return true;
	edge->to->changed = true;
	return false;
}

/* Look up what only the whole graph can tell of @node, and not one record. */
void provcap_graph_describe(struct provcap_graph_node *node)
{
	node->sha256 = provcap_hash_of(node->graph, &node->program);
	provcap_scan_edges(node->graph, (struct provcap_edge_query){
						.scan = PROVCAP_EDGES_INTO,
						.node = node,
						.moment = PROVCAP_NEVER,
						.visit = mark_changed });
}

/*
 * The id that a trace shows. Hosts that were made from one image have files with the
 * same key, so among several journals an id ends with "@" and its journal's position.
 */
char *provcap_graph_node_id(const struct provcap_graph_node *node)
{
	g_autofree char *id = provcap_node_key_text(&node->key);

	return node->graph->position ?
		       g_strdup_printf("%s@%d", id, node->graph->position) :
		       g_steal_pointer(&id);
}

const char *provcap_edge_type_name(const struct provcap_graph_edge *edge)
{
	if (edge->inferred)
		return edge->inferred == PROVCAP_SAME_FILE ? "file.same" :
							     "file.copy";
	return edge->type == PROVCAP_NETWORK_EDGE ?
		       "network" :
		       provcap_event_info(edge->type)->name;
}

/* Whether @socket is a connection with another host. */
bool provcap_leaves_host(const struct provcap_graph_node *socket)
{
	const guint both = PROVCAP_FIRST_IS_OURS | PROVCAP_SECOND_IS_OURS;
	const char *address = socket->addresses[0];

	return socket->traits & PROVCAP_OVER_IP &&
	       (socket->traits & both) != both && address &&
	       !g_str_has_prefix(address, "127.") &&
	       !g_str_has_prefix(address, "[::1]");
}
