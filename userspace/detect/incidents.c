// SPDX-License-Identifier: GPL-2.0
/* Keeps one table, from the hash of an act or of a node to the open alert that has it. */
#include "incidents.h"
#include "util/bytes.h"

#define OPEN_TIME (3600 * NSEC_PER_SEC)
#define OPEN_BYTES_MAX (32 << 20)
/* After so many matches of one act, the next are counted without their stories. */
#define JUDGED_MAX 20
/* One rule raises so many alerts for one program and user, and then only counts. */
#define ALERTS_MAX 50

struct incident {
	GPtrArray *alerts;
	GArray *keys; /* of the entries that may be its own */
	u64 time;
};

struct entry {
	u64 key;
	struct incident *incident;
	struct provcap_alert *alert; /* the latest */
	guint count;
};

struct provcap_incidents {
	GHashTable *entries;
	GQueue open; /* the oldest first */
	size_t bytes;
	u64 seed; /* so that nobody can make an act pass for another */
};

/* Each is that of a match, and covers all that the one before does. */
struct keys {
	u64 actor; /* the rule, the program and the user */
	u64 act; /* the login, the container, and the command line or the object */
	u64 exact; /* the party */
};

struct provcap_incidents *provcap_incidents_new(void)
{
	struct provcap_incidents *incidents =
		g_new0(struct provcap_incidents, 1);

	incidents->entries = g_hash_table_new_full(g_int64_hash, g_int64_equal,
						   NULL, g_free);
	incidents->seed = (u64)g_random_int() << 32 | g_random_int();
	return incidents;
}

void provcap_incidents_free(struct provcap_incidents *incidents)
{
	GPtrArray *alerts;

	while ((alerts = provcap_incidents_close(incidents, U64_MAX)))
		g_ptr_array_unref(alerts);
	g_hash_table_unref(incidents->entries);
	g_free(incidents);
}

static void mix(u64 *hash, const void *bytes, size_t size)
{
	*hash = XXH3_64bits_withSeed(bytes, size, *hash);
}

static void mix_text(u64 *hash, const char *text)
{
	mix(hash, text ?: "", strlen(text ?: ""));
}

/* The port of a client changes each time, and so is left out. */
static void mix_field(u64 *hash, const struct provcap_record *record, u16 id)
{
	const struct provcap_field *field =
		record ? provcap_record_find(record, id) : NULL;
	const struct provcap_address *address =
		field ? provcap_field_value(field) : NULL;

	if (field && (id == PROVCAP_FIELD_LOGIN_FROM ||
		      (id == PROVCAP_FIELD_REMOTE &&
		       record->type != PROVCAP_EVENT_SOCKET_CONNECT &&
		       record->type != PROVCAP_EVENT_SOCKET_FAIL)))
		mix(hash, address->bytes, sizeof(address->bytes));
	else if (field)
		mix(hash, provcap_field_value(field), field->size);
}

static void mix_act(u64 *hash, const struct provcap_event *event)
{
	static const u16 objects[] = { PROVCAP_FIELD_PATH, PROVCAP_FIELD_REMOTE,
				       PROVCAP_FIELD_DNS_NAME,
				       PROVCAP_FIELD_NAME };
	const struct provcap_described *described = event->described;
	const struct provcap_record *record = described->entry.record;

	if (event->source == PROVCAP_FROM_AUDIT_SYSCALL ||
	    record->type == PROVCAP_EVENT_PROCESS_EXEC ||
	    event->source == PROVCAP_FROM_RECORD)
		mix_field(hash,
			  described->process ? described->process->start : NULL,
			  PROVCAP_FIELD_ARGV);
	mix_field(hash, record, PROVCAP_FIELD_LOGIN_UID);
	mix_field(hash, record, PROVCAP_FIELD_LOGIN_FROM);
	if (described->container)
		mix_text(hash,
			 described->container->details[PROVCAP_CONTAINER_ID]);
	for (size_t i = 0; event->source != PROVCAP_FROM_AUDIT_SYSCALL &&
			   i < G_N_ELEMENTS(objects);
	     i++)
		mix_field(hash, record, objects[i]);
}

static struct keys keys_of(const struct provcap_incidents *incidents,
			   const struct provcap_rule_match *match)
{
	const struct provcap_event *event = match->event;
	bool is_sensors = event->source == PROVCAP_FROM_SENSOR;
	u64 hash = incidents->seed ^ (uintptr_t)match->rule;
	struct keys keys;

	mix_text(&hash, is_sensors ? event->detail : event->described->exe);
	if (!is_sensors)
		mix(&hash, &event->described->entry.record->process.uid,
		    sizeof(u32));
	keys.actor = hash++;
	if (!is_sensors)
		mix_act(&hash, event);
	keys.act = hash++;
	if (match->party && match->rule->level >= PROVCAP_MEDIUM) {
		mix_text(&hash, match->party->details[PROVCAP_PARTY_IP]);
		mix_text(&hash, match->party->details[PROVCAP_PARTY_CONTAINER]);
	}
	keys.exact = hash;
	return keys;
}

static struct entry *entry_of(struct provcap_incidents *incidents, u64 key)
{
	return g_hash_table_lookup(incidents->entries, &key);
}

/* Count @match on the alert of @entry, if that has been used @least times. */
static bool count_on(const struct entry *entry, guint least,
		     const struct provcap_rule_match *match)
{
	if (!entry || entry->count < least)
		return false;
	entry->alert->count++;
	entry->alert->last_time = MAX(entry->alert->last_time, match->time);
	return true;
}

bool provcap_incidents_count(struct provcap_incidents *incidents,
			     const struct provcap_rule_match *match)
{
	struct keys keys = keys_of(incidents, match);
	struct entry *act = entry_of(incidents, keys.act);

	if (!count_on(entry_of(incidents, keys.exact), 0, match) &&
	    !count_on(entry_of(incidents, keys.actor), ALERTS_MAX, match))
		return false;
	if (act)
		act->count++;
	return true;
}

bool provcap_incidents_count_unjudged(struct provcap_incidents *incidents,
				      const struct provcap_rule_match *match)
{
	return count_on(entry_of(incidents, keys_of(incidents, match).act),
			JUDGED_MAX, match);
}

static void enter(struct provcap_incidents *incidents, u64 key,
		  struct incident *incident, struct provcap_alert *alert)
{
	struct entry *entry = entry_of(incidents, key);

	if (!entry) {
		entry = g_new0(struct entry, 1);
		entry->key = key;
		g_hash_table_add(incidents->entries, entry);
	}
	entry->incident = incident;
	entry->alert = alert;
	entry->count++;
	g_array_append_val(incident->keys, key);
}

/* Of several incidents that an alert is tied to, it joins the oldest. */
static struct incident *incident_for(struct provcap_incidents *incidents,
				     const struct provcap_alert *alert)
{
	struct incident *incident = NULL;

	for (guint i = 0; i < alert->ties->len; i++) {
		const struct entry *entry =
			entry_of(incidents, g_array_index(alert->ties, u64, i));

		if (entry &&
		    (!incident || entry->incident->time < incident->time))
			incident = entry->incident;
	}
	if (incident)
		return incident;
	incident = g_new(struct incident, 1);
	*incident = (struct incident){
		g_ptr_array_new_with_free_func(provcap_alert_free),
		g_array_new(FALSE, FALSE, sizeof(u64)), alert->time
	};
	g_queue_push_tail(&incidents->open, incident);
	return incident;
}

void provcap_incidents_add(struct provcap_incidents *incidents,
			   const struct provcap_rule_match *match,
			   struct provcap_alert *alert)
{
	struct incident *incident = incident_for(incidents, alert);
	struct keys keys = keys_of(incidents, match);

	g_ptr_array_add(incident->alerts, alert);
	alert->incident = g_strdup(
		((struct provcap_alert *)incident->alerts->pdata[0])->id);
	incidents->bytes += alert->size;
	enter(incidents, keys.actor, incident, alert);
	enter(incidents, keys.act, incident, alert);
	enter(incidents, keys.exact, incident, alert);
	for (guint i = 0; i < alert->ties->len; i++)
		enter(incidents, g_array_index(alert->ties, u64, i), incident,
		      alert);
}

/* A clock that is set back ends an incident too. */
GPtrArray *provcap_incidents_close(struct provcap_incidents *incidents, u64 now)
{
	struct incident *incident =
		incidents->open.head ? incidents->open.head->data : NULL;
	GPtrArray *alerts;

	if (!incident ||
	    (MAX(now, incident->time) - MIN(now, incident->time) < OPEN_TIME &&
	     incidents->bytes <= OPEN_BYTES_MAX))
		return NULL;
	g_queue_pop_head(&incidents->open);
	for (guint i = 0; i < incident->keys->len; i++) {
		const struct entry *entry = entry_of(
			incidents, g_array_index(incident->keys, u64, i));

		if (entry && entry->incident == incident)
			g_hash_table_remove(incidents->entries, entry);
	}
	alerts = incident->alerts;
	for (guint i = 0; i < alerts->len; i++)
		incidents->bytes -=
			((struct provcap_alert *)alerts->pdata[i])->size;
	g_array_unref(incident->keys);
	g_free(incident);
	return alerts;
}
