/* SPDX-License-Identifier: GPL-2.0 */
/* Declares the options that say whether secrets in command lines are masked. */
#ifndef PROVCAP_MASKING_H
#define PROVCAP_MASKING_H

#include "records/redact.h"

extern const GOptionEntry masking_options[];

/*
 * Set *@redactor to one that lasts as long as the program, or to NULL if nothing is to be
 * masked. @by_default decides that unless an option does.
 */
bool choose_redactor(bool by_default, struct provcap_redactor **redactor,
		     GError **error);

#endif
