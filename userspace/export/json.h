/* SPDX-License-Identifier: GPL-2.0 */
/* Converts one record to JSON. */
#ifndef PROVCAP_JSON_H
#define PROVCAP_JSON_H

#include <jansson.h>

#include "records/context.h"

struct provcap_json_writer;

struct provcap_json_writer *provcap_json_writer_new(void);
void provcap_json_writer_free(struct provcap_json_writer *writer);

/* Returns one line of ASCII without its newline. It is the caller's until the next call. */
GString *provcap_record_json(struct provcap_json_writer *writer,
			     const struct provcap_described *described);
/* Returns a new tree of the same. */
json_t *provcap_record_json_tree(struct provcap_json_writer *writer,
				 const struct provcap_described *described);

#endif
