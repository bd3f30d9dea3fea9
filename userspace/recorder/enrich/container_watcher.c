// SPDX-License-Identifier: GPL-2.0
/*
 * Follows the records of cgroups, and makes container.start and container.stop
 * annotations when a container gets its first process or loses its last. If its
 * names turn up only after it has started, container.start is repeated with them.
 */
#include "annotation.h"
#include "cgroup_name.h"
#include "container_watcher.h"
#include "identify.h"
#include "metadata.h"

/*
 * A cgroup that is created may never get a process. When this many are waiting,
 * all are forgotten, and each is looked up again if it does get one.
 */
#define WAITING_MAX 1024

/* Missing names are looked for after a delay that doubles, in nanoseconds. */
#define FIRST_DELAY 100000000ULL
#define LAST_DELAY (512 * FIRST_DELAY)

/* A running container that lacks names. */
struct retry {
	struct provcap_container *container;
	struct provcap_process starter; /* the process of its container.start */
	u64 due; /* by the clock of the records */
	u64 delay;
};

/*
 * Both tables map the path of a cgroup to its container. A container is waiting
 * from the creation of its cgroup until that gets a process.
 */
struct provcap_watcher {
	GHashTable *waiting;
	GHashTable *running;
	GQueue retries; /* the one that is due first is at the head */
	struct provcap_identifier identifier;
};

struct provcap_watcher *provcap_watcher_new(void)
{
	struct provcap_watcher *watcher = g_new0(struct provcap_watcher, 1);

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
	g_queue_clear_full(&watcher->retries, g_free);
	provcap_folders_clear(&watcher->identifier.folders);
	g_free(watcher);
}

static struct provcap_record *
make_annotation(u16 type, const struct provcap_process *process, u64 time,
		const struct provcap_container *container)
{
	struct provcap_record *annotation =
		provcap_annotation_new(type, process);
	g_autofree char *outer = provcap_container_outer_id(container);

	annotation->time = time;
	for (int i = 0; i < PROVCAP_CONTAINER_DETAILS; i++)
		provcap_annotation_put_string(
			&annotation, provcap_container_field(i),
			provcap_container_detail(container, i));
	provcap_annotation_put_string(&annotation,
				      PROVCAP_FIELD_CONTAINER_OUTER, outer);
	provcap_annotation_put_string(&annotation, PROVCAP_FIELD_CGROUP_PATH,
				      container->cgroup);
	return annotation;
}

static int compare_due(const void *a, const void *b, void *unused)
{
	const struct retry *first = a, *second = b;

	return (first->due > second->due) - (first->due < second->due);
}

/* After the last delay, only the kubelet's link makes @retry due again. */
static void schedule(struct provcap_watcher *watcher, struct retry *retry,
		     u64 now)
{
	if (retry->delay > LAST_DELAY) {
		retry->due = G_MAXUINT64;
	} else {
		retry->due = now + retry->delay;
		retry->delay *= 2;
	}
	g_queue_insert_sorted(&watcher->retries, retry, compare_due, NULL);
}

/* Make the first of the retries, if it is due by @now. */
static struct provcap_record *retry_one(struct provcap_watcher *watcher,
					u64 now)
{
	struct retry *retry = g_queue_peek_head(&watcher->retries);
	struct provcap_record *annotation = NULL;

	if (retry->due > now)
		return NULL;
	g_queue_pop_head(&watcher->retries);
	if (provcap_identify_again(&watcher->identifier, retry->container))
		annotation = make_annotation(PROVCAP_EVENT_CONTAINER_START,
					     &retry->starter, now,
					     retry->container);
	if (provcap_container_lacks_names(retry->container))
		schedule(watcher, retry, now);
	else
		g_free(retry);
	return annotation;
}

static int differs_in_container(const void *retry, const void *container)
{
	return ((const struct retry *)retry)->container != container;
}

static int is_not_named_in(const void *retry, const void *path)
{
	const struct provcap_container *container =
		((const struct retry *)retry)->container;

	return !strstr(path, container->details[PROVCAP_CONTAINER_ID]);
}

/* The kubelet links to a container's log only after it has started it. */
static void notice_link(struct provcap_watcher *watcher,
			const struct provcap_record *record)
{
	g_autofree char *path =
		provcap_record_dup_text(record, PROVCAP_FIELD_PATH);
	GList *link;

	if (record->process.uid || !path ||
	    !g_str_has_prefix(path, PROVCAP_POD_LOGS "/"))
		return;
	link = g_queue_find_custom(&watcher->retries, path, is_not_named_in);
	if (!link)
		return;
	((struct retry *)link->data)->due = 0;
	g_queue_unlink(&watcher->retries, link);
	g_queue_push_head_link(&watcher->retries, link);
}

static void add_waiting(struct provcap_watcher *watcher,
			struct provcap_container *container)
{
	if (g_hash_table_size(watcher->waiting) == WAITING_MAX)
		g_hash_table_remove_all(watcher->waiting);
	g_hash_table_replace(watcher->waiting, container->cgroup, container);
}

/*
 * Returns the innermost container that holds the cgroup @path, or NULL. One that
 * was not known is added to those waiting. Its metadata is read at once, since
 * the runtime deletes that with the container.
 */
static struct provcap_container *find_container(struct provcap_watcher *watcher,
						const char *path)
{
	struct provcap_container *container =
		provcap_container_around(watcher->running, path);
	struct provcap_container *inner =
		provcap_container_around(watcher->waiting, path);

	if (!container ||
	    (inner && strlen(inner->cgroup) > strlen(container->cgroup)))
		container = inner;
	inner = container ? provcap_container_inside(container, path) :
			    provcap_identify(&watcher->identifier, path);
	for (; inner; inner = provcap_container_inside(container, path)) {
		add_waiting(watcher, inner);
		container = inner;
	}
	return container;
}

static struct provcap_record *start(struct provcap_watcher *watcher,
				    const struct provcap_record *record,
				    const char *path)
{
	struct provcap_container *container = find_container(watcher, path);

	if (!container ||
	    !g_hash_table_steal(watcher->waiting, container->cgroup))
		return NULL;
	g_hash_table_replace(watcher->running, container->cgroup, container);
	provcap_identify_again(&watcher->identifier, container);
	if (provcap_container_lacks_names(container)) {
		struct retry retry = { .container = container,
				       .starter = record->process,
				       .delay = FIRST_DELAY };

		schedule(watcher, g_memdup2(&retry, sizeof(retry)),
			 record->time);
	}
	return make_annotation(PROVCAP_EVENT_CONTAINER_START, &record->process,
			       record->time, container);
}

static struct provcap_record *stop(struct provcap_watcher *watcher,
				   const struct provcap_record *record,
				   const char *path)
{
	struct provcap_container *container =
		g_hash_table_lookup(watcher->running, path);
	struct provcap_record *annotation;
	GList *retry;

	if (!container)
		return NULL;
	retry = g_queue_find_custom(&watcher->retries, container,
				    differs_in_container);
	if (retry) {
		provcap_identify_again(&watcher->identifier, container);
		g_free(retry->data);
		g_queue_delete_link(&watcher->retries, retry);
	}
	annotation = make_annotation(PROVCAP_EVENT_CONTAINER_STOP,
				     &record->process, record->time, container);
	g_hash_table_remove(watcher->running, path);
	return annotation;
}

static struct provcap_record *notice_cgroup(struct provcap_watcher *watcher,
					    const struct provcap_record *record)
{
	g_autofree char *path =
		provcap_record_dup_text(record, PROVCAP_FIELD_CGROUP_PATH);

	if (!path)
		return NULL;
	switch (record->type) {
	case PROVCAP_EVENT_CGROUP_CREATE:
		/* A new cgroup may reuse the path of an earlier container's. */
		g_hash_table_remove(watcher->waiting, path);
		find_container(watcher, path);
		return NULL;
	case PROVCAP_EVENT_CGROUP_EMPTY:
		return stop(watcher, record, path);
	default:
		return start(watcher, record, path);
	}
}

/*
 * Call this for every record, in order. Returns an annotation, which the caller
 * puts before @record and frees, or NULL. Retries need no timer: they are made
 * at records that cause no annotation of their own.
 */
struct provcap_record *
provcap_watcher_notice(struct provcap_watcher *watcher,
		       const struct provcap_record *record)
{
	struct provcap_record *annotation = NULL;

	switch (record->type) {
	case PROVCAP_EVENT_PROCESS_EXEC:
		provcap_folders_learn(&watcher->identifier.folders, record);
		break;
	case PROVCAP_EVENT_PROCESS_PRESENT:
		provcap_folders_learn(&watcher->identifier.folders, record);
		annotation = notice_cgroup(watcher, record);
		break;
	case PROVCAP_EVENT_CGROUP_CREATE:
	case PROVCAP_EVENT_CGROUP_FILL:
	case PROVCAP_EVENT_CGROUP_EMPTY:
		annotation = notice_cgroup(watcher, record);
		break;
	case PROVCAP_EVENT_FILE_SYMLINK:
		notice_link(watcher, record);
		break;
	default:
		break;
	}
	if (annotation || !watcher->retries.length)
		return annotation;
	return retry_one(watcher, record->time);
}
