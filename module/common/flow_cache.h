/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The flow cache lets the module skip repeated reads and writes that would add
 * nothing to the graph. A flow from a source A to a sink B may be skipped if it
 * has been recorded, and A has received no data since, except from B.
 *
 * Each node hashes to a generation counter, which is incremented whenever the
 * node receives data. Each pair of nodes hashes to a slot that holds a stamp:
 * the sum of the pair's hash and the source's generation when the flow was last
 * recorded. A flow is skipped if its stamp, computed afresh, equals the stored
 * one. A stamp is a single word, so it needs no lock. Nodes that share a
 * counter, or pairs that share a slot, only invalidate each other: a collision
 * costs an extra record, never a missing one.
 *
 * A new channel may reuse the identity of an old one, but has received none of
 * its data. A stamp therefore also includes the sink's count in @births, which
 * is incremented whenever an object with that identity is created.
 *
 * Data moves through a memory mapping without calling any hook. One shared
 * counter, @mapped_generation, is therefore incremented whenever data reaches a
 * node that could pass it on through a mapping. It is added to the generation
 * of every node that could receive data through one.
 */
#ifndef PROVCAP_FLOW_CACHE_H
#define PROVCAP_FLOW_CACHE_H

#include <provcap/record.h>

#include "portable.h"

#define PROVCAP_CACHE_GENERATIONS (1 << 15)
#define PROVCAP_CACHE_BIRTHS (1 << 15)
#define PROVCAP_CACHE_STAMPS (1 << 15)
/*
 * Added to a stamp while its source is mapped, so that it cannot equal a stamp
 * from when the source was not.
 */
#define PROVCAP_CACHE_MAPPED (1ULL << 63)

struct provcap_cache {
	u64 secret[4]; /* random, so that users cannot aim collisions */
	atomic64_t epoch;
	atomic64_t generations[PROVCAP_CACHE_GENERATIONS];
	atomic64_t births[PROVCAP_CACHE_BIRTHS];
	u64 stamps[PROVCAP_CACHE_STAMPS];
	atomic64_t mapped_generation;
};

/* One end of a flow. */
struct provcap_flow_end {
	u64 key; /* from provcap_cache_key() */
	bool mapped_in; /* it may receive through a mapping */
	bool mapped_out; /* what it receives may go on through a mapping */
};

struct provcap_flow {
	struct provcap_flow_end source;
	struct provcap_flow_end sink;
	u64 period; /* the flow is recorded again when this changes */
	/* Set by provcap_cache_lookup(). */
	u64 pair;
	u64 stamp;
	u64 mapped_generation;
};

/* Hash two words into one, by folding their 128-bit product. */
static __always_inline u64 provcap_cache_mix(u64 a, u64 b)
{
	unsigned __int128 product = (unsigned __int128)a * b;

	return (u64)product ^ (u64)(product >> 64);
}

/* The hash by which the cache knows @node. */
static __always_inline u64 provcap_cache_key(const struct provcap_cache *cache,
					     const struct provcap_node *node)
{
	u64 scope = (u64)node->device << 16 | node->kind;

	return provcap_cache_mix(node->number ^ cache->secret[0],
				 node->generation ^ cache->secret[1]) +
	       provcap_cache_mix(node->volume ^ cache->secret[2],
				 scope ^ cache->secret[3]);
}

static __always_inline u64 provcap_cache_pair(const struct provcap_cache *cache,
					      u64 source, u64 sink)
{
	return provcap_cache_mix(source ^ cache->secret[0], sink);
}

static __always_inline atomic64_t *
provcap_cache_generation(struct provcap_cache *cache, u64 key)
{
	return &cache->generations[key % PROVCAP_CACHE_GENERATIONS];
}

static __always_inline atomic64_t *
provcap_cache_births(struct provcap_cache *cache, u64 key)
{
	return &cache->births[key % PROVCAP_CACHE_BIRTHS];
}

/*
 * Compute the stamp of @flow, and return whether the flow may be skipped. Call
 * this before its record is reserved.
 */
static __always_inline bool provcap_cache_lookup(struct provcap_cache *cache,
						 struct provcap_flow *flow)
{
	u64 source = flow->source.key;

	/*
	 * The counters never decrease, so the sum changes if any of them does.
	 */
	flow->pair = provcap_cache_pair(cache, source, flow->sink.key);
	flow->mapped_generation = atomic64_read(&cache->mapped_generation);
	flow->stamp =
		flow->pair + flow->period + atomic64_read(&cache->epoch) +
		atomic64_read(provcap_cache_generation(cache, source)) +
		atomic64_read(provcap_cache_births(cache, flow->sink.key));
	if (flow->source.mapped_in)
		flow->stamp += PROVCAP_CACHE_MAPPED + flow->mapped_generation;

	/* Pairs with the release in provcap_cache_remember(). */
	return smp_load_acquire(
		       &cache->stamps[flow->pair % PROVCAP_CACHE_STAMPS]) ==
	       flow->stamp;
}

void provcap_cache_deliver(struct provcap_cache *cache,
			   struct provcap_flow *flow);
void provcap_cache_remember(struct provcap_cache *cache,
			    const struct provcap_flow *flow);
void provcap_cache_touch(struct provcap_cache *cache,
			 const struct provcap_flow_end *sink);
void provcap_cache_reset_node(struct provcap_cache *cache, u64 key);
bool provcap_cache_has_key(struct provcap_cache *cache, u64 fact);
void provcap_cache_add_key(struct provcap_cache *cache, u64 fact);
void provcap_cache_remove_key(struct provcap_cache *cache, u64 fact);
void provcap_cache_clear(struct provcap_cache *cache);

#endif
