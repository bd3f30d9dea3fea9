// SPDX-License-Identifier: GPL-2.0
#include <glib.h>

#include "annotation.h"

/* No added record has so many fields that this would let it grow too large. */
#define VALUE_MAX 4096

struct provcap_record *provcap_added_new(u16 type,
					 const struct provcap_process *process)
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

void provcap_added_put(struct provcap_record **record, u16 id,
		       const void *value, size_t size)
{
	u16 flags = size > VALUE_MAX ? PROVCAP_VALUE_TRUNCATED : 0;

	size = MIN(size, VALUE_MAX);
	*record =
		g_realloc(*record, (*record)->size + provcap_field_span(size));
	provcap_record_append(*record, id, flags, value, size);
}

void provcap_added_put_number(struct provcap_record **record, u16 id,
			      s64 number)
{
	provcap_added_put(record, id, &number, sizeof(number));
}

/* A NULL @string is left out. */
void provcap_added_put_string(struct provcap_record **record, u16 id,
			      const char *string)
{
	if (string)
		provcap_added_put(record, id, string, strlen(string));
}
