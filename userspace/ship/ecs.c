// SPDX-License-Identifier: GPL-2.0
/*
 * Gives a record's values the names of ECS 8.11. The rest is only in "event.original", as text.
 * So no recorded name can become the name of a field, or clash with the type of one.
 */
#include <stdlib.h>

#include "protocol.h"

static const struct {
	const char *own;
	const char *ecs;
	bool as_text; /* it is a number that ECS has as a keyword */
} names[] = {
	{ "time", "@timestamp", false },
	{ "type", "event.action", false },
	{ "seq", "event.sequence", false },
	{ "host", "host.hostname", false },
	{ "process.id", "process.entity_id", false },
	{ "process.pid", "process.pid", false },
	{ "process.tid", "process.thread.id", false },
	{ "process.comm", "process.name", false },
	{ "process.exe", "process.executable", false },
	{ "argv", "process.args", false },
	{ "cwd", "process.working_directory", false },
	{ "process.parent.id", "process.parent.entity_id", false },
	{ "process.parent.pid", "process.parent.pid", false },
	{ "process.parent.exe", "process.parent.executable", false },
	{ "process.uid", "user.id", true },
	{ "process.user", "user.name", false },
	{ "process.euid", "user.effective.id", true },
	{ "process.effective_user", "user.effective.name", false },
	{ "process.login.user", "related.user", false },
	{ "file.path", "file.path", false },
	{ "file.size", "file.size", false },
	{ "file.mode", "file.mode", false },
	{ "file.target", "file.target_path", false },
	{ "file.sha256", "file.hash.sha256", false },
	{ "socket.protocol", "network.transport", false },
	{ "dns.name", "dns.question.name", false },
	{ "dns.addresses", "dns.resolved_ip", false },
	{ "container.id", "container.id", false },
	{ "container.name", "container.name", false },
	{ "container.image", "container.image.name", false },
	{ "error", "error.code", false },
};

/* The first row whose start a type has gives its category and its type in ECS. */
static const struct {
	const char *start;
	const char *category;
	const char *type;
} kinds[] = {
	{ "process.exec", "process", "start" },
	{ "process.fork", "process", "start" },
	{ "process.exit", "process", "end" },
	{ "process.", "process", "info" },
	{ "credential.", "process", "change" },
	{ "file.create", "file", "creation" },
	{ "file.mk", "file", "creation" },
	{ "file.unlink", "file", "deletion" },
	{ "file.rmdir", "file", "deletion" },
	{ "file.write", "file", "change" },
	{ "file.rename", "file", "change" },
	{ "file.truncate", "file", "change" },
	{ "file.ch", "file", "change" },
	{ "file.open", "file", "access" },
	{ "file.read", "file", "access" },
	{ "file.", "file", "info" },
	{ "socket.connect", "network", "start" },
	{ "socket.accept", "network", "start" },
	{ "socket.", "network", "connection" },
	{ "dns.", "network", "protocol" },
	{ "module.load", "driver", "start" },
	{ "module.unload", "driver", "end" },
	{ "session.start", "session", "start" },
	{ "", "host", "info" },
};

static json_t *get(const json_t *object, const char *path)
{
	for (size_t size; path[size = strcspn(path, ".")]; path += size + 1)
		object = json_object_getn(object, path, size);
	return json_object_get(object, path);
}

/* This takes ownership of @value. If that is NULL, nothing is set. */
static void set(json_t *object, const char *path, json_t *value)
{
	for (size_t size; value && path[size = strcspn(path, ".")];
	     path += size + 1) {
		if (!json_object_getn(object, path, size))
			json_object_setn_new(object, path, size, json_object());
		object = json_object_getn(object, path, size);
	}
	json_object_set_new(object, path, value);
}

/* The name of a unix socket is no address. */
static void set_end(json_t *document, const char *end, const json_t *value)
{
	const char *text = json_string_value(value),
		   *colon = text ? strrchr(text, ':') : NULL;
	g_autofree char *ip = colon ? g_strndup(text, colon - text) : NULL;
	json_t *object;

	if (!text)
		return;
	object = json_pack("{sO}", "address", value);
	if (ip &&
	    g_hostname_is_ip_address(g_strstrip(g_strdelimit(ip, "[]", ' '))))
		json_object_update_new(
			object,
			json_pack("{ss si}", "ip", ip, "port",
				  (int)(u16)strtol(colon + 1, NULL, 10)));
	json_object_set_new(document, end, object);
}

/* In ECS, the source is the sender of what the event is about. */
static void set_ends(json_t *document, const json_t *record, const char *type)
{
	bool inward = !strcmp(type, "socket.accept") ||
		      !strcmp(type, "socket.receive") ||
		      !strcmp(type, "dns.answer");

	set_end(document, inward ? "destination" : "source",
		get(record, "socket.local"));
	set_end(document, inward ? "source" : "destination",
		get(record, "socket.remote"));
	set(document, inward ? "source.domain" : "destination.domain",
	    json_incref(get(record, "socket.domain")));
}

json_t *provcap_item_ecs(const struct provcap_ship_item *item)
{
	const char *type = json_string_value(get(item->record, "type")) ?: "";
	typeof(*kinds) *kind = kinds;
	json_t *document;

	while (!g_str_has_prefix(type, kind->start))
		kind++;
	/* clang-format off */
	document = json_pack("{s{ss} s{ss ss ss s[s] s[s] ss ss*}}",
		"ecs", "version", "8.11.0",
		"event", "module", "provcap", "kind", item->rule ? "alert" : "event", "id", item->id,
		"category", kind->category, "type", kind->type, "original", item->line,
		"outcome", get(item->record, "error") ? "failure" : NULL);
	/* clang-format on */
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		json_t *value = get(item->record, names[i].own);

		set(document, names[i].ecs,
		    value && names[i].as_text ?
			    json_sprintf("%lld", json_integer_value(value)) :
			    json_incref(value));
	}
	set_ends(document, item->record, type);
	set(document, "rule.id", json_incref(get(item->rule, "id")));
	set(document, "rule.name", json_incref(get(item->rule, "title")));
	return document;
}
