/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares how a reader finds the program and the parent of a record's process. To keep
 * records small, only those of forks, execs and running processes name either.
 */
#ifndef PROVCAP_PROCESSES_H
#define PROVCAP_PROCESSES_H

#include "entry.h"

#define PROVCAP_ANCESTORS_MAX 12

struct provcap_known_process {
	struct provcap_node
		node; /* as of the last record that named its program */
	char *exe; /* NULL if no record has named it */
	u64 forked; /* the time of its fork, or zero */
	u32 parent_pid; /* zero if it is not known */
	/* NULL if only the pid is known. A parent that has exited stays as it was then. */
	struct provcap_known_process *parent;

	/* The record of its exec, or of an ancestor's, or the first that described it. Or NULL. */
	struct provcap_record *start;
	/* The same for the nearest ancestor in its session that had accepted a connection. */
	struct provcap_record *service;
	u32 session;
	bool has_accepted, has_forked; /* since its last exec */
};

struct provcap_processes;

struct provcap_processes *provcap_processes_new(void);
void provcap_processes_free(struct provcap_processes *processes);
const struct provcap_known_process *
provcap_processes_follow(struct provcap_processes *processes,
			 const struct provcap_entry *entry);

/* A copy has those of the nearest ancestors, and stays as it is. Each takes NULL too. */
struct provcap_known_process *
provcap_process_copy(const struct provcap_known_process *process);
void provcap_process_free_copy(struct provcap_known_process *copy);

#endif
