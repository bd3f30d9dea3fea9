// SPDX-License-Identifier: GPL-2.0
/*
 * Compares the stretches in an index's home with the segments of its journal. A segment may still
 * be growing while it is indexed. So its final state is vouched for by the first stretch of the
 * next, and only the last segment may differ from what its own stretch says, by being longer.
 */
#include <fcntl.h>
#include <unistd.h>

#include "chain.h"

/* An index begins anew, and numbers its nodes from 1 again, long before they could run out. */
#define NODES_MAX (3U << 30)

struct chain {
	struct provcap_index *index;
	GArray *segments;
	u64 oldest;
	bool broken; /* no further stretch can be used */
};

static struct provcap_fingerprint fingerprint(const struct chain *chain,
					      u64 first, u64 last)
{
	return provcap_journal_fingerprint(chain->index->folder,
					   chain->segments, first, last);
}

static bool follows_same_segments(const struct chain *chain,
				  const struct provcap_stretch_summary *summary)
{
	return fingerprint(chain, summary->first_before,
			   summary->end.segment - 1)
		       .hash == summary->before.hash;
}

/* Any segments before its own must be those that it was built after, and have had no records. */
static bool can_be_first(const struct chain *chain,
			 const struct provcap_stretch_summary *summary)
{
	if (!summary->starts_segment)
		return false;
	if (summary->previous)
		return chain->oldest > summary->first_before;
	return follows_same_segments(chain, summary);
}

static void discard(const struct provcap_index *index, const char *path)
{
	if (index->home.lock >= 0)
		unlink(path);
}

static void set_graph(struct provcap_index *index)
{
	static const struct provcap_stretch_summary none = { .first_moment = 1,
							     .first_node = 1 };
	const struct provcap_stretch_summary *last = provcap_chain_last(index);
	const struct provcap_stretch_summary *first =
		last ? &provcap_stack_at(&index->stack, 0)->summary : &none;
	struct provcap_graph *graph = index->graph;

	last = last ?: &none;
	graph->first_moment = first->first_moment;
	graph->first_node = first->first_node;
	graph->moment = last->last_moment;
	graph->time = last->last_time;
	graph->node_count = last->node_count;
	graph->puts = last->puts;
	memcpy(graph->host, last->host, sizeof(graph->host));
}

/* A stretch is kept only if the final state of the segment before it has been vouched for. */
void provcap_chain_drop_segment(struct provcap_index *index)
{
	GPtrArray *stretches = index->stack.stretches;

	for (bool more = stretches->len; more;) {
		const struct provcap_stretch *last =
			stretches->pdata[stretches->len - 1];

		more = !last->summary.starts_segment && stretches->len > 1;
		discard(index, last->path);
		g_ptr_array_set_size(stretches, (int)stretches->len - 1);
	}
	set_graph(index);
}

/* Returns whether @stretch continues the chain. */
static bool continues(struct chain *chain, struct provcap_stretch *stretch,
		      bool verify)
{
	const struct provcap_stretch_summary *summary = &stretch->summary;
	const struct provcap_stretch_summary *last =
		provcap_chain_last(chain->index);

	if (summary->end.segment < chain->oldest)
		return false;
	/* It has been merged into the last, by a command that was then killed. */
	if (last && summary->last_moment <= last->last_moment)
		return false;
	chain->broken = last ? summary->previous != last->id :
			       !can_be_first(chain, summary);
	if (!chain->broken && last && summary->starts_segment &&
	    !follows_same_segments(chain, summary)) {
		provcap_chain_drop_segment(chain->index);
		chain->broken = true;
	}
	chain->broken = chain->broken ||
			(verify && !provcap_stretch_verify(stretch));
	return !chain->broken;
}

static void add_file(struct chain *chain, const char *path, bool verify)
{
	struct provcap_stack *stack = &chain->index->stack;
	int fd = chain->broken ? -1 :
				 open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK |
						    O_CLOEXEC);
	struct provcap_stretch *stretch =
		fd < 0 ? NULL : provcap_stretch_open(fd, path, stack->cache);

	if (stretch && continues(chain, stretch, verify)) {
		g_ptr_array_add(stack->stretches, stretch);
		return;
	}
	if (stretch)
		provcap_stretch_close(stretch);
	discard(chain->index, path);
}

static bool last_segment_fits(const struct chain *chain)
{
	const struct provcap_stretch_summary *last =
		provcap_chain_last(chain->index);
	struct provcap_fingerprint now =
		fingerprint(chain, last->end.segment, last->end.segment);

	return now.size > last->segment.size || now.hash == last->segment.hash;
}

bool provcap_chain_load(struct provcap_index *index, bool verify)
{
	g_autoptr(GPtrArray) paths = provcap_home_list(&index->home);
	g_autoptr(GArray) segments = provcap_segment_list(index->folder, NULL);
	struct chain chain = { index, segments, U64_MAX, false };

	if (segments && segments->len)
		chain.oldest = g_array_index(segments, u64, 0);
	for (guint i = 0; i < paths->len; i++)
		add_file(&chain, paths->pdata[i], verify);
	if (provcap_chain_last(index) && !last_segment_fits(&chain)) {
		provcap_chain_drop_segment(index);
		chain.broken = true;
	}
	set_graph(index);
	if (index->graph->node_count > NODES_MAX) {
		while (provcap_chain_last(index))
			provcap_chain_drop_segment(index);
	}
	return !chain.broken;
}
