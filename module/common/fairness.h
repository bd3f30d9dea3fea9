/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who may write to a ring that its recorder is not keeping up with.
 *
 *   unread   0        1/4           1/2                    7/8          1
 *            | anyone | use is counted | flooders are shed | the reserve |
 *
 * A flooder is a source that has used more than half as much as is still free. So
 * however many there are, each leaves room for the next. The reserve is only for
 * the classes that cannot be sampled. Their use is counted apart, so that a flood
 * of file events does not hide the flooder's own execs.
 */
#ifndef PROVCAP_FAIRNESS_H
#define PROVCAP_FAIRNESS_H

#include <provcap/ioctl.h>

#include "portable.h"

#define PROVCAP_FAIRNESS_ACCOUNTS 1024

/* Each source is part of the next, which takes the blame only for many such. */
enum provcap_source {
	PROVCAP_SOURCE_PROCESS,
	PROVCAP_SOURCE_CGROUP,
	/* The cgroup two levels down, such as a user's, who can make more. */
	PROVCAP_SOURCE_SLICE,
	PROVCAP_SOURCES
};

struct provcap_fairness {
	u64 secret;
	u64 accounts[PROVCAP_SOURCES][PROVCAP_FAIRNESS_ACCOUNTS];
};

/* Sizes and positions are in cells. */
struct provcap_demand {
	u64 sources[PROVCAP_SOURCES];
	bool sampleable;
	u32 size;
	u64 ring_size;
	u64 unread;
	u64 hold;
};

static inline bool provcap_fairness_applies(u64 unread, u64 ring_size)
{
	return unread >= ring_size / 4;
}

bool provcap_fairness_admit(struct provcap_fairness *fairness,
			    const struct provcap_demand *demand,
			    enum provcap_drop_cause *cause);

#endif
