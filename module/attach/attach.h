/* SPDX-License-Identifier: GPL-2.0 */
/* Process context. @disabled has an element for each type of event. */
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
