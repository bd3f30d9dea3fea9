// SPDX-License-Identifier: GPL-2.0
/*
 * Looks up events and fields in their tables, validates records, and finds the
 * fields in them.
 */
#include "record.h"

_Static_assert(sizeof(struct provcap_node) == 32, "fixed by the ABI");
_Static_assert(sizeof(struct provcap_address) == 20, "fixed by the ABI");
_Static_assert(sizeof(struct provcap_record) == 104, "fixed by the ABI");
_Static_assert(sizeof(struct provcap_field) == 8, "fixed by the ABI");

#define EVENT_ROW(number, id, name, class, edge, meaning) \
	[number] = { name, PROVCAP_CLASS_##class, PROVCAP_EDGE_##edge },
#define FIELD_ROW(number, id, value, group, key, meaning) \
	[number] = { PROVCAP_VALUE_##value, group, key },

static const struct provcap_event_info events[] = { PROVCAP_EVENTS(EVENT_ROW) };
static const struct provcap_field_info fields[] = { PROVCAP_FIELDS(FIELD_ROW) };

const struct provcap_event_info *provcap_event_info(unsigned int type)
{
	if (type >= ARRAY_SIZE(events) || !events[type].name)
		return NULL;
	return &events[type];
}

const struct provcap_field_info *provcap_field_info(unsigned int id)
{
	if (id >= ARRAY_SIZE(fields) || !fields[id].key)
		return NULL;
	return &fields[id];
}

const char *provcap_class_name(unsigned int class)
{
	static const char *const names[] = {
		[PROVCAP_CLASS_SENSOR] = "sensor",
		[PROVCAP_CLASS_PROCESS] = "process",
		[PROVCAP_CLASS_FILE] = "file",
		[PROVCAP_CLASS_NETWORK] = "network",
		[PROVCAP_CLASS_IPC] = "ipc",
		[PROVCAP_CLASS_CREDENTIAL] = "credential",
		[PROVCAP_CLASS_KERNEL] = "kernel",
		[PROVCAP_CLASS_MODULE] = "module",
		[PROVCAP_CLASS_ENCLAVE] = "enclave",
	};

	return class < ARRAY_SIZE(names) ? names[class] : NULL;
}

/*
 * Build in @record a sensor.lost that stands for the @count missing records
 * from number @seq on. The caller provides space for the header and both
 * fields.
 */
void provcap_record_make_loss(struct provcap_record *record, u64 seq, u64 count,
			      u64 time, const char *cause)
{
	*record = (struct provcap_record){
		.size = sizeof(*record),
		.header_size = sizeof(*record),
		.type = PROVCAP_EVENT_SENSOR_LOST,
		.flags = PROVCAP_RECORD_SYNTHETIC,
		.seq = seq,
		.time = time,
		.process.comm = "provcap",
	};
	provcap_record_append(record, PROVCAP_FIELD_COUNT, 0, &count,
			      sizeof(count));
	provcap_record_append(record, PROVCAP_FIELD_CAUSE, 0, cause,
			      strlen(cause));
}

static size_t min_value_size(const struct provcap_field *field)
{
	const struct provcap_field_info *info = provcap_field_info(field->id);

	switch (info ? info->value : PROVCAP_VALUE_TEXT) {
	case PROVCAP_VALUE_NODE:
		return sizeof(struct provcap_node);
	case PROVCAP_VALUE_NUMBER:
	case PROVCAP_VALUE_OCTAL:
	case PROVCAP_VALUE_HEX:
	case PROVCAP_VALUE_FLAG:
		return sizeof(s64);
	case PROVCAP_VALUE_ADDRESS:
		return sizeof(struct provcap_address);
	default:
		return 0;
	}
}

/*
 * Whether the @room bytes at @record start with a well-formed record, all of
 * whose fields lie within it and are large enough for their types. @record must
 * be aligned.
 */
bool provcap_record_valid(const struct provcap_record *record, size_t room)
{
	size_t offset;

	if (room < sizeof(*record) || record->size > room ||
	    record->size > PROVCAP_RECORD_MAX || record->size % PROVCAP_ALIGN ||
	    record->header_size < sizeof(*record) ||
	    record->header_size % PROVCAP_ALIGN)
		return false;

	for (offset = record->header_size; offset < record->size;) {
		const struct provcap_field *field = (void *)record + offset;

		if (field->size < min_value_size(field))
			return false;
		offset += provcap_field_span(field->size);
	}
	return offset == record->size;
}

/* Whether any field has @flag, one of PROVCAP_VALUE_*. */
bool provcap_record_has_flag(const struct provcap_record *record, u16 flag)
{
	const struct provcap_field *field;

	provcap_for_each_field(field, record) {
		if (field->flags & flag)
			return true;
	}
	return false;
}

/*
 * Iterate over a list field. Returns the item at *@offset, sets *@length to its
 * length and advances *@offset, or returns NULL at the end. Start with *@offset
 * zero.
 */
const char *provcap_list_next(const struct provcap_field *field, size_t *offset,
			      size_t *length)
{
	const char *item;

	if (*offset >= field->size)
		return NULL;

	item = provcap_field_value(field) + *offset;
	*length = strnlen(item, field->size - *offset);
	*offset += *length + 1;
	return item;
}
