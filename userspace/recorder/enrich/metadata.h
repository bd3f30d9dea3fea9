/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the lookup of a container's details in the files that runtimes keep
 * on disk. It never talks to a runtime's daemon.
 */
#ifndef PROVCAP_METADATA_H
#define PROVCAP_METADATA_H

#include "records/containers.h"

bool provcap_metadata_has_bundle(const char *namespace, const char *id);
void provcap_metadata_fill(struct provcap_container *container);

#endif
