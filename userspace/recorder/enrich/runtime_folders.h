/* SPDX-License-Identifier: GPL-2.0 */
/* Declares the search for the folders in which container runtimes keep state. */
#ifndef PROVCAP_RUNTIME_FOLDERS_H
#define PROVCAP_RUNTIME_FOLDERS_H

#include <glib.h>
#include <sys/types.h>

#include "records/entry.h"

enum provcap_folder_kind {
	/* Docker's data-root, which has containers/ID/config.v2.json. */
	PROVCAP_FOLDER_DOCKER,
	/* containerd's bundles, each of which is NAMESPACE/ID/config.json. */
	PROVCAP_FOLDER_BUNDLES,
	/* DRIVER-containers in the graphroot or runroot of Podman and CRI-O. */
	PROVCAP_FOLDER_STORAGE,
};

/*
 * The folders that were seen on the command lines of runtimes, oldest first.
 * Root's are kept apart, so that users cannot push them out. Zeroed is empty.
 */
struct provcap_folders {
	GQueue of_root;
	GQueue of_users;
};

void provcap_folders_clear(struct provcap_folders *folders);
void provcap_folders_learn(struct provcap_folders *folders,
			   const struct provcap_record *record);
GPtrArray *provcap_folders_list(const struct provcap_folders *folders,
				enum provcap_folder_kind kind, uid_t owner);

#endif
