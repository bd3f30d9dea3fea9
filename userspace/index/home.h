/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Chooses and locks an index's home, which is the folder of its files. That is in the user's own
 * cache or in the service's. It is never beside the journal, since an intruder may have written
 * that.
 *
 * Only the command that has the lock adds files. Any other reads the files that are there, and
 * indexes the rest of the journal for itself. So no command waits for another.
 */
#ifndef PROVCAP_INDEX_HOME_H
#define PROVCAP_INDEX_HOME_H

#include "stack.h"

#define PROVCAP_SERVICE_INDEXES "/var/cache/provcap-index"

struct provcap_home {
	char *path; /* NULL if the index is temporary */
	int lock; /* negative unless this command has the lock */
};

struct provcap_home_choice {
	const char *cache; /* the folder for the home, or NULL for the usual */
	bool temporary;
	/* It is for keeping the index: fail without the lock, and let the folder's group read. */
	bool keeps;
};

/* Call provcap_home_close() whether or not this succeeds. */
bool provcap_home_open(struct provcap_home *home, const char *journal,
		       const struct provcap_home_choice *choice,
		       GError **error);
void provcap_home_unlock(struct provcap_home *home);
void provcap_home_close(struct provcap_home *home);

/* Returns a new array of the paths of the stretches, the oldest first. */
GPtrArray *provcap_home_list(const struct provcap_home *home);
bool provcap_home_new_file(const struct provcap_home *home,
			   const struct provcap_stretch_summary *summary,
			   struct provcap_new_file *file, GError **error);

#endif
