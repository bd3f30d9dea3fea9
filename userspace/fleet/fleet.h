/* SPDX-License-Identifier: GPL-2.0 */
/* The hosts whose graphs a store has, and the queries that fetch what a trace wishes for. */
#ifndef PROVCAP_FLEET_H
#define PROVCAP_FLEET_H

#include "remote_store.h"
#include "ship/collector.h"

struct provcap_fleet_host {
	struct provcap_remote_store store;
	char *name;
	char *role;
	/* These are as in its graph. */
	u64 first_moment;
	guint first_node;
	u64 moment;
	u64 time;
};

struct provcap_fleet {
	struct provcap_collector *server;
	GPtrArray *hosts; /* sorted by name */
	GHashTable *by_graph;
	u64 latest; /* the time of the last record of any host, but not later than now */
	struct provcap_wishes wishes;
};

/* Call provcap_fleet_close() whether or not this succeeds. */
bool provcap_fleet_open(struct provcap_fleet *fleet,
			struct provcap_collector *server, GError **error);
void provcap_fleet_close(struct provcap_fleet *fleet);

/* Returns NULL if @graph is not, or no longer, that of a host. */
struct provcap_fleet_host *provcap_fleet_host(const struct provcap_fleet *fleet,
					      u64 graph);
bool provcap_fleet_is_silent(const struct provcap_fleet *fleet,
			     const struct provcap_fleet_host *host);
/* Returns a new array of new graphs, one for each host. */
GPtrArray *provcap_fleet_graphs(const struct provcap_fleet *fleet);
/* Fetch all that has been wished for, and begin a new round. */
bool provcap_fleet_fetch(struct provcap_fleet *fleet, GError **error);

#endif
