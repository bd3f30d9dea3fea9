/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the context of a stream of records: all that a reader learns from earlier
 * records in order to describe a later one. With it, a record is given its derived fields.
 */
#ifndef PROVCAP_CONTEXT_H
#define PROVCAP_CONTEXT_H

#include "containers.h"
#include "processes.h"
#include "redact.h"

struct provcap_described {
	/* Its record has the derived fields, and so may exceed PROVCAP_RECORD_MAX. */
	struct provcap_entry entry;
	const char *exe; /* the program of its process, or "" */
	const struct provcap_container *container; /* or NULL */
	const struct provcap_known_process *process; /* or NULL */
};

/* A copy stays valid until it is freed. */
struct provcap_described *
provcap_described_copy(const struct provcap_described *described);
void provcap_described_free(struct provcap_described *copy);

struct provcap_context;

/* Unless @redactor is NULL, secrets are masked. It must outlive the context. */
struct provcap_context *provcap_context_new(struct provcap_redactor *redactor);
void provcap_context_free(struct provcap_context *context);

/* Call this for every record, in order. The result is valid until the next call. */
const struct provcap_described *
provcap_context_follow(struct provcap_context *context,
		       const struct provcap_entry *entry);

#endif
