/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the stretches that follow one another and that still fit their journal. */
#ifndef PROVCAP_INDEX_CHAIN_H
#define PROVCAP_INDEX_CHAIN_H

#include "index.h"

/*
 * Put them on the empty stack of @index, and set its graph to their end. With the lock, remove
 * the other files. Returns false if any has been left out for another reason than expiry.
 */
bool provcap_chain_load(struct provcap_index *index, bool verify);
/* Leave out the stretches of the last segment, which has turned out not to fit. */
void provcap_chain_drop_segment(struct provcap_index *index);

/* The summary of the highest stretch, or NULL. */
static inline const struct provcap_stretch_summary *
provcap_chain_last(const struct provcap_index *index)
{
	guint count = index->stack.stretches->len;

	return count ? &provcap_stack_at(&index->stack, count - 1)->summary :
		       NULL;
}

#endif
