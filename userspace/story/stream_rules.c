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

GArray *provcap_stream_writes(const struct provcap_timeline *channel,
			      const struct provcap_graph_edge *read)
{
	GArray *matches =
		g_array_new(FALSE, FALSE, sizeof(struct provcap_match));
	bool passed_read = false;

	for (guint i = channel->acts->len; i--;) {
		struct provcap_match match = { provcap_act_at(channel, i),
					       passed_read };

		if (match.act->edge.begin >= read->begin ||
		    !is_in_direction(match.act, read, false))
			continue;
		if (match.act->inward)
			g_array_append_val(matches, match);
		else
			passed_read = true;
		if (passed_read && matches->len)
			break;
	}
	return matches;
}

GArray *provcap_stream_reads(const struct provcap_timeline *channel,
			     const struct provcap_graph_edge *write)
{
	GArray *matches =
		g_array_new(FALSE, FALSE, sizeof(struct provcap_match));
	bool passed_write = false;

	for (guint i = 0; i < channel->acts->len; i++) {
		struct provcap_match match = { provcap_act_at(channel, i),
					       matches->len };

		if (match.act->edge.begin <= write->begin ||
		    !is_in_direction(match.act, write, true))
			continue;
		if (match.act->inward)
			passed_write = true;
		else
			g_array_append_val(matches, match);
		if (passed_write && matches->len)
			break;
	}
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

		if (is_opening(other))
			continue;
		if (other->begin < edge->begin) {
			stretch.since = other->time + offset - SLACK;
		} else if (other->begin > edge->begin) {
			stretch.until = other->time + offset + SLACK;
			break;
		}
	}
	return stretch;
}
