/* SPDX-License-Identifier: GPL-2.0 */
/* Declares the rules for files: which of them matter to a reader, and which writes a read gets. */
#ifndef PROVCAP_FILE_RULES_H
#define PROVCAP_FILE_RULES_H

#include "graph/graph.h"
#include "rules.h"

/* What the journal shows of how a file is used. */
struct provcap_file_habits {
	bool changed; /* something has written to it */
	bool shared; /* it is a log, or memory, that many write to */
	bool widely_read;
	bool replaces; /* it is a new version of a file that was there before */
	u32 writer; /* the uid of its last writer */
};

/* Returns the habits of @file, which are kept in @cache. That frees its values with g_free(). */
const struct provcap_file_habits *
provcap_file_habits(GHashTable *cache, struct provcap_graph_node *file);

/* Whether @edge, from a file to a process, gives that its code. */
bool provcap_is_code(const struct provcap_graph_edge *edge);
/* Whether the command line of @process names @file, or the folder that it is in. */
bool provcap_is_named(const struct provcap_graph_node *file,
		      const struct provcap_graph_node *process);

/*
 * Whether the file that @edge reads matters to its process. @for_data is false if the process
 * is in the story only as an ancestor, or because it passed on what was typed.
 */
enum provcap_story_rule
provcap_judge_file(GHashTable *cache, const struct provcap_graph_edge *edge,
		   bool for_data);

/* The same for the file that @edge writes. */
enum provcap_story_rule
provcap_judge_written_file(GHashTable *cache,
			   const struct provcap_graph_edge *edge);

/* The moments between which @file held what it held at @moment, since and until it was emptied. */
u64 provcap_file_version_since(struct provcap_graph_node *file, u64 moment);
u64 provcap_file_version_until(struct provcap_graph_node *file, u64 moment);

#endif
