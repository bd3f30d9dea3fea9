/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The store of an index: its stretches, and on top of them a buffer that takes the puts. Of two
 * entries with one key, the higher counts. With no stretches, it is a store in memory.
 *
 * A full buffer becomes a new stretch. A thread writes that while the builder fills the next.
 */
#ifndef PROVCAP_INDEX_STACK_H
#define PROVCAP_INDEX_STACK_H

#include "buffer.h"
#include "stretch.h"

/* The file for a new stretch. */
struct provcap_new_file {
	int fd;
	char *temporary; /* its name while it is written, or NULL if it has none */
	char *path; /* its name afterwards */
};

struct provcap_stack {
	struct provcap_store store;
	GPtrArray *stretches; /* the oldest first */
	struct provcap_buffer *buffer;
	struct provcap_block_cache *cache;
	/*
	 * While this is set, a value that is got from below is put again. So whatever the builder
	 * has used for a stretch lasts as long as that stretch.
	 */
	bool renews;
	int failure; /* the number of the first error in writing */

	/* Private. */
	struct provcap_writing *writing;
	struct provcap_table_cursor *found; /* has the value of the last get */
	GArray *overviews; /* see overview.h */
	u64 *carried; /* a bit for each node that may be in several stretches, by its hash */
	guint carried_known; /* how many stretches that covers */
};

void provcap_stack_init(struct provcap_stack *stack);
void provcap_stack_clear(struct provcap_stack *stack);

static inline struct provcap_stretch *
provcap_stack_at(const struct provcap_stack *stack, guint index)
{
	return stack->stretches->pdata[index];
}

/*
 * Turn the buffer, together with the highest @merged stretches, into one that has @summary.
 * This takes ownership of the members of @file.
 */
void provcap_stack_write(struct provcap_stack *stack,
			 struct provcap_new_file file,
			 const struct provcap_stretch_summary *summary,
			 guint merged);
/* Wait until the stretch that is being written, if any, is among the stretches. */
void provcap_stack_wait(struct provcap_stack *stack);
bool provcap_stack_is_damaged(const struct provcap_stack *stack);

#endif
