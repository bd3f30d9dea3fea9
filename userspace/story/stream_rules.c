// SPDX-License-Identifier: GPL-2.0
/* Pairs the reads and writes of a channel. In its timeline, a write is an inward act. */
#include "stream_rules.h"

/* How far the openings of the two ends of a connection may be apart. */
#define SLACK (NSEC_PER_SEC / 20)

static bool is_opening(const struct provcap_graph_edge *edge)
{
	return edge->type == PROVCAP_EVENT_SOCKET_CONNECT ||
	       edge->type == PROVCAP_EVENT_SOCKET_ACCEPT;
}

/* An accept goes with a connect, and data with data that travels in the same direction. */
static bool is_in_direction(const struct provcap_act *act,
			    const struct provcap_graph_edge *given,
			    bool given_is_write)
{
	u8 side = act->edge.actor.side;

	return act->edge.carries_data &&
	       is_opening(&act->edge) == is_opening(given) &&
	       (!side || !given->actor.side ||
		(side == given->actor.side) == (act->inward == given_is_write));
}

/*
 * The moment up to which the reader of the data of @edge has read with no records, or zero. A
 * reader in a burst is taken to keep up with the writer.
 */
static u64 read_in_burst_until(const struct provcap_timeline *channel,
			       const struct provcap_graph_edge *edge,
			       bool edge_is_write)
{
	u64 until = 0;

	for (guint i = 0; i < channel->bursts->len; i++) {
		const struct provcap_act *act = channel->bursts->pdata[i];

		if (!act->inward && act->edge.begin < edge->begin &&
		    is_in_direction(act, edge, edge_is_write))
			until = MAX(until, MIN(act->edge.end, edge->begin));
	}
	return until;
}

struct span {
	u64 since, until;
	u64 consumed; /* what ended by this moment is a leftover */
};

/* Match the bursts of writes, or of reads, that went on at any time in @span. */
static void match_bursts(GArray *matches,
			 const struct provcap_timeline *channel,
			 const struct provcap_graph_edge *given, bool of_writes,
			 struct span span)
{
	for (guint i = 0; i < channel->bursts->len; i++) {
		const struct provcap_act *act = channel->bursts->pdata[i];
		struct provcap_match match = { .act = act,
					       .is_leftover = MIN(act->edge.end,
								  span.until) <=
							      span.consumed,
					       .read_at = span.consumed };

		if (act->inward == of_writes && act->edge.begin <= span.until &&
		    act->edge.end > span.since &&
		    is_in_direction(act, given, !of_writes))
			g_array_append_val(matches, match);
	}
}

/* The moment at which the reader last wrote to @channel between @since and @read, or zero. */
static u64 last_request(const struct provcap_timeline *channel,
			const struct provcap_graph_edge *read, u64 since)
{
	guint first = provcap_timeline_index(channel, since);

	for (guint i = provcap_timeline_index(channel, read->begin);
	     read->actor.side && i-- > first;) {
		const struct provcap_act *act = provcap_act_at(channel, i);

		if (act->inward && act->edge.actor.side == read->actor.side)
			return act->edge.begin;
	}
	return 0;
}

static void mark_superseded(GArray *matches, u64 request)
{
	struct provcap_match *all = (struct provcap_match *)matches->data;
	u64 latest = request;

	for (guint i = 0; i < matches->len; i++)
		latest = MAX(latest, all[i].act->edge.begin);
	for (guint i = 0; i < matches->len; i++) {
		if (all[i].act->edge.begin < latest)
			all[i].superseded_at = latest;
	}
}

/* A write that begins a burst is matched as a part of that. */
GArray *provcap_stream_writes(const struct provcap_timeline *channel,
			      const struct provcap_graph_edge *read, u64 moment)
{
	GArray *matches =
		g_array_new(FALSE, FALSE, sizeof(struct provcap_match));
	struct span span = {
		.until = provcap_is_burst(read) ? MIN(read->end, moment) :
						  read->begin - 1,
		.consumed = read_in_burst_until(channel, read, false)
	};
	bool found = false;

	for (guint i = provcap_timeline_index(channel, span.until + 1);
	     i-- && !span.since;) {
		const struct provcap_act *act = provcap_act_at(channel, i);
		u64 begin = act->edge.begin;
		struct provcap_match match = {
			.act = act, .is_leftover = begin <= span.consumed
		};

		if (provcap_is_burst(&act->edge) ||
		    !is_in_direction(act, read, false))
			continue;
		if (!act->inward && begin < read->begin)
			span.consumed = MAX(span.consumed, begin);
		if (found && begin <= span.consumed) {
			span.since = span.consumed;
		} else if (act->inward) {
			found = true;
			span.since = match.is_leftover ? begin : 0;
			if (!act->begins_burst)
				g_array_append_val(matches, match);
		}
	}
	match_bursts(matches, channel, read, true, span);
	mark_superseded(matches, last_request(channel, read, span.since));
	return matches;
}

/* The first moment from @write on at which its writer may have written again with no record. */
static u64 written_in_burst_from(const struct provcap_timeline *channel,
				 const struct provcap_graph_edge *write)
{
	for (guint i = 0; i < channel->bursts->len; i++) {
		const struct provcap_act *act = channel->bursts->pdata[i];

		if (act->inward && act->edge.end > write->end &&
		    is_in_direction(act, write, true))
			return MAX(act->edge.begin, write->end);
	}
	return PROVCAP_NEVER;
}

/* What is written during a reader's burst goes to that, unless a recorded read follows at once. */
GArray *provcap_stream_reads(const struct provcap_timeline *channel,
			     const struct provcap_graph_edge *write, u64 moment)
{
	GArray *matches =
		g_array_new(FALSE, FALSE, sizeof(struct provcap_match));
	struct span span = { .since = provcap_is_burst(write) ?
					      MAX(write->begin, moment) :
					      write->begin,
			     .until = PROVCAP_NEVER };
	bool is_read_at_once = read_in_burst_until(channel, write, true) ==
			       write->begin;
	u64 next_write = written_in_burst_from(channel, write);

	for (guint i = provcap_timeline_index(channel, span.since + 1);
	     i < channel->acts->len; i++) {
		const struct provcap_act *act = provcap_act_at(channel, i);
		struct provcap_match match = {
			.act = act,
			.is_leftover = matches->len && !provcap_is_burst(write)
		};

		if (provcap_is_burst(&act->edge) ||
		    !is_in_direction(act, write, true))
			continue;
		if (!act->inward)
			g_array_append_val(matches, match);
		else if (act->edge.begin >= write->end)
			next_write = MIN(next_write, act->edge.begin);
		if (act->edge.begin >= next_write &&
		    (matches->len || is_read_at_once)) {
			span.until = act->edge.begin;
			break;
		}
	}
	match_bursts(matches, channel, write, false, span);
	return matches;
}

/* A read is recorded as it begins to wait, so its data can have been sent until the next act. */
struct provcap_stretch
provcap_stream_stretch(const struct provcap_timeline *channel,
		       const struct provcap_graph_edge *edge,
		       const struct provcap_graph_node *far)
{
	struct provcap_stretch stretch = { 0, PROVCAP_NEVER };
	u64 offset = far->time - channel->node->time;

	if (!(far->traits & channel->node->traits & PROVCAP_OPENED))
		return stretch;
	for (guint i = 0; i < channel->acts->len; i++) {
		const struct provcap_graph_edge *other =
			&provcap_act_at(channel, i)->edge;

		if (is_opening(other) || provcap_is_burst(other))
			continue;
		if (other->begin < edge->begin) {
			stretch.since = other->time + offset - SLACK;
		} else if (other->begin > edge->begin &&
			   other->begin >= edge->end) {
			stretch.until = other->time + offset + SLACK;
			break;
		}
	}
	return stretch;
}
