/* SPDX-License-Identifier: GPL-2.0 */
/* Declares the summary of the login sessions in a journal. */
#ifndef PROVCAP_SESSIONS_H
#define PROVCAP_SESSIONS_H

#include "records/context.h"

struct provcap_session {
	u32 number;
	u32 uid;
	char *user; /* this and the other strings are NULL if they are not known */
	char *host;
	char *tty;
	char *program; /* the one that began it, such as sshd */
	char *container; /* in which it was begun */
	struct provcap_address from; /* its family is zero if it is not known */
	bool unprivileged; /* it was not begun by root, so its user is only a claim */
	bool start_recorded; /* if not, it began before @first_time */
	u64 first_time;
	u64 last_time;
	u64 end_time; /* when the process that began it exited, or zero */
	u64 commands; /* how many programs were run, leaving out those of the login itself */
	bool became_root;
	bool selected; /* for the caller's use */

	struct provcap_node
		leader; /* the process that began it, if that is known */
};

struct provcap_sessions {
	GPtrArray *all; /* in the order in which they first appear */
	GHashTable *by_number; /* those of the current boot */
	GHashTable *members; /* by pid; see sessions.c */
	u8 boot_id[PROVCAP_BOOT_ID_SIZE];
};

void provcap_sessions_init(struct provcap_sessions *sessions);
void provcap_sessions_clear(struct provcap_sessions *sessions);
/* Call this for every record, in order. Returns the session of its process, or NULL. */
struct provcap_session *
provcap_sessions_follow(struct provcap_sessions *sessions,
			const struct provcap_described *described);

#endif
