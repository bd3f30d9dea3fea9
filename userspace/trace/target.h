/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROVCAP_TARGET_H
#define PROVCAP_TARGET_H

#include "graph/graph.h"

/* Both hold vertices. */
struct provcap_target {
	GPtrArray *taken;
	GPtrArray *
		others; /* the first few that the name also fits, the latest first */
	bool more; /* there are others besides */
};

/* Call provcap_target_clear() whether or not this succeeds. */
bool provcap_target_find(struct provcap_target *target, const GPtrArray *graphs,
			 const char *text, GError **error);
void provcap_target_clear(struct provcap_target *target);

#endif
