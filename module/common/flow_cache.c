// SPDX-License-Identifier: GPL-2.0
/*
 * Updates the flow cache after a flow or other event. flow_cache.h describes
 * the design, and has the lookup, which is inlined into the hooks.
 */
#include "flow_cache.h"

/*
 * Increment the generation of the sink of @flow, so that flows out of the sink
 * are recorded again. Call this after the flow's record is reserved, so that
 * whoever sees the new generation is ordered after that record.
 */
void provcap_cache_deliver(struct provcap_cache *cache,
			   struct provcap_flow *flow)
{
	u64 reverse =
		provcap_cache_pair(cache, flow->sink.key, flow->source.key);
	u64 *reverse_stamp = &cache->stamps[reverse % PROVCAP_CACHE_STAMPS];
	const struct provcap_flow_end *sink = &flow->sink;
	u64 before, after, mapped = 0;

	after = reverse + atomic64_read(&cache->epoch) +
		atomic64_read(provcap_cache_births(cache, flow->source.key)) +
		atomic64_inc_return(provcap_cache_generation(cache, sink->key));
	before = after - 1;

	/*
	 * If the sink can pass data on through a mapping, increment the counters of the circles
	 * that it reaches. Our own increment stands only for this flow, which brings neither end
	 * any other new data. So the stamps of this flow and of its reverse allow for it, and stay
	 * valid unless someone else has made one too.
	 */
	for (u8 circle = sink->mapped_out; circle && circle < PROVCAP_CIRCLES;
	     circle++) {
		u64 now =
			atomic64_inc_return(&cache->circles[circle].generation);

		flow->stamp += circle == flow->source.mapped_in;
		if (circle == sink->mapped_in) {
			mapped = now;
			before--;
		}
	}
	if (sink->mapped_in) {
		mapped = mapped ?:
				  (u64)atomic64_read(
					  &cache->circles[sink->mapped_in]
						   .generation);
		before += provcap_cache_circle_tag(sink->mapped_in) + mapped;
		after += provcap_cache_circle_tag(sink->mapped_in) + mapped;
	}

	/*
	 * Data that came from the source need not be recorded as flowing back
	 * to it. So if the stamp of the reverse flow was valid before the
	 * increments above, update it to keep it valid.
	 */
	if (READ_ONCE(*reverse_stamp) == before)
		(void)cmpxchg(reverse_stamp, before, after);
}

/*
 * Store the stamp of @flow, so that repeats of it are skipped. Call this only
 * when its record, and those of any in-flight reads that it reached, are in the
 * ring. Never call it for a flow whose record was dropped.
 */
void provcap_cache_remember(struct provcap_cache *cache,
			    const struct provcap_flow *flow)
{
	/* Pairs with the acquire in provcap_cache_lookup(). */
	smp_store_release(&cache->stamps[flow->pair % PROVCAP_CACHE_STAMPS],
			  flow->stamp);
}

/*
 * Invalidate all flows into and out of the node with @key, because it is a new
 * object that may reuse the identity of an earlier one.
 */
void provcap_cache_reset_node(struct provcap_cache *cache, u64 key)
{
	atomic64_inc_return(provcap_cache_births(cache, key));
	atomic64_inc_return(provcap_cache_generation(cache, key));
}

/*
 * Whether @fact has been recorded since the cache was last cleared. A fact is
 * the hash of something that needs to be recorded only once, such as a
 * process's use of a capability. Facts share the table of stamps with flows.
 */
bool provcap_cache_has_key(struct provcap_cache *cache, u64 fact)
{
	return READ_ONCE(cache->stamps[fact % PROVCAP_CACHE_STAMPS]) ==
	       fact + atomic64_read(&cache->epoch);
}

/* Remember that @fact has been recorded. */
void provcap_cache_add_key(struct provcap_cache *cache, u64 fact)
{
	WRITE_ONCE(cache->stamps[fact % PROVCAP_CACHE_STAMPS],
		   fact + atomic64_read(&cache->epoch));
}

/* Forget @fact, along with any other fact or flow that hashes to its slot. */
void provcap_cache_remove_key(struct provcap_cache *cache, u64 fact)
{
	WRITE_ONCE(cache->stamps[fact % PROVCAP_CACHE_STAMPS], 0);
}

/*
 * Invalidate every stamp at once, by incrementing the epoch that all include.
 */
void provcap_cache_clear(struct provcap_cache *cache)
{
	atomic64_inc_return(&cache->epoch);
}
