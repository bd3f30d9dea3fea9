/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides whose records are dropped when the recorder falls behind, so that one
 * busy process cannot crowd out the rest. It depends on how much is unread:
 *
 *   unread   0        1/4           1/2                    7/8          1
 *            | anyone | use is counted | flooders are shed | the reserve |
 *
 * A source is a process, a cgroup or a slice. It is a flooder if its recent use
 * is more than half of the space that is still free, and its records are then
 * shed, which means dropped. However many flooders there are, each therefore
 * leaves space for the next.
 *
 * The last eighth is reserved for the classes that cannot be sampled. Their use
 * is counted in separate accounts, so that a process that floods the ring with
 * file events still has its execs recorded.
 */
#ifndef PROVCAP_FAIRNESS_H
#define PROVCAP_FAIRNESS_H

#include <provcap/ioctl.h>

#include "portable.h"

#define PROVCAP_FAIRNESS_ACCOUNTS 1024

/*
 * The sources of a record, from the narrowest to the widest. Only a limited
 * part of a source's use is charged to the next wider one. A cgroup is
 * therefore shed when many of its processes flood the ring, but not when a
 * single one does.
 */
enum provcap_source {
	PROVCAP_SOURCE_PROCESS,
	PROVCAP_SOURCE_CGROUP,
	/*
	 * The ancestor cgroup two levels below the root, such as a user's
	 * slice. It catches a user who spreads a flood over many new cgroups.
	 */
	PROVCAP_SOURCE_SLICE,
	PROVCAP_SOURCES
};

struct provcap_fairness {
	u64 secret;
	u64 accounts[PROVCAP_SOURCES][PROVCAP_FAIRNESS_ACCOUNTS];
};

/*
 * A request for space for one record, with the state of the ring. Sizes and
 * positions are in cells, and @hold is the position up to which the recorder
 * has read.
 */
struct provcap_ring_request {
	u64 sources[PROVCAP_SOURCES];
	bool sampleable;
	u32 size;
	u64 ring_size;
	u64 unread;
	u64 hold;
};

/* Whether so much is unread that provcap_fairness_admit() must be asked. */
static inline bool provcap_fairness_applies(u64 unread, u64 ring_size)
{
	return unread >= ring_size / 4;
}

bool provcap_fairness_admit(struct provcap_fairness *fairness,
			    const struct provcap_ring_request *demand,
			    enum provcap_drop_cause *cause);

#endif
