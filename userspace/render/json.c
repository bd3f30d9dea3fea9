// SPDX-License-Identifier: GPL-2.0
/* Makes the JSON form of a trace, in which nothing is folded or left out. */
#include "caveats.h"
#include "common/text.h"
#include "records/escape.h"
#include "render.h"

static json_t *node_json(const struct provcap_graph_node *node)
{
	g_autofree char *id = provcap_graph_node_id(node);
	json_t *json = json_pack("{ss ss}", "id", id, "kind",
				 provcap_node_kind_name(node->kind));

	provcap_json_set_name(json, "name", node->name, strlen(node->name));
	if (node->host_path && node->host_path != node->name)
		provcap_json_set_name(json, "host_path", node->host_path,
				      strlen(node->host_path));
	if (node->traits & PROVCAP_OTHER_ROOT)
		json_object_set_new(json, "other_root", json_true());
	if (node->traits & PROVCAP_UNSTABLE_IDENTITY)
		json_object_set_new(json, "unstable_identity", json_true());
	if (node->kind == PROVCAP_NODE_PROCESS)
		json_object_set_new(json, "pid", json_integer(node->pid));
	if (node->command)
		provcap_json_set_name(json, "command", node->command,
				      strlen(node->command));
	provcap_json_set_text(json, "user", node->user);
	provcap_json_set_text(json, "login", node->login);
	if (node->session)
		json_object_set_new(json, "session",
				    json_integer(node->session));
	provcap_json_set_text(json, "domain", node->domain);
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

/* Zero gives null, for a time that is not known. */
static json_t *time_json(u64 time)
{
	char text[PROVCAP_TIME_MAX];

	provcap_text_time(text, time);
	return time ? json_string(text) : json_null();
}

static json_t *edge_json(const struct provcap_graph_edge *edge,
			 const struct provcap_trace_query *query)
{
	g_autofree char *from = provcap_graph_node_id(edge->from);
	g_autofree char *to = provcap_graph_node_id(edge->to);
	char time[PROVCAP_TIME_MAX];
	json_t *json;

	provcap_text_time(time, edge->time);
	json = json_pack("{ss ss ss ss}", "from", from, "to", to, "type",
			 provcap_edge_type_name(edge), "time", time);
	if (provcap_edge_predates(edge, query))
		json_object_set_new(json, "may_repeat", json_true());
	if (edge->inferred)
		json_object_set_new(json, "inferred", json_true());
	return json;
}

static json_t *host_json(const struct provcap_graph *graph)
{
	return provcap_json_name(graph->host, strlen(graph->host));
}

static json_t *caveat_json(const struct provcap_caveat *caveat)
{
	g_autoptr(GPtrArray) names = provcap_caveat_classes(caveat);
	json_t *classes = json_array(), *touched = json_array();

	for (guint i = 0; i < names->len; i++)
		json_array_append_new(classes, json_string(names->pdata[i]));
	for (guint i = 0; i < caveat->touched->len; i++) {
		g_autofree char *id =
			provcap_graph_node_id(caveat->touched->pdata[i]);

		json_array_append_new(touched, json_string(id));
	}
	return json_pack("{ss so so so so sI so so}", "cause",
			 provcap_gap_cause_name(caveat->cause), "host",
			 host_json(caveat->graph), "since",
			 time_json(caveat->since), "until",
			 time_json(caveat->until), "lasting_until",
			 time_json(caveat->lasts_until), "lost",
			 (json_int_t)caveat->lost, "classes", classes,
			 "could_have_touched", touched);
}

/* One element for each load of the module, in each journal. */
static json_t *periods_json(const struct provcap_trace *trace)
{
	json_t *periods = json_array();

	for (guint i = 0; i < trace->coverages->len; i++) {
		const struct provcap_coverage *coverage =
			trace->coverages->pdata[i];

		for (guint j = 0; j < coverage->periods->len; j++) {
			const struct provcap_period *period = &g_array_index(
				coverage->periods, struct provcap_period, j);

			json_array_append_new(
				periods,
				json_pack("{so so so}", "host",
					  host_json(coverage->graph), "since",
					  time_json(period->begin.time),
					  "until",
					  time_json(period->end.time)));
		}
	}
	return periods;
}

static json_t *marked(json_t *json, bool likely)
{
	json_object_set_new(json, "likely", json_boolean(likely));
	return json;
}

/* Print @value, which is element @index of an array, and release it. */
static void print_element(FILE *out, guint index, json_t *value)
{
	if (index)
		fputc(',', out);
	json_dumpf(value, out, JSON_COMPACT | JSON_ENSURE_ASCII);
	json_decref(value);
}

/* All but the nodes and the edges. */
static json_t *verdict_json(const struct provcap_trace *trace)
{
	g_autofree char *empty_because =
		trace->edges->len ? NULL : provcap_explain_emptiness(trace);
	json_t *reasons = json_array(), *gaps = json_array();

	for (guint i = 0; i < trace->caveats->len; i++) {
		g_autofree char *reason =
			provcap_caveat_reason(trace->caveats->pdata[i]);

		json_array_append_new(reasons, json_string(reason));
		json_array_append_new(gaps,
				      caveat_json(trace->caveats->pdata[i]));
	}
	return json_pack("{sb so so so ss* sb}", "complete",
			 !trace->caveats->len, "incomplete_because", reasons,
			 "gaps", gaps, "covers", periods_json(trace),
			 "empty_because", empty_because, "cut_by_depth",
			 trace->cut_short);
}

/*
 * @trace is the closure of @story, or all likely if that is NULL. A tree of the whole would take several
 * times the memory of the trace, so each node and edge is printed by itself.
 */
void provcap_trace_print_json(FILE *out, const struct provcap_trace *trace,
			      const struct provcap_story *story)
{
	json_auto_t *verdict = verdict_json(trace);

	fputc('{', out);
	json_dumpf(verdict, out, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_EMBED);
	fputs(",\"nodes\":[", out);
	for (guint i = 0; i < trace->steps->len; i++) {
		const struct provcap_step *step = trace->steps->pdata[i];

		print_element(out, i,
			      marked(node_json(step->node),
				     !story || g_hash_table_contains(
						       story->trace->step_of,
						       step->node)));
	}
	fputs("],\"edges\":[", out);
	for (guint i = 0; i < trace->edges->len; i++)
		print_element(
			out, i,
			marked(edge_json(trace->edges->pdata[i], &trace->query),
			       !story || g_hash_table_contains(
						 story->edges,
						 trace->edges->pdata[i])));
	fputs("]}\n", out);
}
