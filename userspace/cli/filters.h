/* SPDX-License-Identifier: GPL-2.0 */
/* Declares the options that select records, and what they have been given. */
#ifndef PROVCAP_CLI_FILTERS_H
#define PROVCAP_CLI_FILTERS_H

#include "records/selection.h"

extern struct provcap_selectors selectors;
extern const GOptionEntry selection_options[];

#endif
