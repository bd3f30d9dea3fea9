/* SPDX-License-Identifier: GPL-2.0 */
/* Maps records to events of OCSF, the Open Cybersecurity Schema Framework. */
#ifndef PROVCAP_OCSF_H
#define PROVCAP_OCSF_H

#include <jansson.h>

#include "records/context.h"

enum provcap_initiator {
	PROVCAP_INITIATOR_UNKNOWN,
	PROVCAP_INITIATOR_LOCAL,
	PROVCAP_INITIATOR_REMOTE,
};

/* What OCSF wants in an event, and only earlier records can tell. A string may be NULL. */
struct provcap_ocsf_background {
	const char *launcher; /* the program that a process ran before its exec */
	const char *hash; /* of the program of an exec */
	const char *path; /* of the program of a hash */
	enum provcap_initiator initiator; /* of a connection */
};

struct provcap_ocsf_memory;

struct provcap_ocsf_memory *provcap_ocsf_memory_new(void);
void provcap_ocsf_memory_free(struct provcap_ocsf_memory *memory);
/* Call this for every record, in order. The result is valid until the next call. */
struct provcap_ocsf_background
provcap_ocsf_follow(struct provcap_ocsf_memory *memory,
		    const struct provcap_described *described);

/* This takes ownership of @json, which is what provcap_record_json_tree() made of @record. */
json_t *provcap_record_ocsf(const struct provcap_record *record, json_t *json,
			    const struct provcap_ocsf_background *background);

#endif
