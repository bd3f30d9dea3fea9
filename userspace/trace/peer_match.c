// SPDX-License-Identifier: GPL-2.0
/*
 * Twins have the same addresses, but so does any connection that reuses the ports.
 * The clocks may differ by any amount. So the connections that were opened about then
 * each vote, for the differences that would line them up with one on the other host.
 */
#include <math.h>

#include "peer_match.h"

#define NEIGHBOURS 32 /* on each side */
#define USES_MAX 16 /* of the ports of a neighbour, for its votes to count */
#define AGREEMENT 0.05 /* seconds apart, at which a vote counts half */
#define CLOSE_SECOND 0.25 /* votes */
#define ACCEPT_DELAY_MAX 120.0 /* seconds */

#define ENDS (PROVCAP_FIRST_IS_OURS | PROVCAP_SECOND_IS_OURS)

static bool leaves_host(const struct provcap_vertex *socket)
{
	const char *address = socket->addresses[0];

	return socket->traits & PROVCAP_OVER_IP &&
	       (socket->traits & ENDS) != ENDS && address &&
	       !g_str_has_prefix(address, "127.") &&
	       !g_str_has_prefix(address, "[::1]");
}

static const char *own_end(const struct provcap_vertex *socket)
{
	return socket->addresses[!(socket->traits & PROVCAP_FIRST_IS_OURS)];
}

/* The connections in @graph with the protocol and addresses of @socket. */
static GPtrArray *find_uses(const struct provcap_vertex *socket,
			    struct provcap_graph *graph)
{
	GPtrArray *uses = g_ptr_array_new();

	provcap_db_for_each(
		row, graph->db,
		"SELECT number FROM vertex WHERE first = ?1 AND second = ?2"
		" OR first = ?2 AND second = ?1",
		"tt", socket->addresses[0], socket->addresses[1]) {
		struct provcap_vertex *use =
			provcap_graph_vertex(graph, provcap_db_number(row, 0));

		if (leaves_host(use) &&
		    !strncmp(use->name, socket->name,
			     strcspn(socket->name, " ") + 1) &&
		    (graph == socket->graph) ==
			    !strcmp(own_end(use), own_end(socket)))
			g_ptr_array_add(uses, use);
	}
	return uses;
}

static double seconds_between(const struct provcap_vertex *from,
			      const struct provcap_vertex *to)
{
	return (double)(s64)(to->time - from->time) / NSEC_PER_SEC;
}

static void add_votes(GArray *votes, const struct provcap_vertex *socket,
		      const GPtrArray *uses)
{
	for (guint i = 0; i < uses->len; i++) {
		const struct provcap_vertex *use = uses->pdata[i];
		double difference = seconds_between(socket, use);

		if (use->traits & PROVCAP_OPENED)
			g_array_append_val(votes, difference);
	}
}

/* Those with the same ports come first, since they are the ones to tell apart. */
static void ask_neighbours(GArray *votes, const struct provcap_vertex *socket,
			   const GPtrArray *siblings, const GPtrArray *uses,
			   struct provcap_graph *other)
{
	struct provcap_graph *graph = socket->graph;
	guint at = 0;

	g_ptr_array_find((GPtrArray *)siblings, socket, &at);
	for (guint i = at - MIN(at, NEIGHBOURS);
	     i < MIN(siblings->len, at + NEIGHBOURS); i++) {
		if (i != at)
			add_votes(votes, siblings->pdata[i], uses);
	}
	provcap_db_for_each(
		row, graph->db,
		"SELECT * FROM (SELECT number FROM vertex WHERE number BETWEEN ?1 - 9999 AND ?1 - 1"
		" AND traits & ?2 ORDER BY number DESC LIMIT ?3) UNION ALL"
		" SELECT * FROM (SELECT number FROM vertex WHERE number BETWEEN ?1 + 1 AND ?1 + 9999"
		" AND traits & ?2 ORDER BY number LIMIT ?3)",
		"lii", (u64)socket->index, PROVCAP_OPENED, NEIGHBOURS) {
		struct provcap_vertex *neighbour =
			provcap_graph_vertex(graph, provcap_db_number(row, 0));
		g_autoptr(GPtrArray) theirs = NULL;

		if (!leaves_host(neighbour) ||
		    g_ptr_array_find((GPtrArray *)siblings, neighbour, NULL))
			continue;
		theirs = find_uses(neighbour, other);
		if (theirs->len <= USES_MAX)
			add_votes(votes, neighbour, theirs);
	}
}

/* Many votes that are only near do not outweigh a few that agree. */
static double support(const GArray *votes, double difference)
{
	double sum = 0;

	for (guint i = 0; i < votes->len; i++)
		sum += 1 /
		       (1 + pow((g_array_index(votes, double, i) - difference) /
					AGREEMENT,
				2));
	return sum;
}

/* Of the opened ones in @list, that which was opened nearest @offset after @socket. */
static struct provcap_vertex *nearest(const GPtrArray *list,
				      const struct provcap_vertex *socket,
				      double offset)
{
	struct provcap_vertex *best = NULL;
	double least = ACCEPT_DELAY_MAX;

	for (guint i = 0; i < list->len; i++) {
		struct provcap_vertex *use = list->pdata[i];
		double distance = fabs(seconds_between(socket, use) - offset);

		if (use->traits & PROVCAP_OPENED && distance < least) {
			least = distance;
			best = use;
		}
	}
	return best;
}

/* Where the votes do not decide, each likely one is taken. */
static void elect(const struct provcap_vertex *socket, const GPtrArray *uses,
		  struct provcap_graph *other, GPtrArray *twins)
{
	g_autoptr(GPtrArray) siblings = find_uses(socket, socket->graph);
	g_autoptr(GArray) votes = g_array_new(FALSE, FALSE, sizeof(double));
	g_autofree double *supports = NULL;
	double most = 0;

	add_votes(votes, socket, uses);
	ask_neighbours(votes, socket, siblings, uses, other);
	supports = g_new(double, votes->len);
	for (guint i = 0; i < votes->len; i++) {
		supports[i] = support(votes, g_array_index(votes, double, i));
		most = MAX(most, supports[i]);
	}
	for (guint i = 0; i < votes->len; i++) {
		double offset = g_array_index(votes, double, i);
		struct provcap_vertex *twin =
			supports[i] >= most - CLOSE_SECOND ?
				nearest(uses, socket, offset) :
				NULL;

		if (twin && nearest(siblings, twin, -offset) == socket &&
		    !g_ptr_array_find(twins, twin, NULL))
			g_ptr_array_add(twins, twin);
	}
}

/*
 * Add the twins of @socket in the graph of an @other host. UDP, and a connection that
 * is older than a recording, have no opening to go by, and match any that may be theirs.
 */
void provcap_twins_find(const struct provcap_vertex *socket,
			struct provcap_graph *other, GPtrArray *twins)
{
	g_autoptr(GPtrArray) uses =
		leaves_host(socket) ? find_uses(socket, other) : NULL;
	bool opened = socket->traits & PROVCAP_OPENED;
	guint before = twins->len;

	if (!uses || !uses->len)
		return;
	if (opened && uses->len <= USES_MAX * USES_MAX)
		elect(socket, uses, other, twins);
	if (twins->len > before)
		return;
	for (guint i = 0; i < uses->len; i++) {
		struct provcap_vertex *use = uses->pdata[i];

		if (!opened || !(use->traits & PROVCAP_OPENED) ||
		    uses->len > USES_MAX * USES_MAX)
			g_ptr_array_add(twins, use);
	}
}
