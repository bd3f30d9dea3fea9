// SPDX-License-Identifier: GPL-2.0
#include "flow_cache.h"

/*
 * The sink of @flow has received. Call this after the flow's record is reserved,
 * so that whoever sees the new generation is ordered after that record.
 */
void provcap_cache_deliver(struct provcap_cache *cache,
			   struct provcap_flow *flow)
{
	u64 back = provcap_cache_pair(cache, flow->sink.key, flow->source.key);
	u64 *back_stamp = &cache->stamps[back % PROVCAP_CACHE_STAMPS];
	u64 mapped = flow->mapped_generation;
	u64 before, after;

	after = back + atomic64_read(&cache->epoch) +
		atomic64_read(provcap_cache_births(cache, flow->source.key)) +
		atomic64_inc_return(
			provcap_cache_generation(cache, flow->sink.key));
	before = after - 1;

	/* If the rise is this flow's alone, it is no news to either end. */
	if (flow->sink.mapped_out &&
	    (u64)atomic64_inc_return(&cache->mapped_generation) == mapped + 1) {
		mapped++;
		flow->stamp += flow->source.mapped_in;
	}
	if (flow->sink.mapped_in) {
		before += PROVCAP_CACHE_MAPPED + flow->mapped_generation;
		after += PROVCAP_CACHE_MAPPED + mapped;
	}

	/* What came from the source need not be recorded as going back to it. */
	if (READ_ONCE(*back_stamp) == before)
		(void)cmpxchg(back_stamp, before, after);
}

/* @flow is in the ring, with all its consequences. Never call this for a drop. */
void provcap_cache_remember(struct provcap_cache *cache,
			    const struct provcap_flow *flow)
{
	/* Pairs with the acquire in provcap_cache_lookup(). */
	smp_store_release(&cache->stamps[flow->pair % PROVCAP_CACHE_STAMPS],
			  flow->stamp);
}

/* @sink has received by an event that is never skipped. */
void provcap_cache_touch(struct provcap_cache *cache,
			 const struct provcap_party *sink)
{
	atomic64_inc_return(provcap_cache_generation(cache, sink->key));
	if (sink->mapped_out)
		atomic64_inc_return(&cache->mapped_generation);
}

/* The node with @key is a new one, whatever had that identity before. */
void provcap_cache_renew(struct provcap_cache *cache, u64 key)
{
	atomic64_inc_return(provcap_cache_births(cache, key));
	atomic64_inc_return(provcap_cache_generation(cache, key));
}

/* A fact is the hash of something that needs recording only once an epoch. */
bool provcap_cache_knows(struct provcap_cache *cache, u64 fact)
{
	return READ_ONCE(cache->stamps[fact % PROVCAP_CACHE_STAMPS]) ==
	       fact + atomic64_read(&cache->epoch);
}

void provcap_cache_learn(struct provcap_cache *cache, u64 fact)
{
	WRITE_ONCE(cache->stamps[fact % PROVCAP_CACHE_STAMPS],
		   fact + atomic64_read(&cache->epoch));
}

/* Whatever else has the same stamp is forgotten too. */
void provcap_cache_unlearn(struct provcap_cache *cache, u64 fact)
{
	WRITE_ONCE(cache->stamps[fact % PROVCAP_CACHE_STAMPS], 0);
}

void provcap_cache_clear(struct provcap_cache *cache)
{
	atomic64_inc_return(&cache->epoch);
}
