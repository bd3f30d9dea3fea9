// SPDX-License-Identifier: GPL-2.0
/* Speaks plain lines, Splunk's HEC, the _bulk of Elasticsearch and OpenSearch, and OTLP/HTTP. */
#include "protocol.h"
#include "records/escape.h"

#define CONFLICT 409
#define SEVERITY_INFO 9
#define SEVERITY_WARN 13

static bool usually_transient(long status)
{
	return status == 408 || status == 425 || status == 429 ||
	       (status >= 500 && status != 501 && status != 505);
}

static void print_line(FILE *out, const struct provcap_ship_item *item)
{
	fprintf(out, "%s\n", item->line);
}

static void print_without_newline(FILE *out, json_t *value)
{
	json_dumpf(value, out,
		   JSON_COMPACT | JSON_ENSURE_ASCII | JSON_ENCODE_ANY);
	json_decref(value);
}

/* A double cannot hold a time to the nanosecond, so the number is written by hand. */
static void print_hec(FILE *out, const struct provcap_ship_item *item)
{
	fprintf(out,
		"{\"time\":%llu.%06llu,\"host\":", item->time / NSEC_PER_SEC,
		item->time % NSEC_PER_SEC / 1000);
	print_without_newline(out, provcap_json_name(item->host,
						     strlen(item->host)));
	fprintf(out,
		",\"source\":\"provcap\",\"sourcetype\":\"provcap:%s\",\"event\":%s}\n",
		item->rule ? "alert" : "record", item->line);
}

static enum provcap_verdict judge_hec(const char *body, char **message)
{
	json_auto_t *answer = json_loads(body, 0, NULL);
	const json_t *code = json_object_get(answer, "code");

	if (json_is_integer(code) && !json_integer_value(code))
		return PROVCAP_ACCEPTED;
	*message = g_strdup_printf(
		"the collector did not answer as Splunk's HEC does for a success: %.200s",
		body);
	return PROVCAP_REFUSED;
}

/* A data stream takes only "create". With an id, an event that is sent twice is stored once. */
static void print_bulk(FILE *out, const struct provcap_ship_item *item)
{
	provcap_json_print(out,
			   json_pack("{s{ss}}", "create", "_id", item->id));
	provcap_json_print(out, provcap_item_ecs(item));
}

/* The status 200 says only that the request was read. Each item has a status of its own. */
static enum provcap_verdict judge_bulk(const char *body, char **message)
{
	json_auto_t *answer = json_loads(body, JSON_ALLOW_NUL, NULL);
	const json_t *items = json_object_get(answer, "items");
	enum provcap_verdict verdict = PROVCAP_ACCEPTED;

	if (!json_array_size(items)) {
		*message = g_strdup(
			"the collector's answer is not that of _bulk: the URL must end with /INDEX/_bulk");
		return PROVCAP_REFUSED;
	}
	for (size_t i = 0;
	     i < json_array_size(items) && verdict != PROVCAP_REFUSED; i++) {
		const json_t *item =
			json_object_get(json_array_get(items, i), "create");
		const json_t *cause = json_object_get(item, "error");
		long status = (long)json_integer_value(
			json_object_get(item, "status"));

		if (status / 100 == 2 || status == CONFLICT)
			continue;
		verdict = usually_transient(status) ? PROVCAP_TRY_AGAIN :
						      PROVCAP_REFUSED;
		g_free(*message);
		*message = g_strdup_printf(
			"the collector answered %ld for the event %s: %.300s",
			status,
			json_string_value(json_object_get(item, "_id")) ?: "",
			json_string_value(json_object_get(cause, "reason")) ?:
									      "");
	}
	return verdict;
}

/* A @value that is NULL is left out. OTLP's JSON has integers as strings. */
static void add_attribute(json_t *attributes, const char *key, json_t *value)
{
	if (json_is_integer(value))
		json_array_append_new(
			attributes,
			json_pack("{ss s{so}}", "key", key, "value", "intValue",
				  json_sprintf("%lld",
					       json_integer_value(value))));
	else if (value)
		json_array_append_new(attributes,
				      json_pack("{ss s{sO}}", "key", key,
						"value", "stringValue", value));
}

static json_t *otlp_attributes(const struct provcap_ship_item *item)
{
	const json_t *process = json_object_get(item->record, "process");
	json_auto_t *id = json_string(item->id);
	json_t *attributes = json_array();

	add_attribute(attributes, "log.record.uid", id);
	add_attribute(attributes, "process.pid",
		      json_object_get(process, "pid"));
	add_attribute(attributes, "process.executable.path",
		      json_object_get(process, "exe"));
	add_attribute(attributes, "file.path",
		      json_object_get(json_object_get(item->record, "file"),
				      "path"));
	add_attribute(
		attributes, "container.id",
		json_object_get(json_object_get(item->record, "container"),
				"id"));
	add_attribute(attributes, "security_rule.name",
		      json_object_get(item->rule, "title"));
	return attributes;
}

/* A journal can have several names for its host, so each item has a resource of its own. */
static void print_otlp(FILE *out, const struct provcap_ship_item *item)
{
	const char *type =
		json_string_value(json_object_get(item->record, "type"));
	json_auto_t *host = provcap_json_name(item->host, strlen(item->host));
	json_auto_t *service = json_string("provcap");
	bool warns = item->rule || !g_strcmp0(type, "sensor.lost");
	json_t *resource = json_array();

	add_attribute(resource, "service.name", service);
	add_attribute(resource, "host.name", host);
	/* clang-format off */
	print_without_newline(out, json_pack(
		"{s{so} s[{s{ss} s[{so si ss so s{ss} so}]}]}",
		"resource", "attributes", resource,
		"scopeLogs", "scope", "name", "provcap",
		"logRecords", "timeUnixNano", json_sprintf("%llu", item->time),
		"severityNumber", warns ? SEVERITY_WARN : SEVERITY_INFO,
		"severityText", warns ? "WARN" : "INFO",
		"eventName", json_sprintf("provcap.%s", item->rule ? "alert" : type),
		"body", "stringValue", item->line,
		"attributes", otlp_attributes(item)));
	/* clang-format on */
}

static bool is_transient_in_otlp(long status)
{
	return status == 429 || (status >= 502 && status <= 504);
}

/* The specification forbids sending a post again of which a part was taken. */
static enum provcap_verdict judge_otlp(const char *body, char **message)
{
	json_auto_t *answer = json_loads(body, 0, NULL);
	const json_t *partial = json_object_get(answer, "partialSuccess");
	const json_t *rejected = json_object_get(partial, "rejectedLogRecords");
	long long count =
		json_is_string(rejected) ?
			g_ascii_strtoll(json_string_value(rejected), NULL, 10) :
			json_integer_value(rejected);

	if (count)
		*message = g_strdup_printf(
			"the collector has rejected %lld events, which only the journal has now: %.300s",
			count,
			json_string_value(json_object_get(partial, "errorMessage")) ?:
				"");
	return PROVCAP_ACCEPTED;
}

static const struct provcap_protocol protocols[] = {
	{ "lines", "application/x-ndjson", "Bearer", false, "", "", "",
	  print_line, usually_transient, NULL },
	{ "splunk", "application/json", "Splunk", false, "", "", "", print_hec,
	  usually_transient, judge_hec },
	{ "bulk", "application/x-ndjson", "Bearer", true, "", "", "",
	  print_bulk, usually_transient, judge_bulk },
	{ "otlp", "application/json", "Bearer", true, "{\"resourceLogs\":[",
	  ",", "]}", print_otlp, is_transient_in_otlp, judge_otlp },
};

const struct provcap_protocol *provcap_protocol_named(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(protocols); i++) {
		if (!name || !strcmp(name, protocols[i].name))
			return &protocols[i];
	}
	return NULL;
}
