/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Defines the Bloom filter of a sensor.missed record, which the module fills and
 * traces test.
 *
 * An event that is lost or hidden would have made an edge from a source to a sink.
 * Each of the two sets a few bits. A node whose bits are not all set was certainly not
 * at that end of any missed edge. The hash is fixed, since it is part of the record's
 * meaning. A user who aims collisions can only make a trace more cautious.
 */
#ifndef PROVCAP_COMMON_MISSED_H
#define PROVCAP_COMMON_MISSED_H

#include <provcap/record.h>

#include "portable.h"

#define PROVCAP_MISSED_BITS 4096
#define PROVCAP_MISSED_BIT_DIGITS 3
#define PROVCAP_MISSED_HASHES 3

/*
 * Among the types that were missed, this one stands for all. Without the record of a policy,
 * anything at all may have been hidden.
 */
#define PROVCAP_MISSED_ANYTHING PROVCAP_EVENT_SENSOR_POLICY

/* Code that goes through all types relies on their numbers having no holes. */
#define PROVCAP_COUNT_ONE(...) 1,
_Static_assert(sizeof((char[]){ PROVCAP_EVENTS(PROVCAP_COUNT_ONE) }) ==
		       PROVCAP_EVENT_LIMIT - 1,
	       "the numbers of the events must run from 1 with none left out");

enum provcap_edge_end {
	PROVCAP_SOURCE,
	PROVCAP_SINK,
};

/*
 * The position of bit number @hash of @node. A process counts by its pid alone, since
 * the record of its exec may be among those that were missed.
 */
static inline unsigned int provcap_missed_bit(const struct provcap_node *node,
					      enum provcap_edge_end end,
					      unsigned int hash)
{
	u64 word = node->number * 32 + node->kind * 2ULL + end;

	word = (word ^ word >> 31) * 0x9e3779b97f4a7c15ULL;
	word = (word ^ word >> 29) * 0xd6e8feb86659fd93ULL;
	return (word >> (52 - 12 * hash)) % PROVCAP_MISSED_BITS;
}

/*
 * A file with no lasting identity may have another inode number in the missed event than in
 * the graph. So each file that is not persistent also sets the bits of this stand-in for
 * all the files on its device.
 */
static inline struct provcap_node
provcap_missed_device(const struct provcap_node *file)
{
	return (struct provcap_node){ .number = file->device };
}

#endif
