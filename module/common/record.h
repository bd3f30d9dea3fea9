/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the functions that build, validate and take apart records, following
 * the tables in <provcap/events.h>.
 */
#ifndef PROVCAP_RECORD_H
#define PROVCAP_RECORD_H

#include <provcap/record.h>

#include "portable.h"

struct provcap_event_info {
	const char *name;
	enum provcap_class class;
	enum provcap_edge edge;
};

struct provcap_field_info {
	enum provcap_value value;
	const char *group;
	const char *key;
};

/* These return NULL for a number that is newer than this code. */
const struct provcap_event_info *provcap_event_info(unsigned int type);
const struct provcap_field_info *provcap_field_info(unsigned int id);

const char *provcap_class_name(unsigned int class);

/*
 * Whether events of @class can be sampled. Events of the other classes can be
 * hidden only by a cgroup rule or a "disable" rule.
 */
static inline bool provcap_class_is_sampleable(unsigned int class)
{
	return class == PROVCAP_CLASS_FILE || class == PROVCAP_CLASS_NETWORK ||
	       class == PROVCAP_CLASS_IPC;
}

void provcap_record_make_loss(struct provcap_record *record, u64 seq, u64 count,
			      u64 time, const char *cause);

/*
 * The functions below may be used only on a record that has passed this check.
 */
bool provcap_record_valid(const struct provcap_record *record, size_t room);

bool provcap_record_has_flag(const struct provcap_record *record, u16 flag);

/*
 * The bytes that a field takes, with its header and padding, for a value of
 * @size bytes.
 */
static inline size_t provcap_field_span(u32 size)
{
	return sizeof(struct provcap_field) +
	       ALIGN((size_t)size, PROVCAP_ALIGN);
}

/*
 * Write @field and its @value at @at, where there is room for
 * provcap_field_span() bytes. Returns the end of that room.
 */
static __always_inline void *
provcap_field_write(void *at, const struct provcap_field *field,
		    const void *value)
{
	u32 size = field->size;
	void *end = at + provcap_field_span(size);

	/* Zero the padding, all of which lies in the last word. */
	((u64 *)end)[-1] = 0;
	memcpy(at, field, sizeof(*field));
	at += sizeof(*field);
	/*
	 * Most values have one of these sizes, and the compiler inlines a copy
	 * of constant size.
	 */
	if (size == sizeof(u64))
		memcpy(at, value, sizeof(u64));
	else if (size == sizeof(struct provcap_node))
		memcpy(at, value, sizeof(struct provcap_node));
	else if (size == sizeof(struct provcap_address))
		memcpy(at, value, sizeof(struct provcap_address));
	else
		memcpy(at, value, size);
	return end;
}

/* Append a field to @record, in which the caller has made room for it. */
static inline void provcap_record_append(struct provcap_record *record, u16 id,
					 u16 flags, const void *value, u32 size)
{
	provcap_field_write((void *)record + record->size,
			    &(struct provcap_field){ id, flags, size }, value);
	record->size += provcap_field_span(size);
}

static inline const void *provcap_field_value(const struct provcap_field *field)
{
	return field + 1;
}

#define provcap_for_each_field(field, record)                                 \
	for ((field) = (const void *)(record) + (record)->header_size;        \
	     (const void *)(field) < (const void *)(record) + (record)->size; \
	     (field) = (const void *)(field) +                                \
		       provcap_field_span((field)->size))

/* The first field of @record that has @id, or NULL. */
static inline const struct provcap_field *
provcap_record_find(const struct provcap_record *record, u16 id)
{
	const struct provcap_field *field;

	provcap_for_each_field(field, record) {
		if (field->id == id)
			return field;
	}
	return NULL;
}

/* The value of a number field, or zero if the record has none. */
static inline s64 provcap_record_number(const struct provcap_record *record,
					u16 id)
{
	const struct provcap_field *field = provcap_record_find(record, id);

	return field ? *(const s64 *)provcap_field_value(field) : 0;
}

/*
 * The sequence number that the next record has, unless more are lost. A
 * sensor.lost stands for as many numbers as its count says.
 */
static inline u64 provcap_record_next_seq(const struct provcap_record *record)
{
	if (record->type == PROVCAP_EVENT_SENSOR_LOST)
		return record->seq +
		       provcap_record_number(record, PROVCAP_FIELD_COUNT);
	return record->seq + 1;
}

const char *provcap_list_next(const struct provcap_field *field, size_t *offset,
			      size_t *length);

static inline struct provcap_node
provcap_process_node(const struct provcap_process *process)
{
	return (struct provcap_node){
		.kind = PROVCAP_NODE_PROCESS,
		.volume = process->start_time,
		.number = process->pid,
		.generation = process->exec_count,
	};
}

#endif
