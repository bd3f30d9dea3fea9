// SPDX-License-Identifier: GPL-2.0
#include "annotation.h"
#include "cgroup_name.h"
#include "container_watcher.h"
#include "metadata.h"

/* A cgroup may never be filled. Past this many such, all are looked up again. */
#define WAITING_MAX 1024

/* Both hold containers by the path of their cgroup. */
struct provcap_watcher {
	GHashTable *waiting;
	GHashTable *running;
};

struct provcap_watcher *provcap_watcher_new(void)
{
	struct provcap_watcher *watcher = g_new(struct provcap_watcher, 1);

	watcher->waiting = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
						 provcap_container_unref);
	watcher->running = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
						 provcap_container_unref);
	return watcher;
}

void provcap_watcher_free(struct provcap_watcher *watcher)
{
	if (!watcher)
		return;
	g_hash_table_unref(watcher->waiting);
	g_hash_table_unref(watcher->running);
	g_free(watcher);
}

/* Metadata is read at first sight, since it vanishes with the container. */
static struct provcap_container *discover(struct provcap_watcher *watcher,
					  const char *path)
{
	struct provcap_container *container = provcap_container_of_cgroup(path);

	if (!container)
		return NULL;
	provcap_metadata_fill(container);
	if (g_hash_table_size(watcher->waiting) == WAITING_MAX)
		g_hash_table_remove_all(watcher->waiting);
	g_hash_table_replace(watcher->waiting, container->cgroup, container);
	return container;
}

static struct provcap_record *
announce(u16 type, const struct provcap_record *cause,
	 const struct provcap_container *container)
{
	struct provcap_record *added = provcap_added_new(type, &cause->process);

	added->time = cause->time;
	for (int i = 0; i < PROVCAP_CONTAINER_DETAILS; i++)
		provcap_added_put_string(&added, PROVCAP_FIELD_CONTAINER + i,
					 container->details[i]);
	provcap_added_put_string(&added, PROVCAP_FIELD_CGROUP_PATH,
				 container->cgroup);
	return added;
}

static struct provcap_record *notice_cgroup(struct provcap_watcher *watcher,
					    const struct provcap_record *record,
					    const char *path)
{
	struct provcap_container *container =
		provcap_container_around(watcher->running, path);
	struct provcap_record *stop;

	if (record->type == PROVCAP_EVENT_CGROUP_EMPTY) {
		if (!container || strcmp(container->cgroup, path) != 0)
			return NULL;
		stop = announce(PROVCAP_EVENT_CONTAINER_STOP, record,
				container);
		g_hash_table_remove(watcher->running, path);
		return stop;
	}
	if (container)
		return NULL;

	/* A cgroup that is made anew may be another container's. */
	if (record->type == PROVCAP_EVENT_CGROUP_CREATE)
		g_hash_table_remove(watcher->waiting, path);
	container = provcap_container_around(watcher->waiting, path) ?:
			    discover(watcher, path);
	if (!container || record->type == PROVCAP_EVENT_CGROUP_CREATE)
		return NULL;

	g_hash_table_steal(watcher->waiting, container->cgroup);
	g_hash_table_replace(watcher->running, container->cgroup, container);
	return announce(PROVCAP_EVENT_CONTAINER_START, record, container);
}

/* Give every record to this. Returns one to be put before it, or NULL. */
struct provcap_record *
provcap_watcher_notice(struct provcap_watcher *watcher,
		       const struct provcap_record *record)
{
	g_autofree char *path = NULL;

	switch (record->type) {
	case PROVCAP_EVENT_CGROUP_CREATE:
	case PROVCAP_EVENT_CGROUP_FILL:
	case PROVCAP_EVENT_CGROUP_EMPTY:
	case PROVCAP_EVENT_PROCESS_PRESENT:
		path = provcap_record_dup_text(record,
					       PROVCAP_FIELD_CGROUP_PATH);
		return path ? notice_cgroup(watcher, record, path) : NULL;
	default:
		return NULL;
	}
}
