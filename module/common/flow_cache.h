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
 * Data moves through a memory mapping without calling any hook. So each node that
 * could receive data that way is in a circle, whose counter is added to its generation.
 * The counter is incremented whenever data reaches a node that could pass it on to
 * that circle.
 */
#ifndef PROVCAP_FLOW_CACHE_H
#define PROVCAP_FLOW_CACHE_H

#include <provcap/record.h>

#include "portable.h"

#define PROVCAP_CACHE_GENERATIONS (1 << 15)
#define PROVCAP_CACHE_BIRTHS (1 << 15)
#define PROVCAP_CACHE_STAMPS (1 << 15)

/* Each circle lies within the one before it. */
enum provcap_circle {
	PROVCAP_NO_CIRCLE,
	/* All that map a file, and so see what is written to it. */
	PROVCAP_MAPPERS,
	/* Those that also see what a process writes to its memory. */
	PROVCAP_SHARERS,
	PROVCAP_CIRCLES
};

struct provcap_cache {
	u64 secret[4]; /* random, so that users cannot aim collisions */
	atomic64_t epoch;
	atomic64_t generations[PROVCAP_CACHE_GENERATIONS];
	atomic64_t births[PROVCAP_CACHE_BIRTHS];
	u64 stamps[PROVCAP_CACHE_STAMPS];
	/* Each has a cache line to itself. That of PROVCAP_NO_CIRCLE stays zero. */
	struct {
		atomic64_t generation;
		u64 padding[7];
	} circles[PROVCAP_CIRCLES];
};

/* One end of a flow. */
struct provcap_flow_end {
	u64 key; /* from provcap_cache_key() */
	u8 mapped_in; /* the innermost circle that it is in */
	u8 mapped_out; /* the outermost circle to which what it receives may go on */
};

struct provcap_flow {
	struct provcap_flow_end source;
	struct provcap_flow_end sink;
	u64 period; /* the flow is recorded again when this changes */
	/* Set by provcap_cache_lookup(). */
	u64 pair;
	u64 stamp;
};

/* What the verdict on a skipped flow rests on. It holds until one of the counters changes. */
struct provcap_cache_basis {
	const atomic64_t *generation;
	const atomic64_t *births;
	const atomic64_t *circle;
	u64 sum; /* of those and the epoch */
};

/* Added to a stamp, so that it cannot equal one from when its source was in another circle. */
static __always_inline u64 provcap_cache_circle_tag(u8 circle)
{
	return (u64)circle << 62;
}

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
	flow->stamp =
		flow->pair + flow->period + atomic64_read(&cache->epoch) +
		atomic64_read(provcap_cache_generation(cache, source)) +
		atomic64_read(provcap_cache_births(cache, flow->sink.key));
	if (flow->source.mapped_in)
		flow->stamp +=
			provcap_cache_circle_tag(flow->source.mapped_in) +
			atomic64_read(&cache->circles[flow->source.mapped_in]
					       .generation);

	/* Pairs with the release in provcap_cache_remember(). */
	return smp_load_acquire(
		       &cache->stamps[flow->pair % PROVCAP_CACHE_STAMPS]) ==
	       flow->stamp;
}

/* The basis of @flow, which provcap_cache_lookup() has said may be skipped. */
static inline struct provcap_cache_basis
provcap_cache_basis_of(struct provcap_cache *cache,
		       const struct provcap_flow *flow)
{
	return (struct provcap_cache_basis){
		.generation = provcap_cache_generation(cache, flow->source.key),
		.births = provcap_cache_births(cache, flow->sink.key),
		.circle = &cache->circles[flow->source.mapped_in].generation,
		.sum = flow->stamp - flow->pair - flow->period -
		       provcap_cache_circle_tag(flow->source.mapped_in),
	};
}

/* Whatever moves a node into a circle must also increment one of these counters. */
static __always_inline bool
provcap_cache_basis_holds(const struct provcap_cache *cache,
			  const struct provcap_cache_basis *basis)
{
	return (u64)atomic64_read(&cache->epoch) +
		       atomic64_read(basis->generation) +
		       atomic64_read(basis->births) +
		       atomic64_read(basis->circle) ==
	       basis->sum;
}

/*
 * Increment the generation of @sink, which has received data through an event
 * that has no stamp.
 */
static __always_inline void
provcap_cache_touch(struct provcap_cache *cache,
		    const struct provcap_flow_end *sink)
{
	atomic64_inc_return(provcap_cache_generation(cache, sink->key));
	for (u8 circle = sink->mapped_out; circle && circle < PROVCAP_CIRCLES;
	     circle++)
		atomic64_inc_return(&cache->circles[circle].generation);
}

void provcap_cache_deliver(struct provcap_cache *cache,
			   struct provcap_flow *flow);
void provcap_cache_remember(struct provcap_cache *cache,
			    const struct provcap_flow *flow);
void provcap_cache_reset_node(struct provcap_cache *cache, u64 key);
bool provcap_cache_has_key(struct provcap_cache *cache, u64 fact);
void provcap_cache_add_key(struct provcap_cache *cache, u64 fact);
void provcap_cache_remove_key(struct provcap_cache *cache, u64 fact);
void provcap_cache_clear(struct provcap_cache *cache);

#endif
