// SPDX-License-Identifier: GPL-2.0
/*
 * Remembers the DNS answers of each process, and gives their names to its connections.
 *
 * A process that asks a local cache over port 53 gets answers of its own. One that asks
 * nscd or systemd-resolved over a unix socket does not, and is given the names that the
 * daemon has looked up, for those addresses that have had only one.
 */
#include "domains.h"
#include "util/recent.h"

#define REMEMBERED 65536
/* How many generations of forks a lookup is inherited through. */
#define ANCESTORS_MAX 4

/* A process, whichever program it runs. */
struct asker {
	u64 start_time;
	u64 pid;
};

struct lookup_key {
	struct asker asker;
	struct provcap_address address;
	u32 zero;
};

struct lookup {
	u64 time;
	bool shared; /* the asker has had another name for the address too */
	char name[];
};

/* Over loopback both ends have the same channel, and their remote addresses differ. */
struct connection_key {
	struct provcap_node channel;
	struct provcap_address remote;
	u32 zero;
};

const size_t provcap_domain_key_sizes[] = {
	[PROVCAP_DOMAIN_LOOKUPS] = sizeof(struct lookup_key),
	/* The name that each was opened with. */
	[PROVCAP_DOMAIN_CONNECTIONS] = sizeof(struct connection_key),
	/* The channels on which something went to port 53. */
	[PROVCAP_DOMAIN_QUESTIONS] = sizeof(struct provcap_node),
	/* The asker on each channel to a daemon. */
	[PROVCAP_DOMAIN_REQUESTS] = sizeof(struct provcap_node),
	/* The one that each asker has used. */
	[PROVCAP_DOMAIN_DAEMONS] = sizeof(struct asker),
};

#define get(table, key) domains->get(domains, PROVCAP_DOMAIN_##table, key)
#define put(table, ...) \
	domains->put(domains, PROVCAP_DOMAIN_##table, __VA_ARGS__)

struct recent_domains {
	struct provcap_domains domains;
	struct provcap_recent *tables[PROVCAP_DOMAIN_TABLES];
};

static struct provcap_recent **tables_of(struct provcap_domains *domains)
{
	return ((struct recent_domains *)domains)->tables;
}

static const void *get_recent(struct provcap_domains *domains,
			      enum provcap_domain_table table, const void *key)
{
	return provcap_recent_get(tables_of(domains)[table], key);
}

static void put_recent(struct provcap_domains *domains,
		       enum provcap_domain_table table, const void *key,
		       const void *value, size_t size)
{
	provcap_recent_put(tables_of(domains)[table], key,
			   g_memdup2(value, size));
}

struct provcap_domains *provcap_domains_new(void)
{
	struct recent_domains *recent = g_new(struct recent_domains, 1);

	recent->domains = (struct provcap_domains){ get_recent, put_recent };
	for (int i = 0; i < PROVCAP_DOMAIN_TABLES; i++)
		recent->tables[i] = provcap_recent_new(
			provcap_domain_key_sizes[i], REMEMBERED);
	return &recent->domains;
}

void provcap_domains_free(struct provcap_domains *domains)
{
	for (int i = 0; i < PROVCAP_DOMAIN_TABLES; i++)
		provcap_recent_free(tables_of(domains)[i]);
	g_free(domains);
}

void provcap_domains_clear(struct provcap_domains *domains)
{
	for (int i = 0; i < PROVCAP_DOMAIN_TABLES; i++)
		provcap_recent_clear(tables_of(domains)[i]);
}

static struct asker asker_of(const struct provcap_record *record)
{
	return (struct asker){ record->process.start_time,
			       record->process.pid };
}

/* The process of @record has received @answer. Anyone can send one, so it must have been asked for. */
void provcap_domains_learn(struct provcap_domains *domains,
			   const struct provcap_record *record,
			   const struct provcap_dns_answer *answer)
{
	const struct provcap_field *channel =
		provcap_record_find(record, PROVCAP_FIELD_SOCKET);
	size_t size = strlen(answer->name) + 1;

	if (!channel || !get(QUESTIONS, provcap_field_value(channel)))
		return;
	for (guint i = 0; i < answer->addresses->len; i++) {
		struct lookup_key key = {
			asker_of(record),
			g_array_index(answer->addresses, struct provcap_address,
				      i),
			0,
		};
		const struct lookup *earlier = get(LOOKUPS, &key);
		g_autofree struct lookup *lookup =
			g_malloc0(sizeof(*lookup) + size);

		lookup->time = record->time;
		lookup->shared = earlier &&
				 (earlier->shared ||
				  strcmp(earlier->name, answer->name) != 0);
		memcpy(lookup->name, answer->name, size);
		put(LOOKUPS, &key, lookup, sizeof(*lookup) + size);
	}
}

/* A child has what its parent had looked up by the time of the fork. */
static const char *find_name(struct provcap_domains *domains,
			     const struct provcap_record *record,
			     const struct provcap_known_process *process,
			     const struct provcap_address *remote)
{
	struct lookup_key key = { asker_of(record), *remote, 0 };
	const struct asker *daemon = get(DAEMONS, &key.asker);
	const struct lookup *lookup;
	u64 known_by = U64_MAX;

	key.address.port = 0;
	for (int i = 0; i <= ANCESTORS_MAX; i++) {
		lookup = get(LOOKUPS, &key);
		if (lookup && lookup->time <= known_by)
			return lookup->name;
		/* After an exec, a process has nothing of its parent's memory. */
		if (!process || !process->parent ||
		    process->node.generation !=
			    process->parent->node.generation)
			break;
		known_by = process->forked;
		process = process->parent;
		key.asker = (struct asker){ process->node.volume,
					    process->node.number };
	}
	if (!daemon)
		return NULL;
	key.asker = *daemon;
	lookup = get(LOOKUPS, &key);
	return lookup && !lookup->shared ? lookup->name : NULL;
}

/* The daemon is whoever accepts the connection, so no one else can pose as it. */
static void follow_unix_socket(struct provcap_domains *domains,
			       const struct provcap_record *record,
			       const struct provcap_node *channel)
{
	struct asker own = asker_of(record);
	const struct asker *client;

	if (record->type == PROVCAP_EVENT_SOCKET_CONNECT) {
		g_autofree char *name = provcap_record_dup_text(
			record, PROVCAP_FIELD_REMOTE_NAME);
		bool asks = name &&
			    (g_str_has_suffix(name, "/run/nscd/socket") ||
			     g_str_has_suffix(name, "/io.systemd.Resolve"));

		put(REQUESTS, channel, asks ? &own : NULL, sizeof(own));
	} else if (record->type == PROVCAP_EVENT_SOCKET_ACCEPT) {
		client = get(REQUESTS, channel);
		if (client)
			put(DAEMONS, client, &own, sizeof(own));
	}
}

/*
 * Call this for every record, in order. Returns the name of its remote address, or NULL.
 * A TCP connection keeps the name that it was opened with, in whichever process uses it.
 */
const char *provcap_domains_follow(struct provcap_domains *domains,
				   const struct provcap_record *record,
				   const struct provcap_known_process *process)
{
	const struct provcap_field *channel =
		provcap_record_find(record, PROVCAP_FIELD_SOCKET);
	const struct provcap_field *remote =
		provcap_record_find(record, PROVCAP_FIELD_REMOTE);
	struct connection_key key = { 0 };
	const char *name;

	if (!remote) {
		if (channel)
			follow_unix_socket(domains, record,
					   provcap_field_value(channel));
		return NULL;
	}
	memcpy(&key.remote, provcap_field_value(remote), sizeof(key.remote));
	if (key.remote.port == NS_DEFAULTPORT) {
		if (channel && record->type == PROVCAP_EVENT_SOCKET_SEND)
			put(QUESTIONS, provcap_field_value(channel), "", 1);
		return NULL;
	}
	if (!channel ||
	    !provcap_record_has_text(record, PROVCAP_FIELD_PROTOCOL, "tcp"))
		return record->type == PROVCAP_EVENT_SOCKET_ACCEPT ?
			       NULL :
			       find_name(domains, record, process, &key.remote);

	memcpy(&key.channel, provcap_field_value(channel), sizeof(key.channel));
	if (record->type == PROVCAP_EVENT_SOCKET_ACCEPT)
		name = NULL;
	else if (record->type == PROVCAP_EVENT_SOCKET_CONNECT ||
		 record->flags & PROVCAP_RECORD_NEW_CHANNEL)
		name = find_name(domains, record, process, &key.remote);
	else
		return get(CONNECTIONS, &key);
	put(CONNECTIONS, &key, name, name ? strlen(name) + 1 : 0);
	return name;
}
