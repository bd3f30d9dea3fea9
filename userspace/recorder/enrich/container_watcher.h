/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the watcher that derives container.start and container.stop
 * annotations from the records of cgroups.
 */
#ifndef PROVCAP_CONTAINER_WATCHER_H
#define PROVCAP_CONTAINER_WATCHER_H

#include "records/entry.h"

struct provcap_watcher;

struct provcap_watcher *provcap_watcher_new(void);
void provcap_watcher_free(struct provcap_watcher *watcher);
struct provcap_record *
provcap_watcher_notice(struct provcap_watcher *watcher,
		       const struct provcap_record *record);

#endif
