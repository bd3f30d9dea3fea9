/* SPDX-License-Identifier: GPL-2.0 */
/* Declares the search for rules that are valid, but cannot do what they seem to say. */
#ifndef PROVCAP_USELESS_H
#define PROVCAP_USELESS_H

#include <glib.h>

/* Adds a message to @warnings for each such rule. @name is that of the policy's file. */
void provcap_policy_find_useless(const char *name, GBytes *rules,
				 GPtrArray *warnings);

#endif
