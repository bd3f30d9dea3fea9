// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a graph as W3C PROV-JSON. PROV has no notion of order, and allows no cycles. So a
 * node that receives data after it has sent some becomes a new version, and every path
 * through the versions is one that time allows.
 */
#include "common/text.h"
#include "graph/edges.h"
#include "open_edges.h"
#include "prov.h"
#include "records/escape.h"
#include "util/file.h"

enum section {
	ENTITY,
	ACTIVITY,
	USED,
	GENERATED,
	INFORMED,
	DERIVED,
	INFLUENCED,
	SECTIONS
};

static const struct {
	const char *name;
	const char *effect; /* the keys for the two ends of a relation */
	const char *cause;
} sections[] = {
	[ENTITY] = { "entity", NULL, NULL },
	[ACTIVITY] = { "activity", NULL, NULL },
	[USED] = { "used", "prov:activity", "prov:entity" },
	[GENERATED] = { "wasGeneratedBy", "prov:entity", "prov:activity" },
	[INFORMED] = { "wasInformedBy", "prov:informed", "prov:informant" },
	[DERIVED] = { "wasDerivedFrom", "prov:generatedEntity",
		      "prov:usedEntity" },
	[INFLUENCED] = { "wasInfluencedBy", "prov:influencee",
			 "prov:influencer" },
};

struct node_state {
	u32 version : 31; /* zero until the node is first written */
	u32 has_sent : 1; /* some relation starts at this version */
};

/* PROV has no lasting edges, so one is written again for each new version of its source. */
struct written_edge {
	struct provcap_open_edge open;
	u32 version; /* of the source, when the edge was last written */
};

struct document {
	struct provcap_graph *graph;
	FILE *parts[SECTIONS]; /* temporary files, since each section is one JSON object */
	struct node_state *nodes; /* by number */
	struct provcap_open_edges *open;
	u64 relations;
};

static void put(struct document *document, enum section section,
		const char *name, json_t *value)
{
	FILE *part = document->parts[section];

	fprintf(part, "%s\"%s\":", ftello(part) ? "," : "", name);
	provcap_json_print(part, value);
}

static char *name_of(const struct provcap_graph_node *node, u32 version)
{
	g_autofree char *id = provcap_node_key_text(&node->key);

	return g_strdup_printf("provcap:%s.v%u", id, version);
}

static bool is_activity(const struct provcap_graph_node *node)
{
	return node->kind == PROVCAP_NODE_PROCESS;
}

static void relate(struct document *document, enum section section,
		   const char *effect, const char *cause,
		   const struct provcap_graph_edge *edge)
{
	g_autofree char *name =
		g_strdup_printf("_:r%llu", ++document->relations);
	json_t *relation =
		json_pack("{ss ss ss}", sections[section].effect, effect,
			  sections[section].cause, cause, "prov:type",
			  edge ? provcap_edge_type_name(edge) : "version");
	char time[PROVCAP_TIME_MAX];

	if (edge) {
		provcap_text_time(time, edge->time);
		json_object_set_new(relation,
				    section == USED || section == GENERATED ?
					    "prov:time" :
					    "provcap:time",
				    json_string(time));
	}
	put(document, section, name, relation);
}

static void add_version(struct document *document,
			const struct provcap_graph_node *node)
{
	struct node_state *state = &document->nodes[node->number];
	g_autofree char *id = provcap_node_key_text(&node->key);
	g_autofree char *old = name_of(node, state->version);
	g_autofree char *name = name_of(node, state->version + 1);
	json_t *json = json_pack(
		"{ss ss so si}", "prov:type",
		provcap_node_kind_name(node->kind), "provcap:id", id,
		"prov:label", provcap_json_name(node->name, strlen(node->name)),
		"provcap:version", state->version + 1);

	if (is_activity(node))
		json_object_set_new(json, "provcap:pid",
				    json_integer(node->pid));
	if (node->command)
		provcap_json_set_name(json, "provcap:command", node->command,
				      strlen(node->command));
	put(document, is_activity(node) ? ACTIVITY : ENTITY, name, json);
	if (state->version++)
		relate(document, is_activity(node) ? INFORMED : DERIVED, name,
		       old, NULL);
	state->has_sent = false;
}

/* PROV lets an entity be generated only once, so each edge into one makes a version. */
static void add_relation(struct document *document,
			 const struct provcap_graph_edge *edge)
{
	static const enum section kinds[2][2] = { { DERIVED, USED },
						  { GENERATED, INFORMED } };
	struct node_state *from = &document->nodes[edge->from->number];
	struct node_state *to = &document->nodes[edge->to->number];
	g_autofree char *cause = NULL, *effect = NULL;

	if (!from->version)
		add_version(document, edge->from);
	if (!to->version || to->has_sent || !is_activity(edge->to))
		add_version(document, edge->to);
	from->has_sent = true;
	cause = name_of(edge->from, from->version);
	effect = name_of(edge->to, to->version);
	relate(document,
	       edge->carries_data ?
		       kinds[is_activity(edge->from)][is_activity(edge->to)] :
		       INFLUENCED,
	       effect, cause, edge);
}

/* Write an open edge again, if its source has a new version. */
static void repeat(struct document *document, struct written_edge *written)
{
	const struct node_state *source =
		&document->nodes[written->open.key.from];
	struct provcap_graph_edge edge;

	if (written->version == source->version)
		return;
	edge = provcap_open_edge_expand(document->graph, &written->open);
	add_relation(document, &edge);
	written->version = source->version;
}

static bool push(void *stack, void *element)
{
	g_queue_push_head(stack, element);
	return true;
}

/* @node is about to send. First write all that open edges bring it, the furthest first. */
static void repeat_upstream(struct document *document,
			    const struct provcap_graph_node *node)
{
	GQueue stack = G_QUEUE_INIT;

	provcap_open_edges_walk_upstream(document->open, node->number, push,
					 &stack);
	while (stack.length)
		repeat(document, g_queue_pop_head(&stack));
}

static bool add_edge(void *context, const struct provcap_graph_edge *edge,
		     bool ending)
{
	struct provcap_open_key key = { edge->from->number, edge->to->number,
					edge->lasting };
	struct document *document = context;
	struct written_edge *written =
		ending ? provcap_open_edges_find(document->open, key) : NULL;

	repeat_upstream(document, edge->from);
	if (written) {
		repeat(document, written);
		provcap_open_edges_remove(document->open, written);
	} else if (!ending) {
		add_relation(document, edge);
	}
	if (!ending && edge->end > edge->begin) {
		written = provcap_open_edges_add(document->open, key,
						 edge->begin, edge->time);
		written->version = document->nodes[key.from].version;
	}
	provcap_graph_trim(document->graph);
	return true;
}

static bool join_parts(FILE *out, FILE **parts)
{
	char bytes[1 << 16];
	size_t size;

	for (int i = 0; i < SECTIONS; i++) {
		if (fflush(parts[i]) != 0 || ferror(parts[i]))
			return false;
	}
	fputs("{\"prefix\":{\"provcap\":\"urn:provcap:\"}", out);
	for (int i = 0; i < SECTIONS; i++) {
		fprintf(out, ",\n\"%s\":{\n", sections[i].name);
		rewind(parts[i]);
		while ((size = fread(bytes, 1, sizeof(bytes), parts[i])))
			fwrite(bytes, 1, size, out);
		fputc('}', out);
	}
	fputs("}\n", out);
	return true;
}

bool provcap_graph_print_prov(FILE *out, struct provcap_graph *graph,
			      GError **error)
{
	g_autofree struct node_state *nodes =
		g_new0(struct node_state, graph->node_count + 1);
	struct document document = {
		.graph = graph,
		.nodes = nodes,
		.open = provcap_open_edges_new(sizeof(struct written_edge)),
	};
	struct provcap_edge_query history = { .scan = PROVCAP_EDGES_HISTORY,
					      .visit = add_edge,
					      .context = &document };
	int opened = 0;

	while (opened < SECTIONS &&
	       (document.parts[opened] =
			fdopen(provcap_file_temporary(error), "w+")))
		opened++;
	if (opened == SECTIONS)
		provcap_scan_edges(graph, history);
	if (!*error && (opened < SECTIONS || !join_parts(out, document.parts)))
		(void)provcap_fail(error, "cannot write a temporary file: %m");
	while (opened--)
		fclose(document.parts[opened]);
	provcap_open_edges_free(document.open);
	return !*error;
}
