// SPDX-License-Identifier: GPL-2.0
/* Keeps two tables: the name of each uid, and when each server last read each file. */
#include "actors.h"
#include "common/text.h"
#include "edges.h"

#define NAME_SIZE 64

void provcap_actors_name_user(struct provcap_graph *graph,
			      const struct provcap_record *record)
{
	g_autofree char *name =
		provcap_record_dup_text(record, PROVCAP_FIELD_USER_NAME);
	u32 uid = provcap_record_number(record, PROVCAP_FIELD_USER_ID);

	provcap_store_put(graph, PROVCAP_TABLE_USERS, provcap_bytes_of(uid),
			  provcap_bytes_at(name ?: "", strlen(name ?: "")));
}

/* A uid in a container is not given the host's name for it. */
static const char *name_of(struct provcap_graph *graph, u32 uid, bool is_hosts)
{
	char name[NAME_SIZE] = "";

	if (!uid)
		strcpy(name, "root");
	else if (is_hosts)
		provcap_store_copy(graph, PROVCAP_TABLE_USERS,
				   provcap_bytes_of(uid), name,
				   sizeof(name) - 1);
	if (!*name)
		snprintf(name, sizeof(name), "uid %u", uid);
	return provcap_graph_intern(graph, name, strlen(name));
}

static void set_user(struct provcap_graph_node *process,
		     const struct provcap_record *record)
{
	bool is_hosts = !process->container;

	if (!process->user || process->uid != record->process.uid)
		process->user =
			name_of(process->graph, record->process.uid, is_hosts);
	process->uid = record->process.uid;
	if (process->session == record->session ||
	    record->flags & PROVCAP_RECORD_ADDED)
		return;
	process->session = record->session;
	process->login =
		record->session ?
			name_of(process->graph,
				provcap_record_number(record,
						      PROVCAP_FIELD_LOGIN_UID),
				is_hosts) :
			NULL;
}

struct provcap_actor provcap_actor_of(const struct provcap_resolved *event)
{
	const struct provcap_graph_node *socket =
		event->nodes[PROVCAP_FIELD_SOCKET];
	const struct provcap_record *record = event->record;
	const struct provcap_field *own =
		socket ? provcap_record_find(record, PROVCAP_FIELD_LOCAL) :
			 NULL;
	struct provcap_actor actor = { .thread = record->process.tid };
	char address[PROVCAP_ADDRESS_MAX];

	actor.empties = record->type == PROVCAP_EVENT_FILE_TRUNCATE &&
			!provcap_record_number(record, PROVCAP_FIELD_SIZE);
	if (socket)
		actor.socket = provcap_record_number(
			record, PROVCAP_FIELD_SOCKET_INODE);
	if (own && socket->traits & PROVCAP_OVER_IP &&
	    g_strcmp0(socket->addresses[0], socket->addresses[1])) {
		provcap_text_address(address, provcap_field_value(own));
		actor.side = g_strcmp0(address, socket->addresses[0]) ? 2 : 1;
	}
	return actor;
}

static void follow_reads(const struct provcap_resolved *event)
{
	struct provcap_graph *graph = event->graph;
	const u32 key[] = { GUINT32_TO_BE(event->object->number),
			    GUINT32_TO_BE(event->process->number) };
	struct provcap_graph_edge repeat = {
		.from = event->object,
		.to = event->process,
		.begin = graph->moment,
		.end = graph->moment,
		.time = graph->time,
		.end_time = graph->time,
		.type = PROVCAP_EVENT_FILE_READ,
		.carries_data = true,
		.inferred = PROVCAP_REPEATED_READ,
		.actor.thread = event->record->process.tid,
	};
	u64 last_read = 0;

	if (event->record->type == PROVCAP_EVENT_FILE_READ) {
		provcap_store_put(graph, PROVCAP_TABLE_READS,
				  provcap_bytes_of(key),
				  provcap_bytes_of(graph->moment));
		return;
	}
	provcap_store_copy(graph, PROVCAP_TABLE_READS, provcap_bytes_of(key),
			   &last_read, sizeof(last_read));
	if (last_read > event->object->received &&
	    !provcap_record_has_text(event->record, PROVCAP_FIELD_ACCESS, "w"))
		provcap_put_edge(&repeat);
}

/* sudo changes its uid back and forth, so only what makes an edge says who a process is. */
void provcap_actors_follow(const struct provcap_resolved *event)
{
	const struct provcap_record *record = event->record;
	struct provcap_graph_node *child = event->nodes[PROVCAP_FIELD_CHILD];

	if (provcap_event_info(record->type)->edge != PROVCAP_EDGE_NONE)
		set_user(event->process, record);
	if (child)
		set_user(child, record);
	if (record->type == PROVCAP_EVENT_SOCKET_ACCEPT ||
	    record->type == PROVCAP_EVENT_SOCKET_RECEIVE)
		event->process->traits |= PROVCAP_RECEIVES;
	if (event->process->traits & PROVCAP_RECEIVES && event->object &&
	    (record->type == PROVCAP_EVENT_FILE_READ ||
	     record->type == PROVCAP_EVENT_FILE_OPEN))
		follow_reads(event);
}
