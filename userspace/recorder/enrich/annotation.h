/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares how annotations are built. An annotation is a record that a reader
 * adds to the module's, to keep a fact that it can look up only now. Each is a
 * single allocation, which grows as fields are appended. The code that writes
 * or prints an annotation gives it its sequence number.
 */
#ifndef PROVCAP_ANNOTATION_H
#define PROVCAP_ANNOTATION_H

#include "records/entry.h"

struct provcap_record *
provcap_annotation_new(u16 type, const struct provcap_process *process);
void provcap_annotation_put(struct provcap_record **record, u16 id,
			    const void *value, size_t size);
void provcap_annotation_put_number(struct provcap_record **record, u16 id,
				   s64 number);
void provcap_annotation_put_string(struct provcap_record **record, u16 id,
				   const char *string);

#endif
