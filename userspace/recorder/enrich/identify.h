/* SPDX-License-Identifier: GPL-2.0 */
/* Declares how the container of a cgroup is found and named. */
#ifndef PROVCAP_IDENTIFY_H
#define PROVCAP_IDENTIFY_H

#include "records/containers.h"
#include "runtime_folders.h"

/* A zeroed one is ready for use. */
struct provcap_identifier {
	struct provcap_folders folders;
	/* The monotonic time by which users' lookups so far are paid for. */
	gint64 paid_until;
};

struct provcap_container *
provcap_identify(struct provcap_identifier *identifier, const char *path);
bool provcap_identify_again(struct provcap_identifier *identifier,
			    struct provcap_container *container);
bool provcap_container_lacks_names(const struct provcap_container *container);

#endif
