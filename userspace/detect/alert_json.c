// SPDX-License-Identifier: GPL-2.0
/* Writes an alert as provcap's own JSON, or as a Detection Finding of OCSF. */
#include <stdlib.h>

#include "alert.h"
#include "common/text.h"
#include "records/escape.h"

#define FINDINGS 2
#define DETECTION_FINDING 2004
#define CREATE 1
#define UPDATE 2
#define STATUS_NEW 1
#define ANALYTIC_RULE 1

static json_t *strings(const GPtrArray *texts)
{
	json_t *array = json_array();

	for (guint i = 0; i < texts->len; i++)
		json_array_append_new(array, json_string(texts->pdata[i]));
	return array;
}

static json_t *time_json(u64 time)
{
	char text[PROVCAP_TIME_MAX];

	provcap_text_time(text, time);
	return json_string(text);
}

json_t *provcap_rule_json(const struct provcap_sigma_rule *rule)
{
	return json_pack("{ss? ss* ss ss ss? so}", "id", rule->id, "name",
			 rule->name, "title", rule->title, "level",
			 provcap_level_name(rule->level), "author",
			 rule->author, "tags", strings(rule->tags));
}

static json_t *summary_json(const struct provcap_alert *alert)
{
	return json_pack("{ss* ss so ss}", "who", alert->who, "what",
			 alert->what, "story", strings(alert->chains), "more",
			 alert->command);
}

static json_t *own_json(const struct provcap_alert *alert, json_t *story)
{
	/* clang-format off */
	return json_pack("{ss ss so so sI so so so sO* sO so}",
		"id", alert->id,
		"incident", alert->incident,
		"time", time_json(alert->time),
		"last_time", time_json(alert->last_time),
		"count", (json_int_t)alert->count,
		"host", provcap_json_name(alert->host, strlen(alert->host)),
		"rule", provcap_rule_json(alert->rule),
		"summary", summary_json(alert),
		"party", alert->party,
		"record", alert->record,
		"story", story);
	/* clang-format on */
}

/* The evidence is what the record's own event in OCSF says of its objects. */
static json_t *evidence_of(const struct provcap_alert *alert, json_t *story)
{
	static const char *const keys[] = { "actor",
					    "process",
					    "file",
					    "src_endpoint",
					    "dst_endpoint",
					    "query",
					    "connection_info",
					    NULL };
	json_t *evidence = json_pack("{s{sO so}}", "data", "record",
				     alert->record, "story", story);

	for (const char *const *key = keys; *key; key++)
		json_object_set(evidence, *key,
				json_object_get(alert->ocsf_event, *key));
	return evidence;
}

static json_t *finding_info(const struct provcap_alert *alert)
{
	const struct provcap_sigma_rule *rule = alert->rule;

	/* clang-format off */
	return json_pack("{ss ss ss* sI sI so s{si ss ss*}}",
		"uid", alert->id,
		"title", rule->title,
		"desc", rule->description,
		"first_seen_time", (json_int_t)(alert->time / NSEC_PER_MSEC),
		"last_seen_time", (json_int_t)(alert->last_time / NSEC_PER_MSEC),
		"types", strings(rule->tags),
		"analytic", "type_id", ANALYTIC_RULE, "name", rule->title, "uid", rule->id);
	/* clang-format on */
}

static json_t *finding_json(const struct provcap_alert *alert, json_t *story)
{
	const json_t *metadata = json_object_get(alert->ocsf_event, "metadata");
	int activity = alert->reported ? UPDATE : CREATE;

	/* clang-format off */
	return json_pack("{si si ss si si sI si si sb sI ss s{sO sO sO ss} sO so s[o] s{so so sO*}}",
		"category_uid", FINDINGS,
		"class_uid", DETECTION_FINDING,
		"class_name", "Detection Finding",
		"activity_id", activity,
		"type_uid", 100 * DETECTION_FINDING + activity,
		"time", (json_int_t)(alert->last_time / NSEC_PER_MSEC),
		"severity_id", alert->rule->level + 1,
		"status_id", STATUS_NEW,
		"is_alert", true,
		"count", (json_int_t)alert->count,
		"message", alert->what,
		"metadata",
			"version", json_object_get(metadata, "version"),
			"product", json_object_get(metadata, "product"),
			"profiles", json_object_get(metadata, "profiles"),
			"correlation_uid", alert->incident,
		"device", json_object_get(alert->ocsf_event, "device"),
		"finding_info", finding_info(alert),
		"evidences", evidence_of(alert, story),
		"unmapped",
			"rule", provcap_rule_json(alert->rule),
			"summary", summary_json(alert),
			"party", alert->party);
	/* clang-format on */
}

char *provcap_alert_line(const struct provcap_alert *alert)
{
	json_t *story = json_loads(alert->story, JSON_ALLOW_NUL, NULL);
	json_auto_t *json =
		(alert->ocsf_event ? finding_json : own_json)(alert, story);

	return json_dumps(json, JSON_COMPACT | JSON_ENSURE_ASCII);
}
