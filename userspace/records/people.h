/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares how a reader finds the names of users, and what is known of login sessions.
 * All of it comes from earlier records, and nothing from the machine that reads them.
 */
#ifndef PROVCAP_PEOPLE_H
#define PROVCAP_PEOPLE_H

#include "entry.h"

/* A member is NULL if it is not known. All are valid until the next record. */
struct provcap_person {
	const char *user;
	const char *effective_user;
	u32 session; /* zero if there is none, and then the rest is unset */
	u32 login_uid;
	const char *login_user;
	const struct provcap_address *from;
};

struct provcap_people;

struct provcap_people *provcap_people_new(void);
void provcap_people_free(struct provcap_people *people);
void provcap_people_clear(struct provcap_people *people);
struct provcap_person provcap_people_follow(struct provcap_people *people,
					    const struct provcap_record *record,
					    bool in_container);

#endif
