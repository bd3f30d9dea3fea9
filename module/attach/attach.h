/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Attaches the hooks to their sites, and detaches them.
 *
 * These functions need process context. @disabled is indexed by the type of
 * event, and NULL means that none is disabled.
 */
#ifndef PROVCAP_ATTACH_H
#define PROVCAP_ATTACH_H

#include <provcap/ioctl.h>

#include "site.h"

int provcap_attach(const struct provcap_site *const *tables);
void provcap_detach(void);

int provcap_attach_wanted(const bool *disabled);
void provcap_detach_unwanted(const bool *disabled);

const char *provcap_attach_engine(void);
void provcap_attach_report(struct provcap_status *status);

#endif
