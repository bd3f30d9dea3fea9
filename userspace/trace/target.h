/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the nodes that a TARGET on the command line names. */
#ifndef PROVCAP_TARGET_H
#define PROVCAP_TARGET_H

#include "graph/graph.h"

struct provcap_target {
	/* The nodes to trace. */
	GPtrArray *taken;
	/* The first few other nodes that the name fits, the latest first. */
	GPtrArray *others;
	bool more; /* the name fits yet more */
};

/* Call provcap_target_clear() whether or not this succeeds. */
bool provcap_target_find(struct provcap_target *target, const GPtrArray *graphs,
			 char **folders, const char *text, GError **error);
void provcap_target_clear(struct provcap_target *target);

#endif
