// SPDX-License-Identifier: GPL-2.0
/* Writes the opening and the closing sentences of a story. */
#include "common/text.h"
#include "narration.h"
#include "words.h"

/* The opening names this many peers, and counts the others. */
#define PEERS_NAMED 4
#define DAY (86400 * NSEC_PER_SEC)

char *provcap_story_time(u64 time, bool dated)
{
	char text[PROVCAP_TIME_MAX];

	provcap_text_time(text, time);
	return dated ? g_strdup_printf("%.10s %.8s", text, text + 11) :
		       g_strndup(text + 11, 8);
}

bool provcap_story_spans_days(const struct provcap_story *story)
{
	const GPtrArray *edges = story->trace->edges;

	for (guint i = 1; i < edges->len; i++) {
		const struct provcap_graph_edge *first = edges->pdata[0],
						*edge = edges->pdata[i];

		if (edge->time / DAY != first->time / DAY)
			return true;
	}
	return false;
}

char *provcap_story_person(const struct provcap_graph_node *process,
			   const struct provcap_graph_node *above)
{
	GString *text = g_string_new(NULL);

	if (process->user &&
	    (!above || g_strcmp0(process->user, above->user))) {
		g_string_append(text, "as ");
		provcap_append_name(text, process->user, -1);
	}
	if (process->login && (!above || process->session != above->session)) {
		g_string_append_printf(text, "%sin session %u of ",
				       text->len ? ", " : "", process->session);
		provcap_append_name(text, process->login, -1);
	}
	return g_string_free(text, FALSE);
}

const char *provcap_story_end_note(const struct provcap_story_step *step)
{
	static const char *const notes[PROVCAP_STORY_ENDS] = {
		[PROVCAP_NO_REQUEST] = "cannot tell for which request",
		[PROVCAP_KEPT_IN_MEMORY] =
			"cannot follow what it keeps in memory",
		[PROVCAP_MANY_WRITERS] = "shared with others, so not followed",
	};

	return notes[step->end];
}

/* Which of the two addresses of @node is a peer's, or -1. On loopback, that is the client's. */
static int peer_end(const struct provcap_graph_node *node)
{
	const guint both = PROVCAP_FIRST_IS_OURS | PROVCAP_SECOND_IS_OURS;

	if (!(node->traits & PROVCAP_OVER_IP) || !node->addresses[0] ||
	    (node->traits & both) == both)
		return -1;
	return node->traits & PROVCAP_FIRST_IS_OURS ? 1 : 0;
}

/* A client's port is picked at random, so it is left out. */
static char *peer_of(const struct provcap_graph_node *socket, bool with_port)
{
	const char *address = socket->addresses[peer_end(socket)];
	const char *port = strrchr(address, ':');

	return port && !with_port ? g_strndup(address, port - address) :
				    g_strdup(address);
}

static void append_actor(GString *text,
			 const struct provcap_graph_node *process, u64 time,
			 bool with_person)
{
	g_autofree char *label = provcap_node_label(process, 0);
	g_autofree char *person =
		provcap_story_person(process, with_person ? NULL : process);
	g_autofree char *when = provcap_story_time(time, true);

	g_string_append_printf(text, "%s%s%s%s at %s UTC.", label,
			       *person ? ", running " : "", person,
			       *person ? "," : "", when);
}

/* The last process to have given the target data or, going forward, the first to have got any. */
static char *tell_of_target(const struct provcap_trace *trace)
{
	const struct provcap_step *chosen = NULL;
	g_autofree char *target = NULL;
	GString *text;

	for (guint i = 0; i < trace->steps->len; i++) {
		const struct provcap_step *step = trace->steps->pdata[i];

		if (step->parent && !step->parent->parent &&
		    step->via.carries_data &&
		    step->node->kind == PROVCAP_NODE_PROCESS &&
		    (!chosen || (step->via.begin > chosen->via.begin) ==
					trace->query.backward))
			chosen = step;
	}
	if (!chosen)
		return NULL;
	target = provcap_node_label(chosen->parent->node, 0);
	text = g_string_new(NULL);
	if (chosen->parent->node->kind == PROVCAP_NODE_SOCKET &&
	    trace->query.backward)
		g_string_printf(text, "The last to send on %s was ", target);
	else if (chosen->parent->node->kind == PROVCAP_NODE_PROCESS)
		g_string_printf(text, "%s %s ", target,
				provcap_edge_phrase(&chosen->via,
						    trace->query.backward));
	else
		g_string_printf(text, "%s was %s %s ", target,
				trace->query.backward ? "last" : "first",
				provcap_edge_phrase(&chosen->via,
						    trace->query.backward));
	append_actor(text, chosen->node, chosen->via.time, true);
	return g_string_free(text, FALSE);
}

static char *tell_of_peer(const struct provcap_step *step, const char *peer,
			  bool backward)
{
	GString *text =
		g_string_new(backward ? "It came from " : "It went to ");

	provcap_append_name(text, peer, -1);
	if (step->node->domain) {
		g_string_append(text, " (");
		provcap_append_name(text, step->node->domain, -1);
		g_string_append_c(text, ')');
	}
	g_string_append(text, " through ");
	append_actor(text, step->parent->node, step->via.time,
		     step->parent->node->session);
	return g_string_free(text, FALSE);
}

static int compare_times(const void *first, const void *second)
{
	const struct provcap_step *a = *(void *const *)first,
				  *b = *(void *const *)second;

	return COMPARE(a->via.time, b->via.time);
}

GPtrArray *provcap_story_summary(const struct provcap_story *story)
{
	g_autoptr(GHashTable) told =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GPtrArray) ends = g_ptr_array_new();
	GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);
	const struct provcap_trace *trace = story->trace;
	char *opening = tell_of_target(trace);

	if (opening)
		g_ptr_array_add(sentences, opening);
	for (guint i = 0; i < trace->steps->len; i++) {
		struct provcap_step *step = trace->steps->pdata[i];

		if (step->parent &&
		    step->parent->node->kind == PROVCAP_NODE_PROCESS &&
		    !step->links->len && peer_end(step->node) >= 0)
			g_ptr_array_add(ends, step);
	}
	g_ptr_array_sort(ends, compare_times);
	for (guint i = 0; i < ends->len; i++) {
		const struct provcap_step *step = ends->pdata[i];
		g_autofree char *peer =
			peer_of(step->node, peer_end(step->node));

		if (g_hash_table_add(told, g_strdup(peer)) &&
		    g_hash_table_size(told) <= PEERS_NAMED)
			g_ptr_array_add(sentences,
					tell_of_peer(step, peer,
						     trace->query.backward));
	}
	if (g_hash_table_size(told) > PEERS_NAMED)
		g_ptr_array_add(
			sentences,
			g_strdup_printf("The story has %u more addresses.",
					g_hash_table_size(told) - PEERS_NAMED));
	return sentences;
}

/* Add to the two sets the address of each peer, and each login session, that @trace has. */
static void add_parties(const struct provcap_trace *trace, GHashTable *peers,
			GHashTable *logins)
{
	for (guint i = 0; i < trace->steps->len; i++) {
		const struct provcap_graph_node *node =
			((struct provcap_step *)trace->steps->pdata[i])->node;

		if (peer_end(node) >= 0)
			g_hash_table_add(peers, peer_of(node, false));
		if (node->session)
			g_hash_table_add(logins,
					 g_strdup_printf("%llx %u",
							 node->key.boot,
							 node->session));
	}
}

static char *tell_of_rest(const struct provcap_story *story)
{
	g_autoptr(GHashTable) peers =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) logins =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const struct provcap_trace *closure = story->closure;
	guint nodes = closure->steps->len -
		      MIN(closure->steps->len,
			  g_hash_table_size(story->trace->step_of));
	guint other_peers, other_logins;
	GString *text;

	if (!nodes && !closure->too_large)
		return g_strdup("Nothing else is possible.");
	add_parties(story->trace, peers, logins);
	other_peers = -g_hash_table_size(peers);
	other_logins = -g_hash_table_size(logins);
	add_parties(closure, peers, logins);
	other_peers += g_hash_table_size(peers);
	other_logins += g_hash_table_size(logins);

	text = g_string_new(NULL);
	g_string_printf(text,
			"Left out: %s%u other possible %s, with %u other %s",
			closure->too_large ? "at least " : "", nodes,
			nodes == 1 ? "node" : "nodes", other_peers,
			other_peers == 1 ? "peer" : "peers");
	/* A journal of release 1 has no sessions, and "0 logins" would not be true of it. */
	if (g_hash_table_size(logins))
		g_string_append_printf(text, " and %u other %s", other_logins,
				       other_logins == 1 ? "login" : "logins");
	g_string_append(text, " (--possible shows them).");
	return g_string_free(text, FALSE);
}

void provcap_story_add_footnotes(const struct provcap_story *story,
				 GPtrArray *footnotes)
{
	if (story->is_full || story->is_partial)
		g_ptr_array_add(
			footnotes,
			g_strdup(
				"The story is too large to follow to its end: narrow it with --since, --until or --depth."));
	if (story->closure->edges->len)
		g_ptr_array_add(footnotes, tell_of_rest(story));
}
