// SPDX-License-Identifier: GPL-2.0
/*
 * Matches a connection in one host's graph with the same connection in another's.
 *
 * A TCP connection is matched by its handshake (see graph/joins.h). Without that, as in a
 * journal of release 1 or behind a firewall that rewrites sequence numbers, only addresses
 * are left. The two ends have the same addresses, but so does each connection that reuses the ports, and
 * the two clocks may differ by any amount. So the offset between the clocks is estimated.
 * Each connection that was opened at about the same time votes for every offset that would
 * line it up with one on the other host. The offset with the most support picks the match.
 */
#include <math.h>

#include "graph/find.h"
#include "graph/joins.h"
#include "peer_match.h"

/* How many connections before the one in question vote, and how many after it. */
#define NEIGHBOURS 32
/* A neighbour whose ports were used more often than this is too ambiguous to vote. */
#define USES_MAX 16
/* A vote gives half its support to an offset that is this many seconds from its own. */
#define AGREEMENT 0.05
/* An offset whose support is within this of the best is taken as well. */
#define RUNNER_UP_MARGIN 0.25
/* No more nodes than this are asked for further translations of one connection. */
#define ENDS_MAX 256

static const char *own_end(const struct provcap_graph_node *socket)
{
	return socket->addresses[!(socket->traits & PROVCAP_FIRST_IS_OURS)];
}

/* The connections in @graph with the protocol and addresses of @socket, seen from that host. */
static GPtrArray *find_uses(const struct provcap_graph_node *socket,
			    struct provcap_graph *graph)
{
	struct provcap_node_query query = { .lookup = PROVCAP_HAS_ADDRESSES,
					    .text = socket->addresses[0],
					    .other = socket->addresses[1] };
	g_autoptr(GPtrArray) found = provcap_find_nodes(graph, query);
	GPtrArray *uses = g_ptr_array_new();

	for (guint i = 0; i < found->len; i++) {
		struct provcap_graph_node *use = found->pdata[i];

		if (provcap_leaves_host(use) &&
		    !strncmp(use->name, socket->name,
			     strcspn(socket->name, " ") + 1) &&
		    (graph == socket->graph) ==
			    !strcmp(own_end(use), own_end(socket)))
			g_ptr_array_add(uses, use);
	}
	return uses;
}

static double seconds_between(const struct provcap_graph_node *from,
			      const struct provcap_graph_node *to)
{
	return (double)(s64)(to->time - from->time) / NSEC_PER_SEC;
}

static void add_votes(GArray *votes, const struct provcap_graph_node *socket,
		      const GPtrArray *uses)
{
	for (guint i = 0; i < uses->len; i++) {
		const struct provcap_graph_node *use = uses->pdata[i];
		double difference = seconds_between(socket, use);

		if (use->traits & PROVCAP_OPENED)
			g_array_append_val(votes, difference);
	}
}

/*
 * Collect the votes of the connections around @socket. Its @siblings, which are the others
 * with its addresses on its host, always vote, since they are the ones to be told apart.
 */
static void ask_neighbours(GArray *votes,
			   const struct provcap_graph_node *socket,
			   const GPtrArray *siblings, const GPtrArray *uses,
			   struct provcap_graph *other)
{
	struct provcap_node_query query = { .lookup = PROVCAP_OPENED_BEFORE,
					    .number = socket->number,
					    .limit = NEIGHBOURS };
	g_autoptr(GPtrArray) neighbours =
		provcap_find_nodes(socket->graph, query);
	guint at = 0;

	g_ptr_array_find((GPtrArray *)siblings, socket, &at);
	for (guint i = at - MIN(at, NEIGHBOURS);
	     i < MIN(siblings->len, at + NEIGHBOURS); i++) {
		if (i != at)
			add_votes(votes, siblings->pdata[i], uses);
	}
	query.lookup = PROVCAP_OPENED_AFTER;
	provcap_add_nodes(socket->graph, query, neighbours);
	for (guint i = 0; i < neighbours->len; i++) {
		struct provcap_graph_node *neighbour = neighbours->pdata[i];
		g_autoptr(GPtrArray) theirs = NULL;

		if (!provcap_leaves_host(neighbour) ||
		    g_ptr_array_find((GPtrArray *)siblings, neighbour, NULL))
			continue;
		theirs = find_uses(neighbour, other);
		if (theirs->len <= USES_MAX)
			add_votes(votes, neighbour, theirs);
	}
}

/* Support falls off steeply, so that a few votes that agree outweigh many that are only near. */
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

/* The connection in @list whose opening is nearest to @offset seconds after that of @socket. */
static struct provcap_graph_node *
nearest(const GPtrArray *list, const struct provcap_graph_node *socket,
	double offset)
{
	struct provcap_graph_node *best = NULL;
	double least = PROVCAP_ACCEPT_SECONDS_MAX;

	for (guint i = 0; i < list->len; i++) {
		struct provcap_graph_node *use = list->pdata[i];
		double distance = fabs(seconds_between(socket, use) - offset);

		if (use->traits & PROVCAP_OPENED && distance < least) {
			least = distance;
			best = use;
		}
	}
	return best;
}

/* Add the best supported of @uses to @matches. If the votes are close, add each contender. */
static void elect(const struct provcap_graph_node *socket,
		  const GPtrArray *uses, struct provcap_graph *other,
		  GPtrArray *matches)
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
		struct provcap_graph_node *match =
			supports[i] >= most - RUNNER_UP_MARGIN ?
				nearest(uses, socket, offset) :
				NULL;

		if (match && nearest(siblings, match, -offset) == socket &&
		    !g_ptr_array_find(matches, match, NULL))
			g_ptr_array_add(matches, match);
	}
}

/*
 * Add to @matches the other end of @socket, from the graph of an @other host. UDP has no
 * opening whose time could be compared, and nor has a connection that is older than its
 * journal. Those match every node with the right addresses that could be their other end.
 */
static void match_addresses(const struct provcap_graph_node *socket,
			    struct provcap_graph *other, GPtrArray *matches)
{
	g_autoptr(GPtrArray) uses =
		provcap_leaves_host(socket) ? find_uses(socket, other) : NULL;
	bool opened = socket->traits & PROVCAP_OPENED;
	guint before = matches->len;

	if (!uses || !uses->len)
		return;
	if (opened && uses->len <= USES_MAX * USES_MAX)
		elect(socket, uses, other, matches);
	if (matches->len > before)
		return;
	for (guint i = 0; i < uses->len; i++) {
		struct provcap_graph_node *use = uses->pdata[i];

		if (!opened || !(use->traits & PROVCAP_OPENED) ||
		    uses->len > USES_MAX * USES_MAX)
			g_ptr_array_add(matches, use);
	}
}

/*
 * Returns the other nodes of the connection @socket, in any graph of @query. A datagram may be
 * translated on one host and again on the next, so the search goes on from each new node.
 * It compares addresses only once, because all the later uses of a port would follow.
 */
GPtrArray *provcap_find_other_ends(struct provcap_graph_node *socket,
				   const struct provcap_trace_query *query)
{
	const GPtrArray *graphs = query->peers ?: query->graphs;
	GPtrArray *ends = g_ptr_array_new();

	g_ptr_array_add(ends, socket);
	for (guint i = 0; i < MIN(ends->len, ENDS_MAX); i++) {
		const struct provcap_graph_node *end = ends->pdata[i];

		for (guint j = 0;
		     end->traits & PROVCAP_OVER_IP && j < graphs->len; j++) {
			struct provcap_graph *graph = graphs->pdata[j];
			guint before = ends->len;

			provcap_joins_find(end, graph, ends);
			if (end->graph == socket->graph &&
			    graph != socket->graph && ends->len == before &&
			    (!i || !(end->traits & PROVCAP_OPENED)))
				match_addresses(end, graph, ends);
		}
	}
	g_ptr_array_remove_index(ends, 0);
	return ends;
}
