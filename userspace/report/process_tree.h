/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the tree of all the processes in a journal. A process hangs under the one that
 * forked it, even if that has exited and another has adopted it.
 */
#ifndef PROVCAP_PROCESS_TREE_H
#define PROVCAP_PROCESS_TREE_H

#include "records/context.h"

/* One program that a process ran. The strings other than @id may be NULL. */
struct provcap_run {
	char id[PROVCAP_NODE_ID_MAX];
	u64 time; /* of its first record */
	u16 began_with; /* the type of that record, or process.fork if it runs its parent's */
	u32 uid, euid;
	u32 session;
	char *user;
	char *login; /* a name, or else a uid */
	char *users; /* the real and the effective user, as tables show them */
	char *exe;
	char *command;
	char *container;
};

struct provcap_tree_process {
	u32 pid;
	u64 start_time;
	GPtrArray *runs; /* at least one, the earliest first */
	u64 end_time; /* zero if no exit is recorded */
	struct provcap_tree_process *parent, *first_child, *last_child,
		*next_sibling;
	/* For the caller's use. */
	bool is_target, has_target_below;
};

struct provcap_process_tree {
	GPtrArray *all; /* in the order in which they first appear */
	GHashTable *by_pid; /* the latest with each pid, in the current boot */
	u8 boot_id[PROVCAP_BOOT_ID_SIZE];
};

void provcap_process_tree_init(struct provcap_process_tree *tree);
void provcap_process_tree_clear(struct provcap_process_tree *tree);
/* Call this for every record, in order. Returns the record's process, or NULL if it has none. */
struct provcap_tree_process *
provcap_process_tree_follow(struct provcap_process_tree *tree,
			    const struct provcap_described *described);

#endif
