// SPDX-License-Identifier: GPL-2.0
/*
 * Sums up each login session from the records of its processes.
 *
 * A session begins as root, and sshd or login runs PAM's scripts in it before it changes to
 * the user. Those are not the user's commands, and do not mean that the user became root.
 * So a process counts only once it, or an ancestor in the session, has had the login uid.
 */
#include "sessions.h"

/* What is known of a process that counts. A child inherits it. */
enum membership {
	ACTS_FOR_USER = 1 << 0,
	/* It runs a set-uid root program, which alone is not becoming root: think of passwd. */
	RUNS_SETUID = 1 << 1,
};

static void free_session(void *data)
{
	struct provcap_session *session = data;

	g_free(session->user);
	g_free(session->host);
	g_free(session->tty);
	g_free(session->program);
	g_free(session->container);
	g_free(session);
}

void provcap_sessions_init(struct provcap_sessions *sessions)
{
	*sessions = (struct provcap_sessions){
		.all = g_ptr_array_new_with_free_func(free_session),
		.by_number = g_hash_table_new(NULL, NULL),
		.members = g_hash_table_new(NULL, NULL),
	};
}

void provcap_sessions_clear(struct provcap_sessions *sessions)
{
	g_ptr_array_unref(sessions->all);
	g_hash_table_unref(sessions->by_number);
	g_hash_table_unref(sessions->members);
}

static struct provcap_session *find_or_add(struct provcap_sessions *sessions,
					   const struct provcap_entry *entry)
{
	const struct provcap_record *record = entry->record;
	void *number = GUINT_TO_POINTER(record->session);
	struct provcap_session *session =
		g_hash_table_lookup(sessions->by_number, number);

	if (session)
		return session;
	session = g_new0(struct provcap_session, 1);
	session->number = record->session;
	session->uid = provcap_record_number(record, PROVCAP_FIELD_LOGIN_UID);
	session->host = g_strdup(entry->origin->host);
	session->first_time = record->time;
	session->became_root = !session->uid;
	g_ptr_array_add(sessions->all, session);
	g_hash_table_insert(sessions->by_number, number, session);
	return session;
}

static void follow_start(struct provcap_session *session,
			 const struct provcap_described *described)
{
	const struct provcap_record *record = described->entry.record;
	const struct provcap_field *from =
		provcap_record_find(record, PROVCAP_FIELD_REMOTE);
	char *const *container =
		described->container ? described->container->details : NULL;

	session->leader = provcap_process_node(&record->process);
	session->start_recorded = record->type == PROVCAP_EVENT_SESSION_START;
	session->unprivileged = session->start_recorded && record->process.euid;
	session->program = *described->exe ?
				   g_strdup(described->exe) :
				   g_strndup(record->process.comm,
					     sizeof(record->process.comm));
	if (container)
		session->container =
			g_strdup(container[PROVCAP_CONTAINER_NAME] ?:
					 container[PROVCAP_CONTAINER_ID]);
	if (from)
		memcpy(&session->from, provcap_field_value(from),
		       sizeof(session->from));
}

static guint membership_of(const struct provcap_sessions *sessions, u32 pid)
{
	return GPOINTER_TO_UINT(
		g_hash_table_lookup(sessions->members, GUINT_TO_POINTER(pid)));
}

static void set_membership(struct provcap_sessions *sessions, u32 pid,
			   guint membership)
{
	if (membership)
		g_hash_table_insert(sessions->members, GUINT_TO_POINTER(pid),
				    GUINT_TO_POINTER(membership));
	else
		g_hash_table_remove(sessions->members, GUINT_TO_POINTER(pid));
}

/* Returns the membership of the process once it runs the program in @record. */
static guint follow_program(struct provcap_session *session,
			    const struct provcap_record *record,
			    guint membership)
{
	const struct provcap_process *process = &record->process;

	session->commands += record->type == PROVCAP_EVENT_PROCESS_EXEC;
	if (!process->euid && (!process->uid || membership & RUNS_SETUID))
		session->became_root |= record->type ==
						PROVCAP_EVENT_PROCESS_EXEC ||
					!process->uid;
	return ACTS_FOR_USER | (process->euid ? 0 : RUNS_SETUID);
}

static void follow_process(struct provcap_sessions *sessions,
			   struct provcap_session *session,
			   const struct provcap_record *record)
{
	const struct provcap_field *child =
		provcap_record_find(record, PROVCAP_FIELD_CHILD);
	bool is_present = record->type == PROVCAP_EVENT_PROCESS_PRESENT;
	u32 pid = record->process.pid;
	guint membership = membership_of(sessions, pid);

	if (record->type == PROVCAP_EVENT_SESSION_START)
		membership = 0;
	if (is_present)
		membership |= ACTS_FOR_USER &
			      membership_of(sessions,
					    provcap_record_number(
						    record,
						    PROVCAP_FIELD_PARENT_PID));
	if (record->process.uid == session->uid)
		membership |= ACTS_FOR_USER;
	if (membership &&
	    (is_present || record->type == PROVCAP_EVENT_PROCESS_EXEC))
		membership = follow_program(session, record, membership);
	if (child)
		set_membership(sessions,
			       ((const struct provcap_node *)
					provcap_field_value(child))
				       ->number,
			       membership);
	set_membership(sessions, pid,
		       record->type == PROVCAP_EVENT_PROCESS_EXIT ? 0 :
								    membership);
}

struct provcap_session *
provcap_sessions_follow(struct provcap_sessions *sessions,
			const struct provcap_described *described)
{
	const struct provcap_record *record = described->entry.record;
	struct provcap_session *session;

	if (provcap_entry_starts_boot(&described->entry, sessions->boot_id)) {
		g_hash_table_remove_all(sessions->by_number);
		g_hash_table_remove_all(sessions->members);
	}
	if (!record->session || record->flags & PROVCAP_RECORD_ADDED)
		return NULL;
	session = find_or_add(sessions, &described->entry);
	session->last_time = record->time;
	if (!session->user)
		session->user = provcap_record_dup_text(
			record, PROVCAP_FIELD_LOGIN_USER);
	if (!session->tty)
		session->tty =
			provcap_record_dup_text(record, PROVCAP_FIELD_TTY);
	if (!session->program &&
	    (record->type == PROVCAP_EVENT_SESSION_START ||
	     record->type == PROVCAP_EVENT_SESSION_PRESENT))
		follow_start(session, described);
	if (record->type == PROVCAP_EVENT_PROCESS_EXIT &&
	    record->process.pid == session->leader.number &&
	    record->process.start_time == session->leader.volume)
		session->end_time = record->time;
	follow_process(sessions, session, record);
	return session;
}
