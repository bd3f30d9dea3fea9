/* SPDX-License-Identifier: GPL-2.0 */
/* Declares how a container is recognised from the path of its cgroup. */
#ifndef PROVCAP_CGROUP_NAME_H
#define PROVCAP_CGROUP_NAME_H

#include "records/containers.h"

struct provcap_container *provcap_container_of_cgroup(const char *path);

#endif
