// SPDX-License-Identifier: GPL-2.0
#include "name.h"
#include "shared/text.h"
#include "trace.h"

static json_t *node_json(const struct provcap_vertex *vertex)
{
	json_t *node = json_pack("{ss ss}", "id", vertex->id, "kind",
				 provcap_node_kind_name(vertex->kind));

	provcap_json_set_name(node, "name", vertex->name, strlen(vertex->name));
	if (vertex->kind == PROVCAP_NODE_PROCESS)
		json_object_set_new(node, "pid", json_integer(vertex->pid));
	if (vertex->command)
		provcap_json_set_name(node, "command", vertex->command,
				      strlen(vertex->command));
	if (vertex->program && vertex->program->sha256)
		provcap_json_set_name(node, "sha256", vertex->program->sha256,
				      strlen(vertex->program->sha256));
	if (vertex->container)
		json_object_set_new(node, "container",
				    provcap_json_container(vertex->container));
	return node;
}

static json_t *edge_json(const struct provcap_arc *arc)
{
	char time[PROVCAP_TIME_MAX];

	provcap_text_time(time, arc->time);
	return json_pack("{ss ss ss ss}", "from", arc->from->id, "to",
			 arc->to->id, "type",
			 provcap_event_info(arc->type)->name, "time", time);
}

void provcap_trace_print_json(FILE *out, const struct provcap_trace *trace)
{
	json_t *nodes = json_array(), *edges = json_array();
	json_t *doubts = json_array();

	for (int cause = 0; cause < PROVCAP_GAP_CAUSES; cause++) {
		g_autofree char *reason = provcap_trace_doubt(trace, cause);

		if (reason)
			json_array_append_new(doubts, json_string(reason));
	}
	for (guint i = 0; i < trace->steps->len; i++) {
		const struct provcap_step *step = trace->steps->pdata[i];

		json_array_append_new(nodes, node_json(step->vertex));
	}
	for (guint i = 0; i < trace->arcs->len; i++)
		json_array_append_new(edges, edge_json(trace->arcs->pdata[i]));

	provcap_json_print(out,
			   json_pack("{sb so so so}", "complete", !trace->gaps,
				     "incomplete_because", doubts, "nodes",
				     nodes, "edges", edges));
}
