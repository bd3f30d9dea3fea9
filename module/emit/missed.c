// SPDX-License-Identifier: GPL-2.0
/*
 * Collects the types and the nodes of missed events, without a lock.
 *
 * Hooks add to the sets while a report is being made, so the sets are never cleared.
 * Instead, each element holds the epoch in which it was last added, and a report has the
 * elements that were added in or after the epoch of the last report that reached the ring.
 * An event near the boundary may be in two reports, but it is always in the one whose
 * sequence numbers it falls among.
 */
#include <linux/atomic.h>

#include "common/record.h"
#include "missed.h"

struct missed {
	u32 types[PROVCAP_EVENT_LIMIT];
	u32 unattributed[PROVCAP_EVENT_LIMIT];
	u32 nodes[PROVCAP_MISSED_BITS];
	u32 anything;
	/* Only the reporter uses these: where the next report begins. */
	u32 from_epoch;
	u64 from_seq;
};

static struct missed sets[PROVCAP_MISS_CAUSES];
static u32 epoch __read_mostly = 1;

/* A CPU that read the epoch earlier must not undo what a later one has stored. */
static void add(u32 *element)
{
	u32 now = READ_ONCE(epoch), old = READ_ONCE(*element);

	while (old < now && !try_cmpxchg(element, &old, now))
		;
}

static bool has(const struct missed *set, const u32 *element)
{
	return READ_ONCE(*element) >= max(set->from_epoch, 1U);
}

void provcap_missed_demand_report(enum provcap_miss cause)
{
	add(&sets[cause].anything);
}

void provcap_missed_add_type(enum provcap_miss cause, u16 type)
{
	add(&sets[cause].types[type]);
	add(&sets[cause].anything);
}

void provcap_missed_add_unattributed(enum provcap_miss cause, u16 type)
{
	add(&sets[cause].unattributed[type]);
	provcap_missed_add_type(cause, type);
}

static void add_bits(struct missed *set, const struct provcap_node *node,
		     enum provcap_edge_end end)
{
	for (unsigned int hash = 0; hash < PROVCAP_MISSED_HASHES; hash++)
		add(&set->nodes[provcap_missed_bit(node, end, hash)]);
}

void provcap_missed_add_node(enum provcap_miss cause,
			     const struct provcap_node *node,
			     enum provcap_edge_end end)
{
	struct provcap_node device = provcap_missed_device(node);

	add_bits(&sets[cause], node, end);
	if (node->kind == PROVCAP_NODE_FILE &&
	    !(node->flags & PROVCAP_NODE_PERSISTENT))
		add_bits(&sets[cause], &device, end);
}

u32 provcap_missed_epoch(void)
{
	return READ_ONCE(epoch);
}

/* Call this before reading the sequence number at which a report is to end. */
void provcap_missed_next_epoch(void)
{
	/*
	 * Pairs with the cmpxchg of the ring's head by which a drop takes its number:
	 * one that gets a number from the report's end on also sees the new epoch.
	 */
	smp_store_mb(epoch, epoch + 1);
}

bool provcap_missed_report_is_due(enum provcap_miss cause)
{
	return has(&sets[cause], &sets[cause].anything);
}

static size_t list_types(char *list, size_t room, const struct missed *set,
			 const u32 *types)
{
	size_t size = 0;

	for (unsigned int type = 0; type < PROVCAP_EVENT_LIMIT; type++) {
		if (has(set, &types[type]))
			size += scnprintf(list + size, room - size - 1, "%s",
					  provcap_event_info(type)->name) +
				1;
	}
	return size;
}

/* Returns false if so many bits are set that the filter would tell little. */
static bool list_nodes(char *text, size_t room, const struct missed *set)
{
	size_t length = 0;

	*text = '\0';
	for (unsigned int bit = 0; bit < PROVCAP_MISSED_BITS; bit++) {
		if (!has(set, &set->nodes[bit]))
			continue;
		if (length + PROVCAP_MISSED_BIT_DIGITS >= room) {
			*text = '\0';
			return false;
		}
		length += sprintf(text + length, "%0*x",
				  PROVCAP_MISSED_BIT_DIGITS, bit);
	}
	return true;
}

/*
 * Describe all that was missed before number @to_seq. An RCU grace period must have passed
 * since the ring's head reached that number, so that those hooks have finished.
 */
void provcap_missed_collect(enum provcap_miss cause, u64 to_seq,
			    struct provcap_missed_report *report)
{
	const struct missed *set = &sets[cause];
	bool attributed = list_nodes(report->nodes, sizeof(report->nodes), set);

	report->from_seq = set->from_seq;
	report->to_seq = to_seq;
	report->types_size = list_types(report->types, sizeof(report->types),
					set, set->types);
	report->unattributed_size =
		list_types(report->unattributed, sizeof(report->unattributed),
			   set, attributed ? set->unattributed : set->types);
}

/* The report is in the ring, so the next one can begin where it ended. */
void provcap_missed_reported(enum provcap_miss cause, u64 to_seq)
{
	sets[cause].from_epoch = epoch;
	sets[cause].from_seq = to_seq;
}
