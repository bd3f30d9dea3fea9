/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROVCAP_ATTACH_H
#define PROVCAP_ATTACH_H

#include "site.h"

#define PROVCAP_ENGINE "lsm"

int provcap_attach(const struct provcap_site *const *tables);
void provcap_detach(void);

unsigned int provcap_attach_missing(char *names, size_t size);
void provcap_attach_count_misses(void);

#endif
