/* SPDX-License-Identifier: GPL-2.0 */
/* Adds to an index the records that it lacks. */
#ifndef PROVCAP_INDEX_UPDATE_H
#define PROVCAP_INDEX_UPDATE_H

#include "index.h"

/* The stack of @index must be empty. The caller checks the index afterwards. */
void provcap_index_update(struct provcap_index *index,
			  const struct provcap_indexing *indexing,
			  GError **error);

#endif
