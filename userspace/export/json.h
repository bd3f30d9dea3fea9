/* SPDX-License-Identifier: GPL-2.0 */
/* Converts one record to JSON, in provcap's own form or as an OCSF event. */
#ifndef PROVCAP_JSON_H
#define PROVCAP_JSON_H

#include <jansson.h>

#include "records/context.h"

json_t *provcap_record_json(const struct provcap_described *described);
/*
 * Returns the OCSF event for @record. @json is what provcap_record_json() returned
 * for it, and this function takes ownership of it.
 */
json_t *provcap_record_ocsf(const struct provcap_record *record, json_t *json);

#endif
