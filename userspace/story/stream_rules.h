/* SPDX-License-Identifier: GPL-2.0 */
/* Declares the rules that say which read of a pipe, socket or terminal gets which write. */
#ifndef PROVCAP_STREAM_RULES_H
#define PROVCAP_STREAM_RULES_H

#include "timeline.h"

/* One act on a channel that goes with a given one. */
struct provcap_match {
	const struct provcap_act *act;
	/* Nothing new came between the two reads, so the later one may have got nothing. */
	bool is_leftover;
	/* For a burst of writes: the reader's last request or a later write, and its last read. */
	u64 superseded_at, read_at;
};

/* Returns the writes that @read got, the latest first. A burst counts up to @moment. */
GArray *provcap_stream_writes(const struct provcap_timeline *channel,
			      const struct provcap_graph_edge *read,
			      u64 moment);
/* Returns the reads that got @write, the earliest first. A burst counts from @moment. */
GArray *provcap_stream_reads(const struct provcap_timeline *channel,
			     const struct provcap_graph_edge *write,
			     u64 moment);

/* A stretch of time, by the clock of one host. */
struct provcap_stretch {
	u64 since, until;
};

/*
 * When the other end of a connection, @far, did what goes with @edge on @channel. The moments of
 * two hosts cannot be compared, so this goes by the time since each end was opened.
 */
struct provcap_stretch
provcap_stream_stretch(const struct provcap_timeline *channel,
		       const struct provcap_graph_edge *edge,
		       const struct provcap_graph_node *far);

#endif
