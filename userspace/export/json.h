/* SPDX-License-Identifier: GPL-2.0 */
/* One record as a JSON object. */
#ifndef PROVCAP_JSON_H
#define PROVCAP_JSON_H

#include <jansson.h>

#include "records/containers.h"

/* @exe and @container, which may be NULL, are those of the record's process. */
json_t *provcap_record_json(const struct provcap_entry *entry, const char *exe,
			    const struct provcap_container *container);
/* The OCSF event for @record, of which this takes over the JSON form. */
json_t *provcap_record_ocsf(const struct provcap_record *record, json_t *json);

#endif
