/* SPDX-License-Identifier: GPL-2.0 */
/* Converts between a policy file and the binary rules of <provcap/policy.h>. */
#ifndef PROVCAP_USER_POLICY_H
#define PROVCAP_USER_POLICY_H

#include <stdio.h>

#include "util/error.h"

/*
 * Returns the rules of the policy file at @path, or NULL. They are sorted and have no
 * duplicates, so files that mean the same give the same bytes. A message is added to
 * @warnings for each rule that is valid but would have no effect on this machine.
 */
GBytes *provcap_policy_read(const char *path, GPtrArray *warnings,
			    GError **error);
/* Does the same for a file that is already in memory. Messages call it @name. */
GBytes *provcap_policy_parse(const char *name, const char *text, size_t size,
			     GPtrArray *warnings, GError **error);

/* Prints @rules as a policy file. If they are invalid, it prints nothing and fails. */
bool provcap_policy_print(FILE *out, GBytes *rules, GError **error);

#endif
