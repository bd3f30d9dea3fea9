/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the lookup of a container's details in the files that runtimes keep
 * on disk. It never talks to a runtime's daemon.
 */
#ifndef PROVCAP_METADATA_H
#define PROVCAP_METADATA_H

#include "records/containers.h"
#include "runtime_folders.h"

/* Where the kubelet makes a link to each container's log. */
#define PROVCAP_POD_LOGS "/var/log/containers"

bool provcap_metadata_has_bundle(const struct provcap_folders *folders,
				 const char *namespace, const char *id);
bool provcap_metadata_fill(struct provcap_container *container,
			   const struct provcap_folders *folders, uid_t owner);

#endif
