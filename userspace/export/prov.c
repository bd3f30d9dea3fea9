// SPDX-License-Identifier: GPL-2.0
/*
 * W3C PROV-JSON. A node that receives after it has given becomes a new version, so
 * there is no cycle, and each path is in an order that time allows.
 */
#include "common/text.h"
#include "records/escape.h"
#include "render/render.h"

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

struct node {
	u32 version : 30; /* zero until it is first written */
	u32 has_given : 1;
	u32 is_visited : 1;
};

/* A lasting arc. It is repeated whenever its sink gives, if its source is new. */
struct tie {
	struct provcap_arc arc; /* whose vertices may have left memory */
	guint from;
	guint to;
	u32 version; /* of the source, when it was last written */
	GList *link;
};

struct document {
	struct provcap_graph *graph;
	FILE *parts[SECTIONS]; /* each section is one object, so they wait in files */
	struct node *nodes;
	GHashTable *ties_into; /* a GQueue for each vertex that has any */
	GSequence *endings;
	u64 relations;
};

static void put(struct document *document, enum section section,
		const char *name, json_t *value)
{
	FILE *part = document->parts[section];

	fprintf(part, "%s\"%s\":", ftello(part) ? "," : "", name);
	provcap_json_print(part, value);
}

static char *name_of(const struct provcap_vertex *vertex, u32 version)
{
	return g_strdup_printf("provcap:%s.v%u", vertex->id, version);
}

static bool is_activity(const struct provcap_vertex *vertex)
{
	return vertex->kind == PROVCAP_NODE_PROCESS;
}

static void relate(struct document *document, enum section section,
		   const char *effect, const char *cause,
		   const struct provcap_arc *arc)
{
	g_autofree char *name =
		g_strdup_printf("_:r%llu", ++document->relations);
	json_t *relation =
		json_pack("{ss ss ss}", sections[section].effect, effect,
			  sections[section].cause, cause, "prov:type",
			  arc ? provcap_arc_type_name(arc) : "version");
	char time[PROVCAP_TIME_MAX];

	if (arc) {
		provcap_text_time(time, arc->time);
		json_object_set_new(relation,
				    section == USED || section == GENERATED ?
					    "prov:time" :
					    "provcap:time",
				    json_string(time));
	}
	put(document, section, name, relation);
}

static void add_version(struct document *document,
			const struct provcap_vertex *vertex)
{
	struct node *node = &document->nodes[vertex->index];
	g_autofree char *old = name_of(vertex, node->version);
	g_autofree char *name = name_of(vertex, node->version + 1);
	json_t *json =
		json_pack("{ss ss so si}", "prov:type",
			  provcap_node_kind_name(vertex->kind), "provcap:id",
			  vertex->id, "prov:label",
			  provcap_json_name(vertex->name, strlen(vertex->name)),
			  "provcap:version", node->version + 1);

	if (is_activity(vertex))
		json_object_set_new(json, "provcap:pid",
				    json_integer(vertex->pid));
	if (vertex->command)
		provcap_json_set_name(json, "provcap:command", vertex->command,
				      strlen(vertex->command));
	put(document, is_activity(vertex) ? ACTIVITY : ENTITY, name, json);
	if (node->version++)
		relate(document, is_activity(vertex) ? INFORMED : DERIVED, name,
		       old, NULL);
	node->has_given = false;
}

/* An entity is generated only once, so each arc into one makes a version. */
static void add_relation(struct document *document,
			 const struct provcap_arc *arc)
{
	static const enum section kinds[2][2] = { { DERIVED, USED },
						  { GENERATED, INFORMED } };
	struct node *from = &document->nodes[arc->from->index];
	struct node *to = &document->nodes[arc->to->index];
	g_autofree char *cause = NULL, *effect = NULL;

	if (!from->version)
		add_version(document, arc->from);
	if (!to->version || to->has_given || !is_activity(arc->to))
		add_version(document, arc->to);
	from->has_given = true;
	cause = name_of(arc->from, from->version);
	effect = name_of(arc->to, to->version);
	relate(document,
	       arc->carries_data ?
		       kinds[is_activity(arc->from)][is_activity(arc->to)] :
		       INFLUENCED,
	       effect, cause, arc);
}

static void repeat(struct document *document, struct tie *tie)
{
	if (tie->version == document->nodes[tie->from].version)
		return;
	tie->arc.from = provcap_graph_vertex(document->graph, tie->from);
	tie->arc.to = provcap_graph_vertex(document->graph, tie->to);
	add_relation(document, &tie->arc);
	tie->version = document->nodes[tie->from].version;
}

/* The vertex @index is about to give: let all reach it that can, the furthest first. */
static void catch_up(struct document *document, guint index)
{
	g_autoptr(GPtrArray) way = NULL;

	if (!g_hash_table_contains(document->ties_into,
				   GUINT_TO_POINTER(index)))
		return;
	way = g_ptr_array_new();
	document->nodes[index].is_visited = true;
	for (guint i = 0; i <= way->len; i++) {
		guint sink = i ? ((struct tie *)way->pdata[i - 1])->from :
				 index;
		const GQueue *ties = g_hash_table_lookup(
			document->ties_into, GUINT_TO_POINTER(sink));

		for (const GList *at = ties ? ties->head : NULL; at;
		     at = at->next) {
			const struct tie *tie = at->data;

			if (!document->nodes[tie->from].is_visited)
				g_ptr_array_add(way, at->data);
			document->nodes[tie->from].is_visited = true;
		}
	}
	document->nodes[index].is_visited = false;
	for (guint i = way->len; i--;) {
		document->nodes[((struct tie *)way->pdata[i])->from].is_visited =
			false;
		repeat(document, way->pdata[i]);
	}
}

static int compare_endings(const void *first, const void *second, void *unused)
{
	const struct tie *a = first, *b = second;

	return COMPARE(a->arc.end, b->arc.end);
}

static void begin_tie(struct document *document, const struct provcap_arc *arc)
{
	void *sink = GUINT_TO_POINTER(arc->to->index);
	struct tie *tie = g_new(struct tie, 1);
	GQueue *ties = g_hash_table_lookup(document->ties_into, sink);

	if (!ties) {
		ties = g_queue_new();
		g_hash_table_insert(document->ties_into, sink, ties);
	}
	g_queue_push_tail(ties, tie);
	*tie = (struct tie){ *arc, arc->from->index, arc->to->index,
			     document->nodes[arc->from->index].version,
			     ties->tail };
	g_sequence_insert_sorted(document->endings, tie, compare_endings, NULL);
}

static void end_ties(struct document *document, u64 before)
{
	while (!g_sequence_is_empty(document->endings)) {
		GSequenceIter *first =
			g_sequence_get_begin_iter(document->endings);
		struct tie *tie = g_sequence_get(first);
		GQueue *ties = g_hash_table_lookup(document->ties_into,
						   GUINT_TO_POINTER(tie->to));

		if (tie->arc.end >= before)
			return;
		catch_up(document, tie->from);
		repeat(document, tie);
		g_queue_delete_link(ties, tie->link);
		if (!ties->length)
			g_hash_table_remove(document->ties_into,
					    GUINT_TO_POINTER(tie->to));
		g_sequence_remove(first);
	}
}

static void add_arcs(struct document *document)
{
	sqlite3_stmt *arcs = provcap_graph_all_arcs(document->graph);
	struct provcap_arc arc;

	while (provcap_graph_next_arc(document->graph, arcs, &arc) &&
	       MAX(arc.from->index, arc.to->index) <=
		       document->graph->vertex_count) {
		end_ties(document, arc.begin);
		catch_up(document, arc.from->index);
		add_relation(document, &arc);
		if (arc.end > arc.begin)
			begin_tie(document, &arc);
		provcap_graph_trim(document->graph);
	}
	end_ties(document, U64_MAX);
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
	g_autofree struct node *nodes =
		g_new0(struct node, graph->vertex_count + 1);
	g_autoptr(GHashTable) ties_into = g_hash_table_new_full(
		NULL, NULL, NULL, (GDestroyNotify)g_queue_free);
	g_autoptr(GSequence) endings = g_sequence_new(g_free);
	struct document document = { graph,	{ NULL }, nodes,
				     ties_into, endings,  0 };
	int opened = 0;

	while (opened < SECTIONS && (document.parts[opened] = tmpfile()))
		opened++;
	if (opened == SECTIONS)
		add_arcs(&document);
	if (opened < SECTIONS || !join_parts(out, document.parts))
		(void)provcap_fail(error, "cannot write a temporary file: %m");
	while (opened--)
		fclose(document.parts[opened]);
	return !*error;
}
