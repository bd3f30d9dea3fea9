// SPDX-License-Identifier: GPL-2.0
/*
 * Follows the records of cgroups, and makes container.start and container.stop
 * annotations when a container gets its first process or loses its last.
 */
#include "annotation.h"
#include "cgroup_name.h"
#include "container_watcher.h"
#include "metadata.h"

/*
 * A cgroup that is created may never get a process. When this many are waiting,
 * all are forgotten, and each is looked up again if it does get one.
 */
#define WAITING_MAX 1024

/*
 * Both tables map the path of a cgroup to its container. A container is waiting
 * from the creation of its cgroup until that gets a process.
 */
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

/*
 * If @path is a container's cgroup, add the container to those waiting. Its
 * metadata is read at once, since the runtime deletes that with the container.
 */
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
make_annotation(u16 type, const struct provcap_record *cause,
		const struct provcap_container *container)
{
	struct provcap_record *annotation =
		provcap_annotation_new(type, &cause->process);

	annotation->time = cause->time;
	for (int i = 0; i < PROVCAP_CONTAINER_DETAILS; i++)
		provcap_annotation_put_string(&annotation,
					      PROVCAP_FIELD_CONTAINER + i,
					      container->details[i]);
	provcap_annotation_put_string(&annotation, PROVCAP_FIELD_CGROUP_PATH,
				      container->cgroup);
	return annotation;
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
		stop = make_annotation(PROVCAP_EVENT_CONTAINER_STOP, record,
				       container);
		g_hash_table_remove(watcher->running, path);
		return stop;
	}
	if (container)
		return NULL;

	/* A new cgroup may reuse the path of an earlier container's. */
	if (record->type == PROVCAP_EVENT_CGROUP_CREATE)
		g_hash_table_remove(watcher->waiting, path);
	container = provcap_container_around(watcher->waiting, path) ?:
			    discover(watcher, path);
	if (!container || record->type == PROVCAP_EVENT_CGROUP_CREATE)
		return NULL;

	g_hash_table_steal(watcher->waiting, container->cgroup);
	g_hash_table_replace(watcher->running, container->cgroup, container);
	return make_annotation(PROVCAP_EVENT_CONTAINER_START, record,
			       container);
}

/*
 * Call this for every record, in order. Returns an annotation, which the caller
 * puts before @record and frees, or NULL.
 */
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
