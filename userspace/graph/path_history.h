/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the table PATHS, which has every path that a node was given or has lost. */
#ifndef PROVCAP_PATH_HISTORY_H
#define PROVCAP_PATH_HISTORY_H

#include "store.h"

/* At @moment, the node @number took @path in @scope, or lost it. */
struct provcap_path_change {
	const char *path;
	const char *scope;
	u64 moment;
	u32 order; /* within the moment */
	guint number;
	bool holds;
};

enum provcap_path_match {
	PROVCAP_PATH_IS,
	PROVCAP_PATH_BELOW,
	PROVCAP_PATH_ENDS, /* this has to read the whole table */
};

struct provcap_path_query {
	enum provcap_path_match match;
	const char *text;
	const char *scope; /* or NULL for any root */
	guint most; /* if not zero, give up after reading more changes than this */
};

void provcap_path_change_put(struct provcap_graph *graph, const char *scope,
			     const char *path, guint number, bool holds);
guint provcap_path_latest_holder(struct provcap_graph *graph, const char *scope,
				 const char *path);

/* These return a new array of struct provcap_path_change, or NULL if they gave up. */
GArray *provcap_paths_held_now(struct provcap_graph *graph,
			       struct provcap_path_query query);
GArray *provcap_paths_ever_held(struct provcap_graph *graph,
				struct provcap_path_query query);

#endif
