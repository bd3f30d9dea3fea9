/* SPDX-License-Identifier: GPL-2.0 */
/* A store in memory, written as plainly as it can be, to compare other stores with. */
#ifndef MEMORY_STORE_H
#define MEMORY_STORE_H

#include "graph/store.h"

struct provcap_store *memory_store_new(void);
void memory_store_free(struct provcap_store *store);

#endif
