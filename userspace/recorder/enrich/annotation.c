// SPDX-License-Identifier: GPL-2.0
/* Builds annotation records on the heap, one field at a time. */
#include <glib.h>

#include "annotation.h"

/*
 * Longer values are truncated. No annotation has enough fields of this size to
 * exceed PROVCAP_RECORD_MAX.
 */
#define VALUE_MAX 4096

/* Returns an annotation of @type with no fields. Free it with g_free(). */
struct provcap_record *
provcap_annotation_new(u16 type, const struct provcap_process *process)
{
	struct provcap_record *record = g_new(struct provcap_record, 1);

	*record = (struct provcap_record){
		.size = sizeof(*record),
		.header_size = sizeof(*record),
		.type = type,
		.flags = PROVCAP_RECORD_ADDED,
		.time = provcap_now(),
		.process = *process,
	};
	return record;
}

/* Append a field. This reallocates the record, and updates *@record. */
void provcap_annotation_put(struct provcap_record **record, u16 id,
			    const void *value, size_t size)
{
	u16 flags = size > VALUE_MAX ? PROVCAP_VALUE_TRUNCATED : 0;

	size = MIN(size, VALUE_MAX);
	*record =
		g_realloc(*record, (*record)->size + provcap_field_span(size));
	provcap_record_append(*record, id, flags, value, size);
}

void provcap_annotation_put_number(struct provcap_record **record, u16 id,
				   s64 number)
{
	provcap_annotation_put(record, id, &number, sizeof(number));
}

/* A NULL @string is left out. */
void provcap_annotation_put_string(struct provcap_record **record, u16 id,
				   const char *string)
{
	if (string)
		provcap_annotation_put(record, id, string, strlen(string));
}
