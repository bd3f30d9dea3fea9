/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares how a reader finds the container of a record's process. The record
 * itself gives only the id of the process's cgroup.
 */
#ifndef PROVCAP_CONTAINERS_H
#define PROVCAP_CONTAINERS_H

#include <glib.h>

#include "entry.h"

/* How many digits of an id runtimes show. */
#define PROVCAP_CONTAINER_SHORT_ID 12

enum provcap_container_detail {
	PROVCAP_CONTAINER_ID,
	PROVCAP_CONTAINER_NAME,
	PROVCAP_CONTAINER_IMAGE,
	PROVCAP_CONTAINER_POD,
	PROVCAP_CONTAINER_NAMESPACE,
	PROVCAP_CONTAINER_LABELS, /* those of its pod, as the text of a JSON object */
	PROVCAP_CONTAINER_DETAILS
};

/* The field that has @detail in a record. All but the labels are in a row. */
static inline u16 provcap_container_field(enum provcap_container_detail detail)
{
	return detail == PROVCAP_CONTAINER_LABELS ?
		       PROVCAP_FIELD_CONTAINER_LABELS :
		       PROVCAP_FIELD_CONTAINER + detail;
}

/*
 * A container chooses the ids of those nested in it, and could choose a real
 * one's. So the id of a nested container is kept as OUTER/INNER, which no other
 * can have. Records and JSON give the two parts separately.
 */
struct provcap_container {
	char *cgroup; /* the path of its outermost cgroup */
	char *details[PROVCAP_CONTAINER_DETAILS]; /* NULL if not known */
};

struct provcap_container *provcap_container_new(void);
struct provcap_container *
provcap_container_copy(const struct provcap_container *container);
void provcap_container_unref(void *container);
bool provcap_container_merge(struct provcap_container *container,
			     const struct provcap_container *later);
bool provcap_container_is_nested(const struct provcap_container *container);
char *provcap_container_outer_id(const struct provcap_container *container);
const char *provcap_container_detail(const struct provcap_container *container,
				     enum provcap_container_detail detail);
bool provcap_container_is_called(const struct provcap_container *container,
				 const char *name);
void provcap_containers_keep_called(GPtrArray *containers, const char *name);
struct provcap_container *provcap_container_around(GHashTable *by_cgroup_path,
						   const char *path);

struct provcap_containers;

struct provcap_containers *provcap_containers_new(void);
void provcap_containers_free(struct provcap_containers *containers);

#define PROVCAP_CONTAINERS_STATE "(ayta(tbayamay))"

GVariant *provcap_containers_save(const struct provcap_containers *containers);
void provcap_containers_restore(struct provcap_containers *containers,
				GVariant *state);

const struct provcap_container *
provcap_containers_follow(struct provcap_containers *containers,
			  const struct provcap_entry *entry);
const struct provcap_container *
provcap_containers_announced(const struct provcap_containers *containers);

#endif
