/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares how the graph keeps who did a thing: the user of a process, and the thread and
 * socket of an edge. A story needs these to tell one request from another.
 *
 * The module skips a repeated read, so a server's second request for a file may have only its
 * open. The builder then adds the read again, as a PROVCAP_REPEATED_READ. It leads nowhere new,
 * since the file has not changed in between, and only a story asks a store for it.
 */
#ifndef PROVCAP_ACTORS_H
#define PROVCAP_ACTORS_H

#include "describe.h"

/* Call this for each user.name record. */
void provcap_actors_name_user(struct provcap_graph *graph,
			      const struct provcap_record *record);
/* Call this for each record in the graph, after its nodes have been described. */
void provcap_actors_follow(const struct provcap_resolved *event);
struct provcap_actor provcap_actor_of(const struct provcap_resolved *event);

#endif
