/* SPDX-License-Identifier: GPL-2.0 */
/* Declares how secrets are masked in the arguments and environment of a program. */
#ifndef PROVCAP_REDACT_H
#define PROVCAP_REDACT_H

#include "entry.h"
#include "util/error.h"

#define PROVCAP_MASK "[redacted]"

struct provcap_redactor;

/* Returns a redactor that knows the usual places of secrets. */
struct provcap_redactor *provcap_redactor_new(void);
void provcap_redactor_free(struct provcap_redactor *redactor);

/*
 * Also mask what the first group of the regular expression @pattern matches or, if it has
 * no group, all that it matches. It is tried on each argument by itself.
 */
bool provcap_redactor_add(struct provcap_redactor *redactor,
			  const char *pattern, GError **error);
/* Add each line of the file @path that is not empty or a comment. */
bool provcap_redactor_load(struct provcap_redactor *redactor, const char *path,
			   GError **error);

/* @list has items that each end with a NUL. Returns it masked, or NULL if it has no secret. */
GString *provcap_redact_list(const struct provcap_redactor *redactor,
			     const char *list, size_t size,
			     bool is_environment);
/* Returns @record if it has no command line, or a masked copy that lasts until the next call. */
const struct provcap_record *
provcap_redact_record(struct provcap_redactor *redactor,
		      const struct provcap_record *record);

#endif
