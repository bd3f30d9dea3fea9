// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a record as a JSON object, using the table of fields for its keys. No tree is built.
 * Plain values are written at once, and only the rare others go through the JSON library.
 */
#include <stdlib.h>

#include "common/text.h"
#include "json.h"
#include "json_members.h"
#include "records/escape.h"
#include "util/digits.h"

/* Readers that keep numbers as doubles, as jq and JavaScript do, round those beyond this. */
#define EXACT_MAX (1LL << 53)
#define FRACTION_DIGITS 9

/* A member, and those that may stand beside it. */
struct keys {
	struct provcap_member *own;
	struct provcap_member
		*exact; /* KEY_string, KEY_base64 or, for a node, "pid" */
	struct provcap_member *deleted;
	struct provcap_member *other_root;
};

/* What every record has, apart from its fields. */
#define FIXED_KEYS(X)                                  \
	X(SEQ, NUMBER, "", "seq")                      \
	X(TIME, FLAG, "", "time")                      \
	X(TYPE, FLAG, "", "type")                      \
	X(PROCESS, NODE, "process", "id")              \
	X(TID, FLAG, "process", "tid")                 \
	X(UID, FLAG, "process", "uid")                 \
	X(EUID, FLAG, "process", "euid")               \
	X(COMM, TEXT, "process", "comm")               \
	X(EXE, TEXT, "process", "exe")                 \
	X(CGROUP, FLAG, "process", "cgroup")           \
	X(MNT_NS, FLAG, "process.namespaces", "mnt")   \
	X(PID_NS, FLAG, "process.namespaces", "pid")   \
	X(NET_NS, FLAG, "process.namespaces", "net")   \
	X(USER_NS, FLAG, "process.namespaces", "user") \
	X(TRUNCATED, FLAG, "", "truncated")            \
	X(NEW_CHANNEL, FLAG, "", "new_channel")        \
	X(STREAM, FLAG, "", "stream")                  \
	X(HOST, TEXT, "", "host")
#define KEY_NUMBER(name, value, group, key) KEY_##name,
#define KEY_ROW(name, value, group, key) { PROVCAP_VALUE_##value, group, key },

enum fixed_key {
	FIXED_KEYS(KEY_NUMBER) FIXED_KEY_COUNT
};

struct provcap_json_writer {
	struct provcap_members members;
	struct keys fields[PROVCAP_FIELD_LIMIT];
	struct keys fixed[FIXED_KEY_COUNT];
	/* Consecutive records mostly have these in common. */
	u64 second;
	char time[PROVCAP_TIME_MAX];
	char *labels;
	char *labels_json;
};

static struct keys find_keys(struct provcap_members *members,
			     const struct provcap_field_info *info)
{
	g_autofree char *exact =
		info->value == PROVCAP_VALUE_NODE ?
			g_strdup("pid") :
			g_strconcat(info->key,
				    info->value == PROVCAP_VALUE_NUMBER ?
					    "_string" :
					    "_base64",
				    NULL);

	return (struct keys){
		provcap_member_named(members, info->group, info->key),
		provcap_member_named(members, info->group, exact),
		provcap_member_named(members, info->group, "deleted"),
		provcap_member_named(members, info->group, "other_root"),
	};
}

struct provcap_json_writer *provcap_json_writer_new(void)
{
	static const struct provcap_field_info fixed[] = { FIXED_KEYS(
		KEY_ROW) };
	struct provcap_json_writer *writer =
		g_new0(struct provcap_json_writer, 1);

	provcap_members_init(&writer->members);
	for (int i = 0; i < FIXED_KEY_COUNT; i++)
		writer->fixed[i] = find_keys(&writer->members, &fixed[i]);
	for (int id = 0; id < PROVCAP_FIELD_LIMIT; id++) {
		if (provcap_field_info(id))
			writer->fields[id] = find_keys(&writer->members,
						       provcap_field_info(id));
	}
	provcap_text_time(writer->time, 0);
	return writer;
}

void provcap_json_writer_free(struct provcap_json_writer *writer)
{
	provcap_members_clear(&writer->members);
	g_free(writer->labels);
	free(writer->labels_json);
	g_free(writer);
}

/* @text is JSON already. */
static void set_raw(struct provcap_members *members,
		    struct provcap_member *member, const char *text)
{
	provcap_member_set(members, member,
			   stpcpy(provcap_members_room(members, strlen(text)),
				  text));
}

/* @text needs no escapes. */
static void set_plain(struct provcap_members *members,
		      struct provcap_member *member, const char *text,
		      size_t size)
{
	char *at = provcap_members_room(members, size + 2);

	*at = '"';
	at = mempcpy(at + 1, text, size);
	*at = '"';
	provcap_member_set(members, member, at + 1);
}

static void set_string(struct provcap_members *members,
		       struct provcap_member *member, const char *text)
{
	set_plain(members, member, text, strlen(text));
}

static void set_number(struct provcap_members *members,
		       struct provcap_member *member, s64 number)
{
	provcap_member_set(
		members, member,
		provcap_put_decimal(provcap_members_room(members,
							 PROVCAP_DIGITS_MAX),
				    number));
}

static char *dump(json_t *value)
{
	char *text = json_dumps(value, JSON_COMPACT | JSON_ENSURE_ASCII |
					       JSON_ENCODE_ANY);

	json_decref(value);
	return text;
}

/* This takes ownership of @value. */
static void set_tree(struct provcap_members *members,
		     struct provcap_member *member, json_t *value)
{
	char *text = dump(value);

	set_raw(members, member, text);
	free(text);
}

static void set_base64(struct provcap_members *members, const struct keys *keys,
		       const void *bytes, size_t size)
{
	g_autofree char *text = g_base64_encode(bytes, size);

	set_string(members, keys->exact, text);
}

static bool is_plain(const char *bytes, size_t size)
{
	bool plain = true;

	for (size_t i = 0; i < size; i++)
		plain &= (u8)(bytes[i] - ' ') <= '~' - ' ' && bytes[i] != '"' &&
			 bytes[i] != '\\';
	return plain;
}

/* As provcap_json_set_name(). */
static void set_name(struct provcap_members *members, const struct keys *keys,
		     const char *bytes, size_t size)
{
	if (is_plain(bytes, size)) {
		set_plain(members, keys->own, bytes, size);
		return;
	}
	set_tree(members, keys->own, provcap_json_name(bytes, size));
	if (!g_utf8_validate_len(bytes, size, NULL))
		set_base64(members, keys, bytes, size);
}

static void set_list(struct provcap_members *members, const struct keys *keys,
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
	set_tree(members, keys->own, list);
	if (!exact)
		set_base64(members, keys, provcap_field_value(field),
			   field->size);
}

/* A time in nanoseconds is nearly always too large to be exact, so it always has a string. */
static void set_exact_number(struct provcap_members *members,
			     const struct keys *keys, u16 id, s64 number)
{
	char digits[PROVCAP_DIGITS_MAX];

	set_number(members, keys->own, number);
	if (number <= -EXACT_MAX || number >= EXACT_MAX ||
	    id == PROVCAP_FIELD_CHANGED || id == PROVCAP_FIELD_LOADER_CHANGED ||
	    id == PROVCAP_FIELD_SEGMENT_CREATED)
		set_plain(members, keys->exact, digits,
			  provcap_put_decimal(digits, number) - digits);
}

static void set_node(struct provcap_members *members, const struct keys *keys,
		     const struct provcap_node *node,
		     const struct provcap_origin *origin)
{
	char id[PROVCAP_NODE_ID_MAX];

	provcap_node_id(id, node, origin);
	set_string(members, keys->own, id);
	if (node->kind == PROVCAP_NODE_PROCESS)
		set_number(members, keys->exact, (s64)node->number);
}

/* Labels are the text of a JSON object. If they cannot be parsed, they are left out. */
static void set_labels(struct provcap_json_writer *writer, const char *text,
		       size_t size)
{
	struct provcap_member *member =
		writer->fields[PROVCAP_FIELD_CONTAINER_LABELS].own;

	if (!writer->labels || strlen(writer->labels) != size ||
	    memcmp(writer->labels, text, size) != 0) {
		g_free(writer->labels);
		free(writer->labels_json);
		writer->labels = g_strndup(text, size);
		writer->labels_json = dump(json_loadb(text, size, 0, NULL));
	}
	provcap_member_use(&writer->members, member->group);
	if (writer->labels_json)
		set_raw(&writer->members, member, writer->labels_json);
}

static void set_value(struct provcap_json_writer *writer,
		      enum provcap_value kind,
		      const struct provcap_field *field,
		      const struct provcap_origin *origin)
{
	struct provcap_members *members = &writer->members;
	const struct keys *keys = &writer->fields[field->id];
	const void *value = provcap_field_value(field);
	char text[PROVCAP_ADDRESS_MAX];

	switch (kind) {
	case PROVCAP_VALUE_NODE:
		set_node(members, keys, value, origin);
		break;
	case PROVCAP_VALUE_TEXT:
		if (field->id == PROVCAP_FIELD_CONTAINER_LABELS)
			set_labels(writer, value, field->size);
		else
			set_name(members, keys, value, field->size);
		break;
	case PROVCAP_VALUE_BYTES:
		break;
	case PROVCAP_VALUE_LIST:
		set_list(members, keys, field);
		break;
	case PROVCAP_VALUE_NUMBER:
		set_exact_number(members, keys, field->id, *(const s64 *)value);
		break;
	case PROVCAP_VALUE_FLAG:
		set_raw(members, keys->own,
			*(const u64 *)value ? "true" : "false");
		break;
	case PROVCAP_VALUE_OCTAL:
	case PROVCAP_VALUE_HEX:
		snprintf(text, sizeof(text),
			 kind == PROVCAP_VALUE_HEX ? "0x%llx" : "%04llo",
			 *(const u64 *)value);
		set_string(members, keys->own, text);
		break;
	case PROVCAP_VALUE_ADDRESS:
		provcap_text_address(text, value);
		set_string(members, keys->own, text);
		break;
	}
}

static void set_field(struct provcap_json_writer *writer,
		      const struct provcap_field *field,
		      const struct provcap_origin *origin)
{
	const struct provcap_field_info *info = provcap_field_info(field->id);
	struct provcap_members *members = &writer->members;

	if (info && field->flags & PROVCAP_VALUE_TRUNCATED)
		set_raw(members, writer->fixed[KEY_TRUNCATED].own, "true");
	if (!info || info->value == PROVCAP_VALUE_BYTES)
		return;
	set_value(writer, info->value, field, origin);
	if (field->flags & PROVCAP_VALUE_DELETED)
		set_raw(members, writer->fields[field->id].deleted, "true");
	if (field->flags & PROVCAP_VALUE_OTHER_ROOT)
		set_raw(members, writer->fields[field->id].other_root, "true");
}

static void set_process(struct provcap_json_writer *writer,
			const struct provcap_entry *entry, const char *exe)
{
	const struct provcap_process *process = &entry->record->process;
	struct provcap_node node = provcap_process_node(process);
	struct provcap_members *members = &writer->members;
	const struct keys *keys = writer->fixed;

	set_node(members, &keys[KEY_PROCESS], &node, entry->origin);
	set_number(members, keys[KEY_TID].own, process->tid);
	set_number(members, keys[KEY_UID].own, process->uid);
	set_number(members, keys[KEY_EUID].own, process->euid);
	set_name(members, &keys[KEY_COMM], process->comm,
		 strnlen(process->comm, sizeof(process->comm)));
	set_name(members, &keys[KEY_EXE], exe, strlen(exe));
	set_number(members, keys[KEY_CGROUP].own, (s64)process->cgroup);
	set_number(members, keys[KEY_MNT_NS].own, process->mnt_ns);
	set_number(members, keys[KEY_PID_NS].own, process->pid_ns);
	set_number(members, keys[KEY_NET_NS].own, process->net_ns);
	set_number(members, keys[KEY_USER_NS].own, process->user_ns);
}

/* As provcap_json_container(). A record that is about a container has that one instead. */
static void set_container(struct provcap_json_writer *writer,
			  const struct provcap_container *container)
{
	const struct keys *outer_keys =
		&writer->fields[PROVCAP_FIELD_CONTAINER_OUTER];
	struct provcap_members *members = &writer->members;
	g_autofree char *outer = NULL;

	if (outer_keys->own->group->used_in == members->object)
		return;
	provcap_member_use(members, outer_keys->own->group);
	for (int i = 0; i < PROVCAP_CONTAINER_DETAILS; i++) {
		const char *detail = provcap_container_detail(container, i);

		if (detail && i == PROVCAP_CONTAINER_LABELS)
			set_labels(writer, detail, strlen(detail));
		else if (detail)
			set_name(members,
				 &writer->fields[provcap_container_field(i)],
				 detail, strlen(detail));
	}
	outer = provcap_container_outer_id(container);
	if (outer)
		set_name(members, outer_keys, outer, strlen(outer));
}

static void set_time(struct provcap_json_writer *writer, u64 time)
{
	if (time / NSEC_PER_SEC != writer->second)
		provcap_text_time(writer->time, time);
	writer->second = time / NSEC_PER_SEC;
	provcap_put_digits(strchr(writer->time, '.') + 1, time % NSEC_PER_SEC,
			   FRACTION_DIGITS);
	set_string(&writer->members, writer->fixed[KEY_TIME].own, writer->time);
}

static void set_type(struct provcap_json_writer *writer, u16 type)
{
	const struct provcap_event_info *info = provcap_event_info(type);
	char unknown[sizeof("unknown.65535")];

	if (!info)
		snprintf(unknown, sizeof(unknown), "unknown.%u", type);
	set_string(&writer->members, writer->fixed[KEY_TYPE].own,
		   info ? info->name : unknown);
}

/* The digits are written behind zeros, and the last sixteen of them all are taken. */
static void set_stream(struct provcap_json_writer *writer, u64 stream)
{
	const size_t count = 2 * sizeof(stream);
	char digits[4 * sizeof(stream)];

	memset(digits, '0', count);
	set_plain(&writer->members, writer->fixed[KEY_STREAM].own,
		  provcap_put_hex(digits + count, stream) - count, count);
}

GString *provcap_record_json(struct provcap_json_writer *writer,
			     const struct provcap_described *described)
{
	const struct provcap_entry *entry = &described->entry;
	const struct provcap_record *record = entry->record;
	struct provcap_members *members = &writer->members;
	const struct provcap_field *field;

	provcap_members_begin(members);
	set_number(members, writer->fixed[KEY_SEQ].own, (s64)record->seq);
	set_time(writer, record->time);
	set_type(writer, record->type);
	set_process(writer, entry, described->exe);
	provcap_for_each_field(field, record)
		set_field(writer, field, entry->origin);
	if (record->flags & PROVCAP_RECORD_NEW_CHANNEL)
		set_raw(members, writer->fixed[KEY_NEW_CHANNEL].own, "true");
	if (described->container)
		set_container(writer, described->container);
	set_stream(writer, provcap_entry_stream(entry));
	set_name(members, &writer->fixed[KEY_HOST], entry->origin->host,
		 strlen(entry->origin->host));
	return provcap_members_end(members);
}

json_t *provcap_record_json_tree(struct provcap_json_writer *writer,
				 const struct provcap_described *described)
{
	const GString *text = provcap_record_json(writer, described);

	return json_loadb(text->str, text->len, JSON_ALLOW_NUL, NULL);
}
