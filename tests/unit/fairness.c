// SPDX-License-Identifier: GPL-2.0
/* Tests whose records are dropped as a ring that nobody reads fills up. */
#include "common/fairness.h"
#include "unit.h"

#define CELLS 65536
#define RECORD 4

static struct provcap_fairness fairness = { .secret = 0x9e3779b97f4a7c15 };
static enum provcap_drop_cause cause;
static u64 unread;

static bool offer(u64 process, u64 cgroup, u64 slice, bool sampleable)
{
	struct provcap_ring_request demand = {
		{ process, cgroup, slice }, sampleable, RECORD, CELLS, unread, 0
	};
	bool admitted = !provcap_fairness_applies(unread, CELLS) ||
			provcap_fairness_admit(&fairness, &demand, &cause);

	unread += admitted ? RECORD : 0;
	return admitted;
}

TEST(flooding_process_is_shed_before_its_neighbour)
{
	while (offer(1, 1, 1, true))
		;
	ck_assert(cause == PROVCAP_DROP_SHED && unread >= CELLS / 2);
	ck_assert(offer(1, 1, 1, false));
	for (int i = 0; i < 500; i++)
		ck_assert(offer(2, 1, 1, true));
}
END_TEST

TEST(flood_from_ever_new_processes_and_cgroups_is_shed)
{
	for (u64 i = 10; i < CELLS; i++)
		offer(i, i, 1, false);
	ck_assert(cause == PROVCAP_DROP_SHED);
	for (int i = 0; i < 500; i++)
		ck_assert(offer(2, 2, 2, false));
}
END_TEST

TEST(reserve_is_for_unsampleable_records_and_is_shared_too)
{
	for (u64 i = 10; i < CELLS; i++)
		offer(i, i, i, true);
	ck_assert(cause == PROVCAP_DROP_RESERVE && unread == CELLS / 8 * 7);
	while (offer(1, 1, 1, false))
		;
	ck_assert(cause == PROVCAP_DROP_SHED);
	for (int i = 0; i < 200; i++)
		ck_assert(offer(2, 2, 2, false));
}
END_TEST
