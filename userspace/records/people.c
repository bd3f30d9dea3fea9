// SPDX-License-Identifier: GPL-2.0
/* Follows the records that name users and begin sessions. */
#include "people.h"
#include "util/recent.h"

#define REMEMBERED 65536

struct session {
	bool in_container; /* it was begun there, so its login uid is not the host's */
	struct provcap_address from; /* its family is zero if there is none */
};

struct login {
	u32 session;
	u32 uid;
};

struct provcap_people {
	struct provcap_recent *names; /* by uid */
	struct provcap_recent *sessions; /* by number */
	/* By process. An annotation has no login, and may come after its process has exited. */
	struct provcap_recent *logins;
};

struct provcap_people *provcap_people_new(void)
{
	struct provcap_people people = {
		provcap_recent_new(sizeof(u32), REMEMBERED),
		provcap_recent_new(sizeof(u32), REMEMBERED),
		provcap_recent_new(sizeof(struct provcap_node), REMEMBERED),
	};

	return g_memdup2(&people, sizeof(people));
}

void provcap_people_free(struct provcap_people *people)
{
	provcap_recent_free(people->names);
	provcap_recent_free(people->sessions);
	provcap_recent_free(people->logins);
	g_free(people);
}

void provcap_people_clear(struct provcap_people *people)
{
	provcap_recent_clear(people->names);
	provcap_recent_clear(people->sessions);
	provcap_recent_clear(people->logins);
}

/* A session is described again in each segment, but only its start is sure of the address. */
static void follow_session(struct provcap_people *people,
			   const struct provcap_record *record,
			   bool in_container)
{
	const struct provcap_field *from =
		provcap_record_find(record, PROVCAP_FIELD_REMOTE);
	struct session session = { .in_container = in_container };

	if (record->type == PROVCAP_EVENT_SESSION_PRESENT &&
	    provcap_recent_get(people->sessions, &record->session))
		return;
	if (from)
		memcpy(&session.from, provcap_field_value(from),
		       sizeof(session.from));
	provcap_recent_put(people->sessions, &record->session,
			   g_memdup2(&session, sizeof(session)));
}

static struct login follow_login(struct provcap_people *people,
				 const struct provcap_record *record)
{
	struct provcap_node process = provcap_process_node(&record->process);
	struct login login = { record->session,
			       provcap_record_number(record,
						     PROVCAP_FIELD_LOGIN_UID) };
	const struct login *known;

	if (record->flags & PROVCAP_RECORD_ADDED) {
		known = provcap_recent_get(people->logins, &process);
		return known ? *known : login;
	}
	if (login.session && (record->type == PROVCAP_EVENT_PROCESS_EXEC ||
			      record->type == PROVCAP_EVENT_PROCESS_PRESENT))
		provcap_recent_put(people->logins, &process,
				   g_memdup2(&login, sizeof(login)));
	return login;
}

/*
 * Call this for every record, in order. The names are the host's, so a uid in a container
 * gets none, since it is another user there. A login uid that a container has inherited
 * from a session on the host does get one.
 */
struct provcap_person provcap_people_follow(struct provcap_people *people,
					    const struct provcap_record *record,
					    bool in_container)
{
	const struct provcap_process *process = &record->process;
	struct login login = follow_login(people, record);
	struct provcap_person person = { .session = login.session,
					 .login_uid = login.uid };
	const struct session *session;
	u32 uid;

	if (record->type == PROVCAP_EVENT_USER_NAME) {
		uid = provcap_record_number(record, PROVCAP_FIELD_USER_ID);
		provcap_recent_put(people->names, &uid,
				   provcap_record_dup_text(
					   record, PROVCAP_FIELD_USER_NAME));
	} else if (record->type == PROVCAP_EVENT_SESSION_START ||
		   record->type == PROVCAP_EVENT_SESSION_PRESENT) {
		follow_session(people, record, in_container);
	}
	if (process->pid && !in_container) {
		person.user = provcap_recent_get(people->names, &process->uid);
		if (process->euid != process->uid)
			person.effective_user = provcap_recent_get(
				people->names, &process->euid);
	}
	if (!login.session)
		return person;
	session = provcap_recent_get(people->sessions, &login.session);
	if (!(session ? session->in_container : in_container))
		person.login_user =
			provcap_recent_get(people->names, &login.uid);
	if (session && session->from.family)
		person.from = &session->from;
	return person;
}
