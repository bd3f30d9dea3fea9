// SPDX-License-Identifier: GPL-2.0
/*
 * Tests each gap against the nodes that a trace has reached.
 *
 * Going backward, the first missing edge on any path to the target must lead into a node
 * that was reached, no later than the moment up to which that node matters. Going forward,
 * it must lead out of one, no earlier than that moment. So a gap counts only if some
 * reached node existed during it, still mattered then, and is within its scope. If no gap
 * counts, the missing records would add no node to the trace.
 */
#include "completeness.h"
#include "graph/joins.h"
#include "peer_match.h"

/* Gaps of one cause are told as one if they are this close, or if there are too many. */
#define MERGE_WITHIN (10 * NSEC_PER_SEC)
#define CAVEATS_MAX 5
#define CLOCKS_DIFFER (3600 * NSEC_PER_SEC)

/* The kernel stamps files from a clock that lags by up to a tick. FAT counts in 2 s. */
#define CTIME_LAG (NSEC_PER_SEC / 50)
#define COARSE_CTIME_LAG (2 * NSEC_PER_SEC)

/* One part of a gap: either its missing events, or the time for which they last. */
struct stretch {
	const struct provcap_gap *gap;
	struct provcap_instant begin;
	struct provcap_instant end;
	guint any_of_kinds; /* every node of these kinds is within its scope */
	bool inherited; /* so is each process that began after the gap did */
};

static bool is_in_window(const struct provcap_trace_query *query,
			 const struct stretch *stretch)
{
	/* The clock may have been set back in between. */
	return MIN(stretch->begin.time, stretch->end.time) <= query->until &&
	       MAX(stretch->begin.time, stretch->end.time) >= query->since;
}

static bool exists_during(const struct provcap_graph_node *node,
			  const struct stretch *stretch)
{
	/* A file that has no lasting identity can still outlast the boot that it was seen in. */
	bool persists = node->key.identity.flags & PROVCAP_NODE_PERSISTENT ||
			(node->traits & PROVCAP_UNSTABLE_IDENTITY &&
			 node->time <= stretch->gap->begin.time);

	return (persists || !stretch->gap->boot ||
		node->key.boot == stretch->gap->boot) &&
	       node->born < stretch->end.moment &&
	       node->ended >= stretch->begin.moment;
}

/* The kernel makes up the content of these, so nothing that was written is in them. */
static bool is_kernel_made(const struct provcap_graph_node *file)
{
	if (file->key.identity.flags & PROVCAP_NODE_PERSISTENT)
		return false;
	return g_str_has_prefix(file->name, "/proc/") ||
	       g_str_has_prefix(file->name, "/sys/") ||
	       !strcmp(file->name, "/dev/provcap");
}

/*
 * Whether @file is known not to have been written during the downtime, because it was
 * seen afterwards with a status change time from before. Without this, each reboot would
 * cast doubt on every library, and so on every later trace.
 */
static bool stayed_unchanged(const struct provcap_graph_node *file,
			     const struct stretch *stretch)
{
	u64 ctime = file->unchanged.since;

	if (stretch->gap->cause != PROVCAP_GAP_DOWNTIME ||
	    file->kind != PROVCAP_NODE_FILE)
		return false;
	return is_kernel_made(file) ||
	       (ctime && file->unchanged.seen >= stretch->gap->end.moment &&
		ctime + (ctime % NSEC_PER_SEC ? CTIME_LAG : COARSE_CTIME_LAG) <
			stretch->gap->begin.time);
}

/* Whether data that the node of @step received during @stretch can have reached the target. */
static bool still_mattered(const struct provcap_step *step,
			   const struct stretch *stretch)
{
	/* A file that was joined to its later identity is vouched for by that. */
	for (const struct provcap_step *same = step; same;
	     same = same->via.inferred == PROVCAP_SAME_FILE ? same->parent :
							      NULL) {
		if (stayed_unchanged(same->node, stretch))
			return false;
	}
	return step->moment >= stretch->begin.moment ||
	       (stretch->gap->unseen && step->repeats_until &&
		step->repeats_until >= stretch->begin.time);
}

static bool could_touch(const struct provcap_trace *trace,
			const struct stretch *stretch,
			const struct provcap_step *step)
{
	bool backward = trace->query.backward;
	const struct provcap_graph_node *node = step->node;

	if (!step->followed || !exists_during(node, stretch))
		return false;
	if (backward ? !still_mattered(step, stretch) :
		       step->moment > stretch->end.moment)
		return false;
	if (stretch->inherited && node->kind == PROVCAP_NODE_PROCESS &&
	    node->born >= stretch->gap->begin.moment)
		return true;
	return stretch->any_of_kinds & BIT(node->kind % 32) ||
	       provcap_scope_has_node(&stretch->gap->scope, node,
				      backward ? PROVCAP_SINK : PROVCAP_SOURCE);
}

/* The connections that the trace could not follow to any other host. */
static GPtrArray *find_loose_ends(const struct provcap_trace *trace)
{
	g_autoptr(GHashTable) matched = g_hash_table_new(NULL, NULL);
	GPtrArray *sockets = g_ptr_array_new();

	for (guint i = 0; i < trace->edges->len; i++) {
		const struct provcap_graph_edge *edge = trace->edges->pdata[i];

		if (edge->type == PROVCAP_NETWORK_EDGE) {
			g_hash_table_add(matched, edge->from);
			g_hash_table_add(matched, edge->to);
		}
	}
	for (guint i = 0; i < trace->steps->len; i++) {
		const struct provcap_step *step = trace->steps->pdata[i];

		if (provcap_leaves_host(step->node) &&
		    !g_hash_table_contains(matched, step->node))
			g_ptr_array_add(sockets, step->node);
	}
	return sockets;
}

static bool has_network_events(const struct provcap_scope *scope)
{
	return provcap_scope_has_type(scope, PROVCAP_EVENT_SOCKET_CONNECT) ||
	       provcap_scope_has_type(scope, PROVCAP_EVENT_SOCKET_ACCEPT) ||
	       provcap_scope_has_type(scope, PROVCAP_EVENT_SOCKET_SEND) ||
	       provcap_scope_has_type(scope, PROVCAP_EVENT_SOCKET_RECEIVE);
}

/*
 * Whether @gap may have the other end of @socket, which is on another host. The two clocks cannot
 * be trusted to agree, but a connection that was opened long before a silence is not in it.
 */
static bool may_hide_other_end(const struct provcap_gap *gap,
			       const struct provcap_graph_node *socket)
{
	return has_network_events(&gap->scope) &&
	       (gap->cause != PROVCAP_GAP_SILENCE ||
		!(socket->traits & PROVCAP_OPENED) ||
		socket->time + CLOCKS_DIFFER >= gap->begin.time);
}

/* Whether @gap may have the connect or accept that would join @socket to an end behind NAT. */
static bool may_hide_handshake(const struct provcap_gap *gap,
			       const struct provcap_graph_node *socket)
{
	const u64 delay = (u64)PROVCAP_ACCEPT_SECONDS_MAX * NSEC_PER_SEC;
	u16 wanted = socket->traits & PROVCAP_FIRST_IS_OURS ?
			     PROVCAP_EVENT_SOCKET_ACCEPT :
			     PROVCAP_EVENT_SOCKET_CONNECT;

	return socket->traits & PROVCAP_OPENED &&
	       provcap_scope_has_type(&gap->scope, wanted) &&
	       socket->time + delay >= gap->begin.time &&
	       socket->time - delay <= gap->end.time &&
	       provcap_joins_has_token(socket);
}

struct judge {
	const struct provcap_trace *trace;
	GPtrArray *loose_ends;
	GPtrArray *caveats;
	struct provcap_graph *graph;
	/* For this graph, by cause. */
	struct provcap_caveat *latest[PROVCAP_GAP_CAUSES];
	guint counts[PROVCAP_GAP_CAUSES];
};

static void add_touched(const struct judge *judge,
			const struct stretch *stretch, GPtrArray *touched)
{
	const struct provcap_trace *trace = judge->trace;

	if (!is_in_window(&trace->query, stretch))
		return;
	for (guint i = 0; i < trace->steps->len; i++) {
		const struct provcap_step *step = trace->steps->pdata[i];

		if (step->node->graph == judge->graph &&
		    could_touch(trace, stretch, step))
			g_ptr_array_add(touched, step->node);
	}
	/* The other end of a connection may be among the records that this host lacks. */
	for (guint i = 0; i < judge->loose_ends->len; i++) {
		struct provcap_graph_node *socket = judge->loose_ends->pdata[i];

		if (socket->graph != judge->graph ?
			    may_hide_other_end(stretch->gap, socket) :
			    may_hide_handshake(stretch->gap, socket))
			g_ptr_array_add(touched, socket);
	}
}

static struct provcap_caveat *caveat_for(struct judge *judge,
					 const struct provcap_gap *gap)
{
	struct provcap_caveat *caveat = judge->latest[gap->cause];

	if (caveat && (judge->counts[gap->cause] == CAVEATS_MAX ||
		       gap->begin.time <= caveat->until + MERGE_WITHIN))
		return caveat;
	caveat = g_new(struct provcap_caveat, 1);
	*caveat = (struct provcap_caveat){
		.graph = judge->graph,
		.cause = gap->cause,
		.since = gap->begin.time,
		.touched = g_ptr_array_new(),
		.is_touched = g_hash_table_new(NULL, NULL),
	};
	g_ptr_array_add(judge->caveats, caveat);
	judge->counts[gap->cause]++;
	return judge->latest[gap->cause] = caveat;
}

static void judge_gap(struct judge *judge, const struct provcap_gap *gap)
{
	enum provcap_edge_end end =
		judge->trace->query.backward ? PROVCAP_SINK : PROVCAP_SOURCE;
	struct stretch missing = { gap, gap->begin, gap->end,
				   provcap_scope_any_of_kinds(&gap->scope, end),
				   false };
	/* A child inherits its parent's mappings. */
	struct stretch lasting = { gap, gap->end, gap->lasts_until,
				   provcap_scope_any_lasting_kinds(&gap->scope),
				   true };
	g_autoptr(GPtrArray) touched = g_ptr_array_new();
	struct provcap_caveat *caveat;
	guint directly;

	add_touched(judge, &missing, touched);
	directly = touched->len;
	if (gap->lasts_until.moment)
		add_touched(judge, &lasting, touched);
	if (!touched->len)
		return;

	caveat = caveat_for(judge, gap);
	caveat->since = MIN(caveat->since, gap->begin.time);
	caveat->until = MAX(caveat->until, gap->end.time);
	if (touched->len > directly)
		caveat->lasts_until =
			MAX(caveat->lasts_until, gap->lasts_until.time);
	caveat->lost += gap->lost;
	provcap_scope_merge(&caveat->scope, &gap->scope);
	for (guint i = 0; i < touched->len; i++) {
		if (g_hash_table_add(caveat->is_touched, touched->pdata[i]))
			g_ptr_array_add(caveat->touched, touched->pdata[i]);
	}
}

static void free_caveat(void *data)
{
	struct provcap_caveat *caveat = data;

	g_ptr_array_unref(caveat->touched);
	g_hash_table_unref(caveat->is_touched);
	g_free(caveat);
}

/* Returns a new array of struct provcap_caveat, which is empty if @trace is complete. */
GPtrArray *provcap_trace_find_caveats(const struct provcap_trace *trace)
{
	GPtrArray *caveats = g_ptr_array_new_with_free_func(free_caveat);
	g_autoptr(GPtrArray) loose_ends = find_loose_ends(trace);

	for (guint i = 0; i < trace->coverages->len; i++) {
		const struct provcap_coverage *coverage =
			trace->coverages->pdata[i];
		struct judge judge = { .trace = trace,
				       .loose_ends = loose_ends,
				       .caveats = caveats,
				       .graph = coverage->graph };

		for (guint j = 0; j < coverage->gaps->len; j++)
			judge_gap(&judge,
				  &g_array_index(coverage->gaps,
						 struct provcap_gap, j));
	}
	return caveats;
}
