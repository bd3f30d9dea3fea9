/* SPDX-License-Identifier: GPL-2.0 */
/* Between a policy file and the rules of <provcap/policy.h>. */
#ifndef PROVCAP_USER_POLICY_H
#define PROVCAP_USER_POLICY_H

#include <stdio.h>

#include "util/error.h"

/* Files that mean the same give the same bytes. @warnings gets a line for each. */
GBytes *provcap_policy_read(const char *path, GPtrArray *warnings,
			    GError **error);
bool provcap_policy_print(FILE *out, GBytes *rules, GError **error);

#endif
