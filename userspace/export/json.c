// SPDX-License-Identifier: GPL-2.0
/* Converts a record to a JSON object, using the table of fields for its keys. */
#include "common/text.h"
#include "json.h"
#include "records/escape.h"

/* Readers that keep numbers as doubles, as jq and JavaScript do, round those beyond this. */
#define EXACT_MAX (1LL << 53)

static void set_number(json_t *object, const char *key, s64 number)
{
	json_object_set_new(object, key, json_integer(number));
}

static void set_string(json_t *object, const char *key, const char *string)
{
	json_object_set_new(object, key, json_string(string));
}

/* A time in nanoseconds is nearly always too large to be exact, so it always has a string. */
static void set_exact_number(json_t *object, const char *key,
			     const struct provcap_field *field)
{
	s64 number = *(const s64 *)provcap_field_value(field);
	g_autofree char *beside = NULL;

	set_number(object, key, number);
	if (number > -EXACT_MAX && number < EXACT_MAX &&
	    field->id != PROVCAP_FIELD_CHANGED &&
	    field->id != PROVCAP_FIELD_LOADER_CHANGED &&
	    field->id != PROVCAP_FIELD_SEGMENT_CREATED)
		return;
	beside = g_strconcat(key, "_string", NULL);
	json_object_set_new(object, beside, json_sprintf("%lld", number));
}

static void set_node(json_t *object, const struct provcap_node *node,
		     const struct provcap_origin *origin)
{
	char id[PROVCAP_NODE_ID_MAX];

	provcap_node_id(id, node, origin);
	set_string(object, "id", id);
	if (node->kind == PROVCAP_NODE_PROCESS)
		set_number(object, "pid", (s64)node->number);
}

static void set_list(json_t *object, const char *key,
		     const struct provcap_field *field)
{
	json_t *list = json_array();
	size_t offset = 0, length;
	const char *item;
	bool exact = true;

	while ((item = provcap_list_next(field, &offset, &length))) {
		json_array_append_new(list, provcap_json_name(item, length));
		exact = exact && g_utf8_validate_len(item, length, NULL);
	}
	json_object_set_new(object, key, list);
	if (!exact)
		provcap_json_set_base64(object, key, provcap_field_value(field),
					field->size);
}

/* The object that the dotted path @group names within @object. It is made if need be. */
static json_t *group_of(json_t *object, const char *group)
{
	while (*group) {
		size_t length = strcspn(group, ".");

		if (!json_is_object(json_object_getn(object, group, length)))
			json_object_setn_new(object, group, length,
					     json_object());
		object = json_object_getn(object, group, length);
		group += length + !!group[length];
	}
	return object;
}

static void set_field(json_t *record, const struct provcap_field *field,
		      const struct provcap_origin *origin)
{
	const struct provcap_field_info *info = provcap_field_info(field->id);
	const void *value = provcap_field_value(field);
	char address[PROVCAP_ADDRESS_MAX];
	json_t *group;

	if (info && field->flags & PROVCAP_VALUE_TRUNCATED)
		json_object_set_new(record, "truncated", json_true());
	if (!info || info->value == PROVCAP_VALUE_BYTES)
		return;

	group = group_of(record, info->group);
	switch (info->value) {
	case PROVCAP_VALUE_NODE:
		set_node(group, value, origin);
		break;
	case PROVCAP_VALUE_TEXT:
		if (field->id == PROVCAP_FIELD_CONTAINER_LABELS)
			json_object_set_new(group, info->key,
					    json_loadb(value, field->size, 0,
						       NULL));
		else
			provcap_json_set_name(group, info->key, value,
					      field->size);
		break;
	case PROVCAP_VALUE_BYTES:
		break;
	case PROVCAP_VALUE_LIST:
		set_list(group, info->key, field);
		break;
	case PROVCAP_VALUE_NUMBER:
		set_exact_number(group, info->key, field);
		break;
	case PROVCAP_VALUE_FLAG:
		json_object_set_new(group, info->key,
				    json_boolean(*(const u64 *)value));
		break;
	case PROVCAP_VALUE_OCTAL:
		json_object_set_new(group, info->key,
				    json_sprintf("%04llo",
						 *(const u64 *)value));
		break;
	case PROVCAP_VALUE_HEX:
		json_object_set_new(group, info->key,
				    json_sprintf("0x%llx",
						 *(const u64 *)value));
		break;
	case PROVCAP_VALUE_ADDRESS:
		provcap_text_address(address, value);
		set_string(group, info->key, address);
		break;
	}

	if (field->flags & PROVCAP_VALUE_DELETED)
		json_object_set_new(group, "deleted", json_true());
	if (field->flags & PROVCAP_VALUE_OTHER_ROOT)
		json_object_set_new(group, "other_root", json_true());
}

static json_t *process_json(const struct provcap_entry *entry, const char *exe)
{
	const struct provcap_process *process = &entry->record->process;
	struct provcap_node node = provcap_process_node(process);
	json_t *object = json_object();

	set_node(object, &node, entry->origin);
	set_number(object, "tid", process->tid);
	set_number(object, "uid", process->uid);
	set_number(object, "euid", process->euid);
	provcap_json_set_name(object, "comm", process->comm,
			      strnlen(process->comm, sizeof(process->comm)));
	provcap_json_set_name(object, "exe", exe, strlen(exe));
	set_number(object, "cgroup", (s64)process->cgroup);
	json_object_set_new(object, "namespaces",
			    json_pack("{sI sI sI sI}", "mnt",
				      (json_int_t)process->mnt_ns, "pid",
				      (json_int_t)process->pid_ns, "net",
				      (json_int_t)process->net_ns, "user",
				      (json_int_t)process->user_ns));
	return object;
}

json_t *provcap_record_json(const struct provcap_described *described)
{
	const struct provcap_container *container = described->container;
	const struct provcap_entry *entry = &described->entry;
	const struct provcap_record *record = entry->record;
	const struct provcap_event_info *info =
		provcap_event_info(record->type);
	const struct provcap_field *field;
	json_t *object = json_object();
	char time[PROVCAP_TIME_MAX];

	provcap_text_time(time, record->time);
	set_number(object, "seq", (s64)record->seq);
	set_string(object, "time", time);
	json_object_set_new(object, "type",
			    info ? json_string(info->name) :
				   json_sprintf("unknown.%u", record->type));
	json_object_set_new(object, "process",
			    process_json(entry, described->exe));
	provcap_for_each_field(field, record)
		set_field(object, field, entry->origin);
	if (record->flags & PROVCAP_RECORD_NEW_CHANNEL)
		json_object_set_new(object, "new_channel", json_true());
	if (container && !json_object_get(object, "container"))
		json_object_set_new(object, "container",
				    provcap_json_container(container));
	json_object_set_new(object, "stream",
			    json_sprintf("%016llx",
					 provcap_entry_stream(entry)));
	provcap_json_set_name(object, "host", entry->origin->host,
			      strlen(entry->origin->host));
	return object;
}
