// SPDX-License-Identifier: GPL-2.0
/* Passes each record to the tables that learn from it, and appends what they know to a copy. */
#include "context.h"
#include "domains.h"
#include "people.h"
#include "util/recent.h"

#define CGROUPS_REMEMBERED 16384

struct provcap_context {
	struct provcap_processes *processes;
	struct provcap_containers *containers;
	struct provcap_people *people;
	struct provcap_domains *domains;
	struct provcap_recent *units; /* by the id of a cgroup */
	struct provcap_redactor *redactor;
	u8 boot_id[PROVCAP_BOOT_ID_SIZE];
	struct provcap_described described;
	union {
		struct provcap_record record;
		u8 bytes[2 * PROVCAP_RECORD_MAX];
	};
};

struct provcap_context *provcap_context_new(struct provcap_redactor *redactor)
{
	struct provcap_context *context = g_new0(struct provcap_context, 1);

	context->processes = provcap_processes_new();
	context->containers = provcap_containers_new();
	context->people = provcap_people_new();
	context->domains = provcap_domains_new();
	context->units = provcap_recent_new(sizeof(u64), CGROUPS_REMEMBERED);
	context->redactor = redactor;
	return context;
}

void provcap_context_free(struct provcap_context *context)
{
	provcap_processes_free(context->processes);
	provcap_containers_free(context->containers);
	provcap_people_free(context->people);
	provcap_domains_free(context->domains);
	provcap_recent_free(context->units);
	g_free(context);
}

/* A NULL @value is left out. Only a forged journal can leave no room for a field. */
static void derive(struct provcap_context *context, u16 id, const void *value,
		   size_t size)
{
	if (value && context->record.size + provcap_field_span(size) <=
			     sizeof(context->bytes))
		provcap_record_append(&context->record, id, 0, value, size);
}

static void derive_text(struct provcap_context *context, u16 id,
			const char *text)
{
	derive(context, id, text, text ? strlen(text) : 0);
}

static void derive_number(struct provcap_context *context, u16 id, s64 number)
{
	if (!provcap_record_find(&context->record, id))
		derive(context, id, &number, sizeof(number));
}

static void derive_person(struct provcap_context *context,
			  struct provcap_person person)
{
	derive_text(context, PROVCAP_FIELD_USER, person.user);
	derive_text(context, PROVCAP_FIELD_EFFECTIVE_USER,
		    person.effective_user);
	if (!person.session)
		return;
	context->record.session = person.session;
	derive_number(context, PROVCAP_FIELD_LOGIN_UID, person.login_uid);
	derive_text(context, PROVCAP_FIELD_LOGIN_USER, person.login_user);
	derive_number(context, PROVCAP_FIELD_SESSION, person.session);
	derive(context, PROVCAP_FIELD_LOGIN_FROM, person.from,
	       sizeof(*person.from));
}

static void derive_parent(struct provcap_context *context,
			  const struct provcap_known_process *process)
{
	if (process->parent_pid)
		derive_number(context, PROVCAP_FIELD_PARENT_PID,
			      process->parent_pid);
	if (!process->parent)
		return;
	derive(context, PROVCAP_FIELD_PARENT_PROCESS, &process->parent->node,
	       sizeof(process->parent->node));
	derive_text(context, PROVCAP_FIELD_PARENT_EXE, process->parent->exe);
}

/*
 * As in systemd, the unit is the first part of the path that is not a slice. What lies below
 * that may be delegated, and so be named by a user.
 */
static char *unit_of(const char *cgroup)
{
	g_auto(GStrv) parts = g_strsplit(cgroup, "/", -1);

	for (char **part = parts; *part; part++) {
		if (!**part || g_str_has_suffix(*part, ".slice"))
			continue;
		if (g_regex_match_simple("\\.(service|scope|socket|mount|swap)$",
					 *part, G_REGEX_RAW, 0))
			return g_strdup(*part + (**part == '_'));
		break;
	}
	return NULL;
}

static void derive_unit(struct provcap_context *context,
			const struct provcap_record *record)
{
	g_autofree char *path =
		provcap_record_dup_text(record, PROVCAP_FIELD_CGROUP_PATH);
	u64 cgroup =
		path ? provcap_record_number(record, PROVCAP_FIELD_CGROUP) : 0;

	if (cgroup)
		provcap_recent_put(context->units, &cgroup, unit_of(path));
	derive_text(context, PROVCAP_FIELD_UNIT,
		    provcap_recent_get(context->units,
				       &record->process.cgroup));
}

static void derive_answer(struct provcap_context *context,
			  const struct provcap_record *record)
{
	g_autoptr(GString) list = NULL;
	struct provcap_dns_answer answer;
	char text[INET6_ADDRSTRLEN];

	if (!provcap_dns_parse(&answer, record))
		return;
	provcap_domains_learn(context->domains, record, &answer);
	list = g_string_new(NULL);
	for (guint i = 0; i < answer.addresses->len; i++) {
		provcap_address_host(text,
				     &g_array_index(answer.addresses,
						    struct provcap_address, i));
		g_string_append_len(list, text, (gssize)strlen(text) + 1);
	}
	derive_text(context, PROVCAP_FIELD_DNS_NAME, answer.name);
	derive(context, PROVCAP_FIELD_DNS_ADDRESSES, list->str, list->len);
	g_array_unref(answer.addresses);
}

const struct provcap_described *
provcap_context_follow(struct provcap_context *context,
		       const struct provcap_entry *entry)
{
	const struct provcap_record *record =
		context->redactor ? provcap_redact_record(context->redactor,
							  entry->record) :
				    entry->record;
	const struct provcap_known_process *process =
		provcap_processes_follow(context->processes, entry);
	struct provcap_described *described = &context->described;

	if (provcap_entry_starts_boot(entry, context->boot_id)) {
		provcap_people_clear(context->people);
		provcap_domains_clear(context->domains);
		provcap_recent_clear(context->units);
	}
	*described = (struct provcap_described){
		.entry = { &context->record, entry->origin },
		.exe = "",
		.process = process,
		.container =
			provcap_containers_follow(context->containers, entry),
	};
	if (process && process->exe &&
	    process->node.generation == record->process.exec_count)
		described->exe = process->exe;

	memcpy(context->bytes, record, record->size);
	derive_person(context, provcap_people_follow(context->people, record,
						     described->container));
	if (process)
		derive_parent(context, process);
	derive_unit(context, record);
	if (record->type == PROVCAP_EVENT_DNS_ANSWER)
		derive_answer(context, record);
	else
		derive_text(context, PROVCAP_FIELD_DOMAIN,
			    provcap_domains_follow(context->domains, record,
						   process));
	return described;
}

struct provcap_described *
provcap_described_copy(const struct provcap_described *described)
{
	const struct provcap_entry *entry = &described->entry;
	struct provcap_described copy = {
		.entry = { g_memdup2(entry->record, entry->record->size),
			   g_memdup2(entry->origin, sizeof(*entry->origin)) },
		.exe = g_strdup(described->exe),
		.process = provcap_process_copy(described->process),
	};

	if (described->container)
		copy.container = provcap_container_copy(described->container);
	return g_memdup2(&copy, sizeof(copy));
}

void provcap_described_free(struct provcap_described *copy)
{
	g_free((void *)copy->entry.record);
	g_free((void *)copy->entry.origin);
	g_free((void *)copy->exe);
	if (copy->container)
		provcap_container_unref((void *)copy->container);
	provcap_process_free_copy((void *)copy->process);
	g_free(copy);
}
