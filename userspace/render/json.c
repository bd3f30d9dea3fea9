// SPDX-License-Identifier: GPL-2.0
/* Makes the JSON form of a trace, in which nothing is folded or left out. */
#include "common/text.h"
#include "records/escape.h"
#include "render.h"

static json_t *node_json(const struct provcap_graph_node *node)
{
	g_autofree char *id = provcap_graph_node_id(node);
	json_t *json = json_pack("{ss ss}", "id", id, "kind",
				 provcap_node_kind_name(node->kind));

	provcap_json_set_name(json, "name", node->name, strlen(node->name));
	if (node->kind == PROVCAP_NODE_PROCESS)
		json_object_set_new(json, "pid", json_integer(node->pid));
	if (node->command)
		provcap_json_set_name(json, "command", node->command,
				      strlen(node->command));
	if (node->sha256)
		provcap_json_set_name(json, "sha256", node->sha256,
				      strlen(node->sha256));
	if (node->container)
		json_object_set_new(json, "container",
				    provcap_json_container(node->container));
	provcap_json_set_name(json, "host", node->graph->host,
			      strlen(node->graph->host));
	return json;
}

static json_t *edge_json(const struct provcap_graph_edge *edge)
{
	g_autofree char *from = provcap_graph_node_id(edge->from);
	g_autofree char *to = provcap_graph_node_id(edge->to);
	char time[PROVCAP_TIME_MAX];

	provcap_text_time(time, edge->time);
	return json_pack("{ss ss ss ss}", "from", from, "to", to, "type",
			 provcap_edge_type_name(edge), "time", time);
}

json_t *provcap_trace_json(const struct provcap_trace *trace)
{
	g_autoptr(GPtrArray) reasons = provcap_trace_gap_reasons(trace);
	json_t *nodes = json_array(), *edges = json_array();
	json_t *gap_reasons = json_array();

	for (guint i = 0; i < reasons->len; i++)
		json_array_append_new(gap_reasons,
				      json_string(reasons->pdata[i]));
	for (guint i = 0; i < trace->steps->len; i++) {
		const struct provcap_step *step = trace->steps->pdata[i];

		json_array_append_new(nodes, node_json(step->node));
	}
	for (guint i = 0; i < trace->edges->len; i++)
		json_array_append_new(edges, edge_json(trace->edges->pdata[i]));
	return json_pack("{sb so sb so so}", "complete", !trace->gaps,
			 "incomplete_because", gap_reasons, "cut_by_depth",
			 trace->cut_short, "nodes", nodes, "edges", edges);
}
