/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A habit is what a program did, said so generally that it is the same on each host of a role:
 * which program it ran, which peer it connected to, or below which folder it made a file.
 */
#ifndef PROVCAP_FLEET_HABITS_H
#define PROVCAP_FLEET_HABITS_H

#include "graph/edges.h"

/* Its strings are the graph's. */
struct provcap_habit {
	const char *program;
	const char *action;
	const char *object;
};

/* Returns false if @stored shows no habit. */
bool provcap_habit_of(struct provcap_graph *graph,
		      const struct provcap_stored_edge *stored,
		      struct provcap_habit *habit);
/* Returns the role that the name of a @host suggests, as "web" for web-12.example.org. */
char *provcap_role_of(const char *host);

#endif
