// SPDX-License-Identifier: GPL-2.0
/* Picks the steps of a story that are parties, and says of each how it took part. */
#include "parties.h"

#define PARTIES_MAX 256

/* What these accept is a login, and not a request. */
static const char *const login_servers[] = {
	"sshd",	   "sshd-session", "sshd-auth",	  "dropbear",
	"telnetd", "in.telnetd",   "mosh-server", NULL,
};

static bool is_connection(const struct provcap_step *step)
{
	return step->parent &&
	       step->parent->node->kind == PROVCAP_NODE_PROCESS &&
	       step->node->traits & PROVCAP_OVER_IP &&
	       step->node->addresses[0] && step->node->addresses[1];
}

static bool passes_screen(const struct provcap_step *step)
{
	while (step && !provcap_is_screen(step->node))
		step = step->parent;
	return step;
}

static const char *kind_of_peer(const struct provcap_step *step,
				bool we_are_client, bool backward)
{
	if (we_are_client)
		return backward ? "download" : "server";
	if (!g_strv_contains(login_servers, basename(step->parent->node->name)))
		return backward ? "request" : "client";
	return !backward && passes_screen(step) ? "terminal" : "login";
}

/* A socket's addresses are written as 192.0.2.1:80 or [2001:db8::1]:80. */
static void describe_peer(struct provcap_party *party, bool backward,
			  GStringChunk *texts)
{
	const struct provcap_step *step = party->step;
	const struct provcap_graph_node *socket = step->node;
	bool we_are_client = step->via.actor.side ?
				     step->via.actor.side == 1 :
				     socket->traits & PROVCAP_FIRST_IS_OURS;
	const char *address = socket->addresses[we_are_client];
	const char *port = strrchr(address, ':');
	int brackets = *address == '[';

	party->details[PROVCAP_PARTY_KIND] =
		kind_of_peer(step, we_are_client, backward);
	party->details[PROVCAP_PARTY_IP] =
		port ? g_string_chunk_insert_len(texts, address + brackets,
						 port - address -
							 2L * brackets) :
		       address;
	if (we_are_client) {
		party->details[PROVCAP_PARTY_PORT] = port ? port + 1 : NULL;
		party->details[PROVCAP_PARTY_HOSTNAME] = socket->domain;
	}
}

bool provcap_party_is_same(const struct provcap_party *party,
			   const struct provcap_party *other)
{
	for (int i = 0; i < PROVCAP_PARTY_DETAILS; i++) {
		if (g_strcmp0(party->details[i], other->details[i]))
			return false;
	}
	return true;
}

static void add_party(GArray *found, const struct provcap_story_step *step,
		      bool backward, GStringChunk *texts)
{
	bool is_peer = step->step.node->kind != PROVCAP_NODE_PROCESS;
	const struct provcap_graph_node *process =
		is_peer ? step->step.parent->node : step->step.node;
	struct provcap_party party = {
		.details = { [PROVCAP_PARTY_KIND] = "container",
			     [PROVCAP_PARTY_IMAGE] = process->name,
			     [PROVCAP_PARTY_IS_DATA] =
				     step->on_path_of_data ? "true" : "false" },
		.step = &step->step,
		.time = step->step.via.time,
	};

	if (process->container)
		party.details[PROVCAP_PARTY_CONTAINER] =
			process->container->details[PROVCAP_CONTAINER_NAME] ?:
				process->container
					->details[PROVCAP_CONTAINER_ID];
	if (is_peer)
		describe_peer(&party, backward, texts);
	for (guint i = 0; i < found->len; i++) {
		if (provcap_party_is_same(
			    &party,
			    &g_array_index(found, struct provcap_party, i)))
			return;
	}
	g_array_append_val(found, party);
}

static struct provcap_parties *pack(const struct provcap_party *at, guint count)
{
	size_t size = sizeof(struct provcap_parties) + count * sizeof(*at);
	struct provcap_parties *parties;
	char *text;

	for (guint i = 0; i < count; i++) {
		for (int j = 0; j < PROVCAP_PARTY_DETAILS; j++)
			size += strlen(at[i].details[j] ?: "") + 1;
	}
	parties = g_malloc(size);
	parties->count = count;
	text = (char *)&parties->at[count];
	for (guint i = 0; i < count; i++) {
		parties->at[i] = at[i];
		for (int j = 0; j < PROVCAP_PARTY_DETAILS; j++) {
			if (!at[i].details[j])
				continue;
			parties->at[i].details[j] = text;
			text = stpcpy(text, at[i].details[j]) + 1;
		}
	}
	return parties;
}

struct provcap_parties *
provcap_parties_copy(const struct provcap_parties *parties)
{
	struct provcap_parties *copy = pack(parties->at, parties->count);

	for (guint i = 0; i < copy->count; i++)
		copy->at[i].step = NULL;
	return copy;
}

/* Whether the story, going backward, enters a container at @step. */
static bool enters_container(const struct provcap_step *step)
{
	const struct provcap_step *before = step->parent;

	if (step->node->kind != PROVCAP_NODE_PROCESS || !step->node->container)
		return false;
	while (before && before->node->kind != PROVCAP_NODE_PROCESS)
		before = before->parent;
	return step->parent &&
	       (!before || before->node->container != step->node->container);
}

static int compare_times(const void *first, const void *second)
{
	return COMPARE(((const struct provcap_party *)first)->time,
		       ((const struct provcap_party *)second)->time);
}

/* A connection within the host is a party only if the story has no other beyond it. */
struct provcap_parties *provcap_parties_of(const struct provcap_story *story)
{
	g_autoptr(GArray) found =
		g_array_new(FALSE, FALSE, sizeof(struct provcap_party));
	g_autoptr(GHashTable) leading_on = g_hash_table_new(NULL, NULL);
	g_autoptr(GStringChunk) texts = g_string_chunk_new(256);
	const GPtrArray *steps = story->trace->steps;
	bool backward = story->trace->query.backward;

	for (guint i = steps->len; i--;) {
		const struct provcap_step *step = steps->pdata[i];

		if (is_connection(step) ||
		    g_hash_table_contains(leading_on, step))
			g_hash_table_add(leading_on, step->parent);
	}
	for (guint i = 0; i < steps->len && found->len < PARTIES_MAX; i++) {
		const struct provcap_step *step = steps->pdata[i];

		if (is_connection(step) ?
			    provcap_leaves_host(step->node) ||
				    !g_hash_table_contains(leading_on, step) :
			    backward && enters_container(step))
			add_party(found, steps->pdata[i], backward, texts);
	}
	g_array_sort(found, compare_times);
	return pack((void *)found->data, found->len);
}
