// SPDX-License-Identifier: GPL-2.0
/* Turns scripts into records, gives them to two builders, and prints their graphs. */
#include <stdlib.h>
#include <sys/mman.h>

#include "graph/builder.h"
#include "graph/edges.h"
#include "index/stack.h"
#include "memory_store.h"
#include "script.h"

#define STORES 2

static struct provcap_stack stack;
static struct provcap_stretch_summary last_stretch;
static struct provcap_graph *graphs[STORES];
static struct provcap_builder *builders[STORES];
static struct provcap_origin origin;

/* A verb's first operand is the record's object. @detail is a field that it always has. */
static const struct verb {
	const char *name;
	u16 type;
	u16 object;
	u32 flags;
	u16 detail;
	const char *value;
} verbs[] = {
#define ON_FILE(type) PROVCAP_EVENT_FILE_##type, PROVCAP_FIELD_FILE
#define ON_TCP(type, flags)                                       \
	PROVCAP_EVENT_SOCKET_##type, PROVCAP_FIELD_SOCKET, flags, \
		PROVCAP_FIELD_PROTOCOL, "tcp"
#define PLAIN 0, 0, NULL
	{ "open", ON_FILE(OPEN), PLAIN },
	{ "create", ON_FILE(CREATE), PLAIN },
	{ "read", ON_FILE(READ), PLAIN },
	{ "write", ON_FILE(WRITE), PLAIN },
	{ "unlink", ON_FILE(UNLINK), PLAIN },
	{ "link", ON_FILE(LINK), PLAIN },
	{ "rename", ON_FILE(RENAME), PLAIN },
	{ "map", ON_FILE(MAP), 0, PROVCAP_FIELD_SHARING, "private" },
	{ "share", ON_FILE(MAP), PROVCAP_RECORD_TWO_WAY, 0, NULL },
	{ "unshare", ON_FILE(UNMAP), PLAIN },
	{ "connect", ON_TCP(CONNECT, PROVCAP_RECORD_NEW_CHANNEL) },
	{ "accept", ON_TCP(ACCEPT, 0) },
	{ "send", ON_TCP(SEND, 0) },
	{ "receive", ON_TCP(RECEIVE, 0) },
	{ "fork", PROVCAP_EVENT_PROCESS_FORK, PROVCAP_FIELD_CHILD, PLAIN },
	{ "vfork", PROVCAP_EVENT_PROCESS_FORK, PROVCAP_FIELD_CHILD, 0,
	  PROVCAP_FIELD_SHARING, "memory" },
	/* "B exec x A": A has become B by running x. */
	{ "exec", PROVCAP_EVENT_PROCESS_EXEC, PROVCAP_FIELD_FILE, PLAIN },
	{ "exit", PROVCAP_EVENT_PROCESS_EXIT, 0, PLAIN },
	{ "trace", PROVCAP_EVENT_PROCESS_TRACE, PROVCAP_FIELD_TARGET,
	  PROVCAP_RECORD_TWO_WAY, 0, NULL },
	{ "untrace", PROVCAP_EVENT_PROCESS_UNTRACE, PROVCAP_FIELD_TARGET,
	  PLAIN },
	{ "lose", PROVCAP_EVENT_SENSOR_LOST, 0, PLAIN },
	{ "hide", PROVCAP_EVENT_SENSOR_POLICY, 0, 0, PROVCAP_FIELD_POLICY_HIDES,
	  "\1\1\1\1\1\1\1\1" },
	{ "unhide", PROVCAP_EVENT_SENSOR_POLICY, 0, PLAIN },
	/* The first record of a new boot. */
	{ "boot", PROVCAP_EVENT_FILE_OPEN, 0, PLAIN },
};

/* "d" and "e" are directories. Files keep their identity across boots. */
static struct provcap_node identity_of(char letter)
{
	struct provcap_node node = { .kind = PROVCAP_NODE_SOCKET,
				     .number = letter };

	if (g_ascii_isupper(letter))
		node.kind = PROVCAP_NODE_PROCESS;
	if (g_ascii_islower(letter)) {
		node.kind = strchr("de", letter) ? PROVCAP_NODE_DIRECTORY :
						   PROVCAP_NODE_FILE;
		node.flags = PROVCAP_NODE_PERSISTENT;
	}
	return node;
}

static void add_node(struct provcap_record *record, u16 id, char letter)
{
	struct provcap_node node = identity_of(letter);

	provcap_record_append(record, id, 0, &node, sizeof(node));
}

/* After the object may come a path and an old path, a process, or a socket's inode. */
static void add_operands(struct provcap_record *record, char **operands)
{
	for (int i = 0; operands[i]; i++) {
		s64 inode = strtol(operands[i], NULL, 10);

		if (*operands[i] == '/')
			add_text(record,
				 i ? PROVCAP_FIELD_OLD_PATH :
				     PROVCAP_FIELD_PATH,
				 operands[i]);
		else if (inode)
			provcap_record_append(record,
					      PROVCAP_FIELD_SOCKET_INODE, 0,
					      &inode, sizeof(inode));
		else
			add_node(record, PROVCAP_FIELD_PREVIOUS, *operands[i]);
	}
}

static void add_record(char *line)
{
	g_auto(GStrv) words = g_strsplit(g_strstrip(line), " ", -1);
	const struct verb *verb = verbs;
	struct provcap_record *record;

	while (strcmp(verb->name, words[1]) != 0)
		ck_assert(++verb < verbs + G_N_ELEMENTS(verbs));
	record = start_record(verb->type, *words[0]);
	record->flags = verb->flags;
	record->time = graphs[0]->moment + 1;
	if (verb->object) {
		add_node(record, verb->object, *words[2]);
		add_operands(record, words + 3);
	}
	if (verb->detail)
		add_text(record, verb->detail, verb->value);
	origin.boot_id[0] += !strcmp(verb->name, "boot");
	origin.load_id = origin.boot_id[0];
	for (int i = 0; i < STORES; i++)
		provcap_builder_add(builders[i],
				    &(struct provcap_entry){ record, &origin },
				    true);
}

void continue_script(const char *script)
{
	g_auto(GStrv) lines = g_strsplit(script, ",", -1);

	for (char **line = lines; *line; line++)
		add_record(*line);
}

void start_script(const char *script)
{
	if (graphs[0]) {
		memory_store_free(graphs[0]->store);
		provcap_stack_clear(&stack);
		for (int i = 0; i < STORES; i++) {
			provcap_builder_free(builders[i]);
			provcap_graph_free(graphs[i]);
		}
	}
	origin = (struct provcap_origin){ .boot_id = { 1 } };
	provcap_stack_init(&stack);
	last_stretch = (struct provcap_stretch_summary){ 0 };
	graphs[0] = provcap_graph_new(memory_store_new());
	graphs[1] = provcap_graph_new(&stack.store);
	for (int i = 0; i < STORES; i++)
		builders[i] = provcap_builder_new(graphs[i]);
	continue_script(script);
}

void restart_builders(void)
{
	struct provcap_new_file file = { memfd_create("stretch", 0), NULL,
					 NULL };

	for (int i = 0; i < STORES; i++) {
		provcap_builder_flush(builders[i]);
		provcap_builder_free(builders[i]);
	}
	last_stretch = (struct provcap_stretch_summary){
		.id = last_stretch.id + 1,
		.first_moment = last_stretch.last_moment + 1,
		.last_moment = graphs[1]->moment,
		.first_node = last_stretch.node_count + 1,
		.node_count = graphs[1]->node_count,
		.edges = { graphs[1]->earliest_edge, graphs[1]->latest_edge },
	};
	provcap_stack_write(&stack, file, &last_stretch, 0);
	for (int i = 0; i < STORES; i++)
		builders[i] = provcap_builder_new(graphs[i]);
}

static const char *ask_both(void (*ask)(struct provcap_graph *graph,
					GString *answer, const void *question),
			    const void *question)
{
	static GString *answers[STORES];

	for (int i = 0; i < STORES; i++) {
		answers[i] =
			g_string_truncate(answers[i] ?: g_string_new(""), 0);
		provcap_builder_flush(builders[i]);
		ask(graphs[i], answers[i], question);
		ck_assert(!graphs[i]->damaged);
	}
	ck_assert(!stack.failure && !provcap_stack_is_damaged(&stack));
	ck_assert_str_eq(answers[0]->str, answers[1]->str);
	return g_strstrip(answers[0]->str);
}

/* A channel has a prime for each earlier use of its identity. */
static void append_node(GString *text, const struct provcap_graph_node *node)
{
	g_string_append_c(text, (char)node->key.identity.number);
	for (u64 i = 0; i < node->key.reuse; i++)
		g_string_append_c(text, '\'');
}

static bool append_edge(void *text, const struct provcap_graph_edge *edge,
			bool ending)
{
	append_node(text, edge->from);
	g_string_append(text, edge->carries_data ? ">" : ".");
	append_node(text, edge->to);
	g_string_append_printf(text, "@%llu%s", edge->begin,
			       edge->lasting ? "-" : "");
	if (edge->lasting && !edge->open)
		g_string_append_printf(text, "%llu", edge->end);
	g_string_append(text, ending ? "! " : " ");
	return true;
}

static void list_edges(struct provcap_graph *graph, GString *text,
		       const void *scan)
{
	provcap_scan_edges(
		graph, (struct provcap_edge_query){
			       .scan = *(const enum provcap_edge_scan *)scan,
			       .visit = append_edge,
			       .context = text });
}

const char *all_edges(void)
{
	ask_both(list_edges,
		 &(enum provcap_edge_scan){ PROVCAP_EDGES_HISTORY });
	return ask_both(list_edges,
			&(enum provcap_edge_scan){ PROVCAP_EDGES_ALL });
}

static void list_names(struct provcap_graph *graph, GString *text,
		       const void *unused)
{
	for (guint i = 1; i <= graph->node_count; i++) {
		const struct provcap_graph_node *node =
			provcap_graph_node(graph, i);

		if (node->kind != PROVCAP_NODE_PROCESS)
			g_string_append_printf(text, "%s%s ", node->name,
					       node->traits & PROVCAP_UNLINKED ?
						       "(deleted)" :
						       "");
	}
}

const char *all_names(void)
{
	return ask_both(list_names, NULL);
}

struct request {
	const char *target;
	const char *end;
	struct provcap_trace_query query;
};

static GPtrArray *nodes_called(struct provcap_graph *graph, const char *letters)
{
	GPtrArray *nodes = g_ptr_array_new();

	for (const char *at = letters; at && *at; at++) {
		struct provcap_node identity = identity_of(*at);
		struct provcap_node_key key =
			provcap_node_key(&identity, &origin);

		ck_assert_ptr_nonnull(provcap_graph_find(graph, &key));
		g_ptr_array_add(nodes, provcap_graph_find(graph, &key));
	}
	return nodes;
}

static int compare_letters(const void *first, const void *second)
{
	return *(const char *)first - *(const char *)second;
}

static void run_trace(struct provcap_graph *graph, GString *text,
		      const void *question)
{
	const struct request *request = question;
	g_autoptr(GPtrArray) targets = nodes_called(graph, request->target);
	g_autoptr(GPtrArray) ends = nodes_called(graph, request->end);
	struct provcap_trace_query query = request->query;
	const GPtrArray only = { (void **)&graph, 1 };
	struct provcap_trace *trace;

	query.graphs = &only;
	query.targets = targets;
	query.ends = ends->len ? ends : NULL;
	query.until = query.until ?: U64_MAX;
	query.most_steps = query.most_steps ?: G_MAXUINT;
	trace = provcap_trace_run(&query);
	for (guint i = 0; i < trace->steps->len; i++) {
		const struct provcap_step *step = trace->steps->pdata[i];

		g_string_append_c(text, (char)step->node->key.identity.number);
	}
	qsort(text->str, text->len, 1, compare_letters);
	g_string_append_printf(text, "%s%s%s",
			       trace->caveats && trace->caveats->len ? "?" : "",
			       trace->cut_short ? "..." : "",
			       trace->too_large ? " too large" : "");
	provcap_trace_free(trace);
}

const char *traced(const char *target, const char *end,
		   struct provcap_trace_query query)
{
	return ask_both(run_trace, &(struct request){ target, end, query });
}
