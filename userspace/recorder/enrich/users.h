/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares how the names of users get into a journal. Before the first record of a segment
 * that has a uid, a user.name annotation gives its name. Another follows if that changes.
 */
#ifndef PROVCAP_USERS_H
#define PROVCAP_USERS_H

#include "records/entry.h"

struct provcap_users;

struct provcap_users *provcap_users_new(void);
void provcap_users_free(struct provcap_users *users);
/* Have every name given again. */
void provcap_users_forget(struct provcap_users *users);

/*
 * Call this for every record, in order, and again for as long as it returns an annotation.
 * The caller puts each before @record, and frees it. There are at most four.
 */
struct provcap_record *
provcap_users_notice(struct provcap_users *users,
		     const struct provcap_record *record);

#endif
