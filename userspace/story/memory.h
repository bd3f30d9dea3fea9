/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the timelines and the habits of files that stories have needed, so that each is loaded once. */
#ifndef PROVCAP_STORY_MEMORY_H
#define PROVCAP_STORY_MEMORY_H

#include "timeline.h"

/* It must be cleared when its graph's cache is emptied. */
struct provcap_story_memory {
	GHashTable *files;
	GHashTable *timelines; /* by node */
	size_t kept_acts;
};

void provcap_story_memory_init(struct provcap_story_memory *memory);
void provcap_story_memory_clear(struct provcap_story_memory *memory);
/*
 * The result lasts until the next call for the same node, or until the memory is trimmed. If it
 * @is_thrifty, that of a server or a channel has only the seconds around @moment.
 */
const struct provcap_timeline *
provcap_story_timeline(struct provcap_story_memory *memory,
		       struct provcap_graph_node *node, u64 moment,
		       bool is_thrifty);
void provcap_story_memory_trim(struct provcap_story_memory *memory,
			       size_t most_acts);

#endif
