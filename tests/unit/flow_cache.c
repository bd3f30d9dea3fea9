// SPDX-License-Identifier: GPL-2.0
/*
 * Tests that the flow cache skips repeated flows, and never one that matters.
 */
#include "common/flow_cache.h"
#include "unit.h"

#define NODES 12

static struct provcap_cache cache = {
	.secret = { 0x9e3779b97f4a7c15, 0xc2b2ae3d27d4eb4f, 0x165667b19e3779f9,
		    0x27d4eb2f165667c5 },
};

static struct provcap_flow_end party(u64 number)
{
	struct provcap_node node = { .kind = PROVCAP_NODE_FILE,
				     .number = number };

	return (struct provcap_flow_end){ .key = provcap_cache_key(&cache,
								   &node) };
}

/* Returns whether the flow needed a record. */
static bool offer(struct provcap_flow_end source, struct provcap_flow_end sink,
		  bool dropped)
{
	struct provcap_flow flow = { .source = source, .sink = sink };

	if (provcap_cache_lookup(&cache, &flow))
		return false;
	provcap_cache_deliver(&cache, &flow);
	if (!dropped)
		provcap_cache_remember(&cache, &flow);
	return true;
}

static bool needs_record(u64 source, u64 sink)
{
	return offer(party(source), party(sink), false);
}

TEST(cache_skips_a_flow_until_its_source_has_new_data)
{
	ck_assert(needs_record(1, 2));
	ck_assert(!needs_record(1, 2));
	ck_assert(needs_record(2, 1));
	ck_assert(!needs_record(1, 2));
	ck_assert(!needs_record(2, 1));
	ck_assert(needs_record(3, 1));
	ck_assert(needs_record(1, 2));
	provcap_cache_clear(&cache);
	ck_assert(needs_record(1, 2));
}
END_TEST

TEST(cache_forgets_a_dropped_flow)
{
	ck_assert(offer(party(1), party(2), true));
	ck_assert(needs_record(1, 2));
}
END_TEST

TEST(cache_allows_for_what_mappings_deliver)
{
	struct provcap_flow_end sharer = party(1), other = party(2);

	sharer.mapped_in = sharer.mapped_out = other.mapped_in =
		PROVCAP_SHARERS;
	ck_assert(offer(other, party(3), false));
	ck_assert(offer(sharer, party(4), false));
	ck_assert(offer(party(4), sharer, false));
	ck_assert(offer(other, party(3), false));
	ck_assert(!offer(sharer, party(4), false));
}
END_TEST

TEST(cache_lets_shared_memory_concern_only_sharers)
{
	struct provcap_flow_end sharer = party(1), loner = party(2),
				library = party(3);

	sharer.mapped_in = sharer.mapped_out = library.mapped_in =
		PROVCAP_SHARERS;
	loner.mapped_in = library.mapped_out = PROVCAP_MAPPERS;
	ck_assert(offer(loner, party(4), false));
	ck_assert(offer(party(5), sharer, false));
	ck_assert(!offer(loner, party(4), false));

	ck_assert(offer(sharer, party(6), false));
	ck_assert(offer(party(7), library, false));
	ck_assert(offer(loner, party(4), false));
	ck_assert(offer(sharer, party(6), false));
}
END_TEST

TEST(cache_basis_holds_exactly_as_long_as_the_stamp)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	int held = 0;

	for (int round = 0; round < 2000; round++) {
		struct provcap_flow flow = { .source = party(1),
					     .sink = party(2) };
		struct provcap_flow_end other =
			party(g_rand_int_range(random, 1, 5));
		struct provcap_cache_basis basis;

		flow.source.mapped_in =
			g_rand_int_range(random, 0, PROVCAP_CIRCLES);
		other.mapped_out = g_rand_int_range(random, 0, PROVCAP_CIRCLES);
		offer(flow.source, flow.sink, false);
		ck_assert(provcap_cache_lookup(&cache, &flow));
		basis = provcap_cache_basis_of(&cache, &flow);
		if (round % 3 == 0)
			provcap_cache_touch(&cache, &other);
		else if (round % 3 == 1)
			provcap_cache_reset_node(&cache, other.key);
		else if (g_rand_boolean(random))
			provcap_cache_clear(&cache);
		held += provcap_cache_basis_holds(&cache, &basis);
		ck_assert(provcap_cache_basis_holds(&cache, &basis) ==
			  provcap_cache_lookup(&cache, &flow));
	}
	ck_assert(held > 500 && held < 1500);
}
END_TEST

/*
 * Make random flows, and track in two bitmaps whose data each node holds: one
 * follows every flow, and the other only those that the cache did not skip.
 * They must always agree. @key_mask forces collisions.
 */
static void compare_with_truth(GRand *random, u64 key_mask)
{
	u32 truth[NODES], recorded[NODES];

	provcap_cache_clear(&cache);
	for (int node = 0; node < NODES; node++)
		truth[node] = recorded[node] = 1U << node;

	for (int step = 0; step < 60; step++) {
		int from = g_rand_int_range(random, 0, NODES);
		int to = (from + (g_rand_boolean(random) ? 1 : NODES - 1)) %
			 NODES;
		struct provcap_flow_end source = party(from), sink = party(to);

		source.key &= key_mask;
		sink.key &= key_mask;
		truth[to] |= truth[from];
		if (offer(source, sink, false))
			recorded[to] |= recorded[from];
		g_assert_cmphex(recorded[to], ==, truth[to]);
	}
}

TEST(cache_never_hides_a_flow_even_when_counters_collide)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int round = 0; round < 5000; round++) {
		compare_with_truth(random, U64_MAX);
		compare_with_truth(random,
				   ~(u64)(PROVCAP_CACHE_GENERATIONS - 4));
	}
}
END_TEST
