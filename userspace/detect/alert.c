// SPDX-License-Identifier: GPL-2.0
/* Makes an alert of a match: who and what in words, the chains of its story, and their JSON. */
#include <stdlib.h>

#include "alert.h"
#include "chains.h"
#include "common/text.h"
#include "export/ocsf.h"
#include "export/summary.h"
#include "health.h"
#include "records/escape.h"
#include "render/render.h"
#include "render/words.h"

#define WHAT_WIDTH 240
/* Of a larger story, the JSON has only the paths to its parties and the nearest steps. */
#define JSON_STEPS_MAX 200
#define USUAL_SIZE 8192

static char *escaped(const GString *text, long width)
{
	GString *safe = g_string_new(NULL);

	provcap_append_name(safe, text->str, width);
	return g_string_free(safe, FALSE);
}

static char *tell_who(const struct provcap_described *described)
{
	const struct provcap_record *record = described->entry.record;
	g_autofree char *user = provcap_summary_user(record);
	g_autofree char *login = provcap_summary_login(record);
	g_autofree char *parent =
		provcap_record_dup_text(record, PROVCAP_FIELD_PARENT_EXE);
	const struct provcap_field *from =
		provcap_record_find(record, PROVCAP_FIELD_LOGIN_FROM);
	g_autoptr(GString) text = g_string_new(described->exe);
	char address[INET6_ADDRSTRLEN];

	if (!text->len)
		g_string_printf(text, "%.16s", record->process.comm);
	g_string_append_printf(text, " (pid %u)", record->process.pid);
	if (parent)
		g_string_append_printf(text, " under %s,", basename(parent));
	g_string_append_printf(text, " as %s%s",
			       g_ascii_isdigit(*user) && *user != '0' ? "uid " :
									"",
			       *user == '0' ? "root" : user);
	if (login)
		g_string_append_printf(text, ", in session %u of %s",
				       record->session, login);
	if (from)
		g_string_append_printf(
			text, " from %s",
			provcap_address_host(address,
					     provcap_field_value(from)));
	return escaped(text, 2 * WHAT_WIDTH);
}

static char *tell_what(const struct provcap_rule_match *match,
		       const struct provcap_described *described)
{
	const struct provcap_record *record = described->entry.record;
	const struct provcap_event *event = match->event;
	g_autofree char *details =
		event->source == PROVCAP_FROM_SENSOR ?
			provcap_health_explain(event->detail, record) :
			provcap_summary_details(described);
	g_autoptr(GString) text = g_string_new(NULL);

	if (record->type == PROVCAP_EVENT_PROCESS_EXEC)
		g_string_assign(text, "ran ");
	else if (event->source == PROVCAP_FROM_CODE_EXECUTION)
		g_string_printf(text, "ran code from the %s ", event->detail);
	else if (event->source != PROVCAP_FROM_SENSOR)
		g_string_printf(text, "%s ",
				provcap_event_info(record->type)->name);
	g_string_append(text, details);
	if (match->question == PROVCAP_WHITHER)
		g_string_append_printf(text, ", whose data reached %s",
				       match->party->details[PROVCAP_PARTY_IP]);
	return escaped(text, WHAT_WIDTH);
}

/* The target is the file that was read, if the rule asked about that. */
static char *command_for(const char *folder,
			 const struct provcap_rule_match *match,
			 const struct provcap_telling *telling)
{
	g_autofree char *quoted = g_shell_quote(folder);
	g_autoptr(GString) text = g_string_new(NULL);
	const struct provcap_graph_node *target;
	const struct provcap_trace *trace;
	g_autofree char *id = NULL;
	char time[PROVCAP_TIME_MAX];

	if (g_regex_match_simple("^[\\w./][\\w./-]*\\z", folder, G_REGEX_RAW,
				 0))
		g_strlcpy(quoted, folder, strlen(quoted));
	if (!telling) {
		provcap_text_time(time, match->time - NSEC_PER_SEC);
		g_string_printf(text, "provcap export %s --since %.19sZ",
				quoted, time);
		if (match->event->source == PROVCAP_FROM_SENSOR)
			g_string_append(text, " --type sensor");
		return escaped(text, -1);
	}
	trace = telling->story->trace;
	target = ((struct provcap_step *)trace->steps->pdata[0])->node;
	id = provcap_graph_node_id(target);
	g_string_printf(text, "provcap trace %s --%s id:%s", quoted,
			trace->query.backward ? "backward" : "forward", id);
	provcap_text_time(time, match->time + NSEC_PER_SEC);
	if (trace->query.backward && target->kind != PROVCAP_NODE_PROCESS &&
	    target->received > telling->moment)
		g_string_append_printf(text, " --until %.19sZ", time);
	return escaped(text, -1);
}

static void tie(struct provcap_alert *alert, const struct provcap_node_key *key)
{
	u64 hash = provcap_bytes_hash(provcap_bytes_of(*key));

	g_array_append_val(alert->ties, hash);
}

/* Alerts belong together if their stories share a connection, or pass the same process or file. */
static void add_ties(struct provcap_alert *alert,
		     const struct provcap_telling *telling)
{
	const struct provcap_step *target =
		telling->story->trace->steps->pdata[0];

	for (guint i = 0; i < telling->parties->count; i++)
		tie(alert, &telling->parties->at[i].step->node->key);
	if (target->node->received && telling->story->trace->query.backward &&
	    !(target->node->traits & PROVCAP_RECEIVES))
		tie(alert, &target->node->key);
}

/* Add to @whole, whose steps and edges are borrowed, those of @telling that JSON is to have. */
static void gather(struct provcap_trace *whole, GHashTable *edges,
		   const struct provcap_telling *telling)
{
	const struct provcap_story *story = telling->story;
	const GPtrArray *steps = story->trace->steps;
	g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
	g_autoptr(GList) all = g_hash_table_get_keys(story->edges);

	for (guint i = 0; i < telling->parties->count; i++) {
		for (const struct provcap_step *step =
			     telling->parties->at[i].step;
		     step; step = step->parent)
			g_hash_table_add(wanted, (void *)step);
	}
	for (guint i = 0; i < steps->len; i++) {
		struct provcap_step *step = steps->pdata[i];

		if ((i < JSON_STEPS_MAX ||
		     g_hash_table_contains(wanted, step)) &&
		    g_hash_table_add(whole->step_of, step->node))
			g_ptr_array_add(whole->steps, step);
	}
	for (const GList *link = all; link; link = link->next) {
		struct provcap_graph_edge *edge = link->data;

		if (g_hash_table_contains(whole->step_of, edge->from) &&
		    g_hash_table_contains(whole->step_of, edge->to) &&
		    g_hash_table_add(edges, edge))
			g_ptr_array_add(whole->edges, edge);
	}
	whole->cut_short |= steps->len > JSON_STEPS_MAX || story->is_full;
	if (story->trace->caveats->len > whole->caveats->len)
		whole->caveats = story->trace->caveats;
}

static int compare_edges(const void *first, const void *second)
{
	const struct provcap_graph_edge *a = *(void *const *)first;
	const struct provcap_graph_edge *b = *(void *const *)second;

	return COMPARE(a->begin, b->begin)			 ?:
		       COMPARE(a->from->number, b->from->number) ?:
		       COMPARE(a->to->number, b->to->number);
}

/* @tellings ends with NULL. */
static char *story_json(const struct provcap_telling *const *tellings)
{
	g_autoptr(GPtrArray) steps = g_ptr_array_new(),
			     edges = g_ptr_array_new();
	g_autoptr(GHashTable) nodes = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) edge_set = provcap_edge_set_new(NULL);
	struct provcap_trace whole;
	char *text;
	size_t size;
	FILE *out;

	if (!*tellings)
		return strdup("{\"complete\":false,\"nodes\":[],\"edges\":[]}");
	whole = *(*tellings)->story->trace;
	whole.steps = steps;
	whole.edges = edges;
	whole.step_of = nodes;
	for (; *tellings; tellings++)
		gather(&whole, edge_set, *tellings);
	g_ptr_array_sort(edges, compare_edges);
	out = open_memstream(&text, &size);
	if (!out)
		g_error("out of memory");
	provcap_trace_print_json(out, &whole, NULL);
	fclose(out);
	return g_strchomp(text);
}

static json_t *party_json(const struct provcap_party *party)
{
	static const char *const keys[] = { "kind",	"ip",  "port",
					    "hostname", "exe", "container" };
	json_t *json = json_object();

	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
		provcap_json_set_text(json, keys[i], party->details[i]);
	return json;
}

static void add_json(struct provcap_alert *alert,
		     const struct provcap_rule_match *match,
		     const struct provcap_described *described,
		     struct provcap_json_writer *writer,
		     enum provcap_format format)
{
	alert->record = provcap_record_json_tree(writer, described);
	if (match->party)
		alert->party = party_json(match->party);
	if (format == PROVCAP_FORMAT_OCSF)
		alert->ocsf_event = provcap_record_ocsf(
			described->entry.record, json_deep_copy(alert->record),
			&(struct provcap_ocsf_background){ 0 });
}

/* A party that was remembered has no step, so the same is looked for in the story. */
static const struct provcap_party *
find_party(const struct provcap_telling *telling,
	   const struct provcap_party *party)
{
	for (guint i = 0; party && i < telling->parties->count; i++) {
		if (provcap_party_is_same(party, &telling->parties->at[i]))
			return &telling->parties->at[i];
	}
	return NULL;
}

/* The story of data that has left goes on backward from its send, to whoever was behind that. */
static void add_story(struct provcap_alert *alert,
		      const struct provcap_rule_match *match,
		      struct provcap_stories *stories, bool with_json)
{
	const struct provcap_telling *tellings[3] = { NULL };
	const struct provcap_party *party = NULL;

	if (match->event->source != PROVCAP_FROM_SENSOR)
		tellings[0] = provcap_stories_tell(stories, match->event,
						   match->question);
	if (tellings[0])
		party = find_party(tellings[0], match->party);
	if (party && match->question == PROVCAP_WHITHER)
		tellings[1] = provcap_stories_tell_of_send(stories, party);
	for (int i = 0; tellings[i]; i++) {
		provcap_stories_find_caveats(stories, tellings[i]);
		alert->is_incomplete |=
			!!tellings[i]->story->trace->caveats->len;
		provcap_chains_add(alert->chains, tellings[i], party,
				   match->time);
		add_ties(alert, tellings[i]);
	}
	alert->command = command_for(stories->folder, match, tellings[0]);
	if (with_json)
		alert->story = story_json(tellings);
}

struct provcap_alert *provcap_alert_new(const struct provcap_rule_match *match,
					struct provcap_stories *stories,
					struct provcap_json_writer *writer,
					enum provcap_format format)
{
	struct provcap_described described = *match->event->described;
	struct provcap_alert *alert = g_new0(struct provcap_alert, 1);
	const struct provcap_sigma_rule *rule = match->rule;
	bool is_sensors = match->event->source == PROVCAP_FROM_SENSOR;
	g_autofree char *name =
		g_strconcat(rule->id ?: rule->title,
			    is_sensors ? match->event->detail : "", NULL);

	if (stories->redactor)
		described.entry.record = provcap_redact_record(
			(void *)stories->redactor, described.entry.record);
	*alert = (struct provcap_alert){
		.rule = rule,
		.id = g_strdup_printf("%016llx-%llu-%08x",
				      provcap_entry_stream(&described.entry),
				      described.entry.record->seq,
				      g_str_hash(name)),
		.host = g_strdup(described.entry.origin->host),
		.time = match->time,
		.last_time = match->time,
		.count = 1,
		.ties = g_array_new(FALSE, FALSE, sizeof(u64)),
		.who = is_sensors ? NULL : tell_who(&described),
		.what = tell_what(match, &described),
		.chains = g_ptr_array_new_with_free_func(g_free),
	};
	if (format != PROVCAP_FORMAT_TEXT)
		add_json(alert, match, &described, writer, format);
	add_story(alert, match, stories,
		  format != PROVCAP_FORMAT_TEXT &&
			  format != PROVCAP_FORMAT_JOURNAL);
	alert->size = USUAL_SIZE + described.entry.record->size +
		      strlen(alert->story ?: "");
	return alert;
}

void provcap_alert_free(void *data)
{
	struct provcap_alert *alert = data;

	g_free(alert->id);
	g_free(alert->incident);
	g_free(alert->host);
	g_array_unref(alert->ties);
	g_free(alert->who);
	g_free(alert->what);
	g_ptr_array_unref(alert->chains);
	g_free(alert->command);
	json_decref(alert->record);
	json_decref(alert->party);
	json_decref(alert->ocsf_event);
	free(alert->story);
	g_free(alert);
}
