/* SPDX-License-Identifier: GPL-2.0 */
/* Declares what the path of a cgroup says about its container. */
#ifndef PROVCAP_CGROUP_NAME_H
#define PROVCAP_CGROUP_NAME_H

#include <sys/types.h>

#include "records/containers.h"

struct provcap_container *provcap_container_of_cgroup(const char *path);
struct provcap_container *
provcap_container_inside(const struct provcap_container *outer,
			 const char *path);
bool provcap_cgroup_is_in_pod(const char *path);
uid_t provcap_cgroup_user(const char *path);

#endif
