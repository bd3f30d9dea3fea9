// SPDX-License-Identifier: GPL-2.0
#include "common/text.h"
#include "records/escape.h"
#include "render.h"

static json_t *node_json(const struct provcap_vertex *vertex)
{
	g_autofree char *id = provcap_vertex_id(vertex);
	json_t *node = json_pack("{ss ss}", "id", id, "kind",
				 provcap_node_kind_name(vertex->kind));

	provcap_json_set_name(node, "name", vertex->name, strlen(vertex->name));
	if (vertex->kind == PROVCAP_NODE_PROCESS)
		json_object_set_new(node, "pid", json_integer(vertex->pid));
	if (vertex->command)
		provcap_json_set_name(node, "command", vertex->command,
				      strlen(vertex->command));
	if (vertex->sha256)
		provcap_json_set_name(node, "sha256", vertex->sha256,
				      strlen(vertex->sha256));
	if (vertex->container)
		json_object_set_new(node, "container",
				    provcap_json_container(vertex->container));
	provcap_json_set_name(node, "host", vertex->graph->host,
			      strlen(vertex->graph->host));
	return node;
}

static json_t *edge_json(const struct provcap_arc *arc)
{
	g_autofree char *from = provcap_vertex_id(arc->from);
	g_autofree char *to = provcap_vertex_id(arc->to);
	char time[PROVCAP_TIME_MAX];

	provcap_text_time(time, arc->time);
	return json_pack("{ss ss ss ss}", "from", from, "to", to, "type",
			 provcap_arc_type_name(arc), "time", time);
}

json_t *provcap_trace_json(const struct provcap_trace *trace)
{
	g_autoptr(GPtrArray) reasons = provcap_trace_doubts(trace);
	json_t *nodes = json_array(), *edges = json_array();
	json_t *doubts = json_array();

	for (guint i = 0; i < reasons->len; i++)
		json_array_append_new(doubts, json_string(reasons->pdata[i]));
	for (guint i = 0; i < trace->steps->len; i++) {
		const struct provcap_step *step = trace->steps->pdata[i];

		json_array_append_new(nodes, node_json(step->vertex));
	}
	for (guint i = 0; i < trace->arcs->len; i++)
		json_array_append_new(edges, edge_json(trace->arcs->pdata[i]));
	return json_pack("{sb so sb so so}", "complete", !trace->gaps,
			 "incomplete_because", doubts, "cut_by_depth",
			 trace->cut_short, "nodes", nodes, "edges", edges);
}
