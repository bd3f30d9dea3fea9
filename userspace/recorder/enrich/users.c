// SPDX-License-Identifier: GPL-2.0
/*
 * Looks up the names of the uids in records.
 *
 * Local users come from a copy of /etc/passwd, which is read again at the record of a change
 * to it. So a user who is removed before the recorder has caught up still has a name.
 * Other uids are looked up through NSS. That may wait for a server, so it has a thread.
 */
#include <pwd.h>
#include <stdio.h>

#include "annotation.h"
#include "users.h"
#include "util/error.h"

#define PASSWD "/etc/passwd"
/* The kernel gives the initial user namespace this number. */
#define INITIAL_USER_NS 0xeffffffdU
#define ENTRY_ROOM 16384
/* How long the recorder waits for NSS. An answer that takes longer is recorded late. */
#define NSS_PATIENCE (G_USEC_PER_SEC / 10)
#define NSS_LOOKUPS_MAX 8
#define RECENT_IDENTITIES 64
/* After this many heartbeats, each name is looked up again when it is next needed. */
#define REFRESH_HEARTBEATS 12

struct nss_lookup {
	GAsyncQueue *answers;
	u32 uid;
	char *name;
};

struct provcap_users {
	GHashTable *local; /* names by uid, or NULL if the file must be read */
	GHashTable *given; /* by uid, the name that the journal has last, or "" */
	GHashTable *checked; /* the uids whose names are taken to be current */
	GAsyncQueue *answers;
	unsigned int lookups; /* how many have yet to be taken from @answers */
	unsigned int heartbeats;
	/* The uids of recent records, by the first, if they are all in @checked. */
	struct identity {
		bool valid;
		u32 uid, euid, session;
	} recent[RECENT_IDENTITIES];
	u64 followed; /* the number of the record that was noticed last */
};

static GHashTable *new_names(void)
{
	return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

static void free_lookup(void *data)
{
	struct nss_lookup *lookup = data;

	g_free(lookup->name);
	g_free(lookup);
}

struct provcap_users *provcap_users_new(void)
{
	struct provcap_users *users = g_new0(struct provcap_users, 1);

	users->followed = U64_MAX;
	users->given = new_names();
	users->checked = g_hash_table_new(NULL, NULL);
	users->answers = g_async_queue_new_full(free_lookup);
	return users;
}

void provcap_users_free(struct provcap_users *users)
{
	if (!users)
		return;
	g_clear_pointer(&users->local, g_hash_table_unref);
	g_hash_table_unref(users->given);
	g_hash_table_unref(users->checked);
	g_async_queue_unref(users->answers);
	g_free(users);
}

static void check_again(struct provcap_users *users)
{
	g_hash_table_remove_all(users->checked);
	memset(users->recent, 0, sizeof(users->recent));
}

void provcap_users_forget(struct provcap_users *users)
{
	g_hash_table_remove_all(users->given);
	check_again(users);
}

/* Of two names for one uid the first counts, as it does for getpwuid(). */
static void read_local(struct provcap_users *users)
{
	FILE *file = fopen(PASSWD, "re");
	struct passwd entry, *found;
	char room[ENTRY_ROOM];

	g_clear_pointer(&users->local, g_hash_table_unref);
	users->local = new_names();
	while (file && !fgetpwent_r(file, &entry, room, sizeof(room), &found)) {
		void *uid = GUINT_TO_POINTER(entry.pw_uid);

		if (!strchr("+-", *entry.pw_name) &&
		    !g_hash_table_contains(users->local, uid))
			g_hash_table_insert(users->local, uid,
					    g_strdup(entry.pw_name));
	}
	if (file)
		fclose(file);
	check_again(users);
}

static void *ask_nss(void *data)
{
	struct nss_lookup *lookup = data;
	g_autoptr(GAsyncQueue) answers = lookup->answers;
	struct passwd entry, *found;
	char room[ENTRY_ROOM];

	if (!getpwuid_r(lookup->uid, &entry, room, sizeof(room), &found) &&
	    found)
		lookup->name = g_strdup(entry.pw_name);
	g_async_queue_push(answers, lookup);
	return NULL;
}

/* Returns an annotation, unless the journal already says that @uid has @name. */
static struct provcap_record *give(struct provcap_users *users, u32 uid,
				   const char *name, u64 time)
{
	static const struct provcap_process sensor = { .comm = "provcap" };
	struct provcap_record *annotation;

	if (!g_strcmp0(g_hash_table_lookup(users->given, GUINT_TO_POINTER(uid)),
		       name ?: ""))
		return NULL;
	g_hash_table_insert(users->given, GUINT_TO_POINTER(uid),
			    g_strdup(name ?: ""));
	annotation = provcap_annotation_new(PROVCAP_EVENT_USER_NAME, &sensor);
	annotation->time = time;
	provcap_annotation_put_number(&annotation, PROVCAP_FIELD_USER_ID, uid);
	provcap_annotation_put_string(&annotation, PROVCAP_FIELD_USER_NAME,
				      name);
	return annotation;
}

static struct provcap_record *take_answer(struct provcap_users *users,
					  guint64 patience, u64 time)
{
	struct nss_lookup *lookup =
		g_async_queue_timeout_pop(users->answers, patience);
	struct provcap_record *annotation;

	if (!lookup)
		return NULL;
	users->lookups--;
	annotation = give(users, lookup->uid, lookup->name, time);
	free_lookup(lookup);
	return annotation;
}

static bool start_lookup(struct provcap_users *users, u32 uid)
{
	struct nss_lookup *lookup = g_new0(struct nss_lookup, 1);
	GThread *thread;

	*lookup = (struct nss_lookup){ g_async_queue_ref(users->answers), uid,
				       NULL };
	thread = g_thread_try_new("provcap-users", ask_nss, lookup, NULL);
	if (!thread) {
		g_async_queue_unref(users->answers);
		g_free(lookup);
		return false;
	}
	g_thread_unref(thread);
	users->lookups++;
	return true;
}

/*
 * In a user namespace, a user can run under any of thousands of uids that are nobody's, so
 * NSS is not asked for those. The recorder waits only if NSS is not slow already.
 */
static struct provcap_record *check(struct provcap_users *users, u32 uid,
				    const struct provcap_record *record)
{
	const char *name =
		g_hash_table_lookup(users->local, GUINT_TO_POINTER(uid));

	if ((!name && record->process.user_ns != INITIAL_USER_NS) ||
	    !g_hash_table_add(users->checked, GUINT_TO_POINTER(uid)))
		return NULL;
	if (name)
		return give(users, uid, name, record->time);
	if (users->lookups == NSS_LOOKUPS_MAX || !start_lookup(users, uid))
		return NULL;
	return users->lookups == 1 ?
		       take_answer(users, NSS_PATIENCE, record->time) :
		       NULL;
}

static bool is_about_passwd(const struct provcap_record *record)
{
	return provcap_record_has_text(record, PROVCAP_FIELD_PATH, PASSWD) &&
	       !provcap_record_has_flag(record, PROVCAP_VALUE_OTHER_ROOT);
}

/*
 * A write is recorded before it is done, and a policy can hide a change. So the file is
 * also read again at the next heartbeat after a write, and once a minute.
 */
static bool outdates_names(struct provcap_users *users,
			   const struct provcap_record *record)
{
	switch (record->type) {
	case PROVCAP_EVENT_FILE_WRITE:
		if (!is_about_passwd(record))
			return false;
		users->heartbeats = REFRESH_HEARTBEATS - 1;
		return true;
	case PROVCAP_EVENT_FILE_RENAME:
		return is_about_passwd(record);
	case PROVCAP_EVENT_SENSOR_HEARTBEAT:
		users->heartbeats =
			(users->heartbeats + 1) % REFRESH_HEARTBEATS;
		return !users->heartbeats;
	default:
		return false;
	}
}

static bool is_recent(const struct provcap_users *users,
		      const struct provcap_record *record)
{
	const struct provcap_process *process = &record->process;
	const struct identity *recent =
		&users->recent[process->uid % RECENT_IDENTITIES];

	return recent->valid && recent->uid == process->uid &&
	       recent->euid == process->euid &&
	       recent->session == record->session;
}

static struct provcap_record *check_all(struct provcap_users *users,
					const struct provcap_record *record)
{
	const struct provcap_process *process = &record->process;
	struct provcap_record *annotation =
		check(users, process->uid, record) ?:
			check(users, process->euid, record);

	if (!annotation && record->session)
		annotation = check(
			users,
			provcap_record_number(record, PROVCAP_FIELD_LOGIN_UID),
			record);
	users->recent[process->uid % RECENT_IDENTITIES] = (struct identity){
		!annotation && process->user_ns == INITIAL_USER_NS,
		process->uid, process->euid, record->session
	};
	return annotation;
}

struct provcap_record *provcap_users_notice(struct provcap_users *users,
					    const struct provcap_record *record)
{
	struct provcap_record *annotation = NULL;

	if (users->followed != record->seq) {
		users->followed = record->seq;
		if (outdates_names(users, record) || !users->local)
			read_local(users);
		if (users->lookups)
			annotation = take_answer(users, 0, record->time);
	}
	if (annotation || !record->process.pid || is_recent(users, record))
		return annotation;
	return check_all(users, record);
}
