/* SPDX-License-Identifier: GPL-2.0 */
/* Declares how the usual places of secrets are found in a command line. */
#ifndef PROVCAP_SECRETS_H
#define PROVCAP_SECRETS_H

#include <glib.h>
#include <stdbool.h>

/* Arguments or variables, each of which ends with a NUL. */
struct provcap_words {
	const char *text;
	int size;
	bool is_environment;
	bool *secret; /* for each byte */
};

/* Returns the compiled rules, which the caller frees. */
GPtrArray *provcap_secret_rules_new(void);
/* Mark the bytes that belong to secrets. Returns false if a rule gave up. */
bool provcap_secrets_find(const GPtrArray *rules, struct provcap_words *words);

#endif
