/* SPDX-License-Identifier: GPL-2.0 */
/* What runtimes keep on disk about their containers. No runtime is asked. */
#ifndef PROVCAP_METADATA_H
#define PROVCAP_METADATA_H

#include "records/containers.h"

bool provcap_metadata_has_bundle(const char *namespace, const char *id);
void provcap_metadata_fill(struct provcap_container *container);

#endif
