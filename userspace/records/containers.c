// SPDX-License-Identifier: GPL-2.0
/*
 * Tracks which container each cgroup belongs to, by following the container and
 * cgroup records of a stream.
 */
#include "containers.h"

/* Each value in the two tables holds a reference to a container. */
struct provcap_containers {
	GHashTable *running; /* by the path of the outermost cgroup */
	GHashTable *by_cgroup; /* by id, for each cgroup that has processes */
	struct provcap_container *announced; /* by the last record, or NULL */
	u64 emptied; /* a cgroup to forget at the next record */
	u8 boot_id[PROVCAP_BOOT_ID_SIZE];
};

struct provcap_container *provcap_container_new(void)
{
	return g_rc_box_new0(struct provcap_container);
}

static void clear_container(void *data)
{
	struct provcap_container *container = data;

	g_free(container->cgroup);
	for (int i = 0; i < PROVCAP_CONTAINER_DETAILS; i++)
		g_free(container->details[i]);
}

void provcap_container_unref(void *container)
{
	g_rc_box_release_full(container, clear_container);
}

/* Give @container the details of @later that it lacks, and return whether any. */
bool provcap_container_merge(struct provcap_container *container,
			     const struct provcap_container *later)
{
	bool gained = false;

	for (int i = 0; i < PROVCAP_CONTAINER_DETAILS; i++) {
		if (container->details[i] || !later->details[i])
			continue;
		container->details[i] = g_strdup(later->details[i]);
		gained = true;
	}
	return gained;
}

struct provcap_container *
provcap_container_copy(const struct provcap_container *container)
{
	struct provcap_container *copy = provcap_container_new();

	copy->cgroup = g_strdup(container->cgroup);
	provcap_container_merge(copy, container);
	return copy;
}

static const char *id_of(const struct provcap_container *container)
{
	return container->details[PROVCAP_CONTAINER_ID] ?: "";
}

bool provcap_container_is_nested(const struct provcap_container *container)
{
	return strchr(id_of(container), '/');
}

/* Returns a copy of the whole id of the container around this one, or NULL. */
char *provcap_container_outer_id(const struct provcap_container *container)
{
	const char *id = id_of(container);
	const char *slash = strrchr(id, '/');

	return slash ? g_strndup(id, slash - id) : NULL;
}

/* Returns a detail as records give it, where an id has no outer part. */
const char *provcap_container_detail(const struct provcap_container *container,
				     enum provcap_container_detail detail)
{
	const char *slash = strrchr(id_of(container), '/');

	return detail == PROVCAP_CONTAINER_ID && slash ?
		       slash + 1 :
		       container->details[detail];
}

/* Whether @nested is @outer, or starts with @outer and a slash. */
static bool is_within(const char *nested, const char *outer)
{
	size_t size = strlen(outer);

	return nested && !strncmp(nested, outer, size) &&
	       (!nested[size] || nested[size] == '/');
}

static bool abbreviates(const char *name, const char *id)
{
	return strlen(name) >= PROVCAP_CONTAINER_SHORT_ID &&
	       g_str_has_prefix(id, name);
}

/* Whether @name stands for the container, read from its outermost one inwards. */
static bool is_called_in_full(const struct provcap_container *container,
			      const char *name)
{
	return is_within(container->details[PROVCAP_CONTAINER_NAME], name) ||
	       is_within(id_of(container), name) ||
	       abbreviates(name, id_of(container));
}

/*
 * Whether @name stands for the container or one around it. It can be a name, an
 * id, or a prefix of an id that has at least PROVCAP_CONTAINER_SHORT_ID
 * characters. A nested container answers to its own part of the id only in that
 * last form.
 */
bool provcap_container_is_called(const struct provcap_container *container,
				 const char *name)
{
	for (const char *slash = strchr(id_of(container), '/'); slash;
	     slash = strchr(slash + 1, '/')) {
		if (abbreviates(name, slash + 1))
			return true;
	}
	return is_called_in_full(container, name);
}

static bool is_within_any(const char *id, const GPtrArray *outer_ids)
{
	for (guint i = 0; i < outer_ids->len; i++) {
		if (is_within(id, outer_ids->pdata[i]))
			return true;
	}
	return false;
}

static int compare_nesting(const void *a, const void *b)
{
	const struct provcap_container *const *first = a, *const *second = b;

	return provcap_container_is_nested(*first) -
	       provcap_container_is_nested(*second);
}

/*
 * Remove from @containers all but those called @name and those nested in them,
 * which go last. A nested container's own part of the id counts only if no other
 * container is called that, so that it cannot pass for a real one.
 */
void provcap_containers_keep_called(GPtrArray *containers, const char *name)
{
	g_autoptr(GPtrArray) called = g_ptr_array_new_with_free_func(g_free);

	for (guint i = 0; i < containers->len; i++) {
		if (is_called_in_full(containers->pdata[i], name))
			g_ptr_array_add(called,
					g_strdup(id_of(containers->pdata[i])));
	}
	for (guint i = containers->len; i-- > 0;) {
		const struct provcap_container *each = containers->pdata[i];

		if (called->len ? !is_within_any(id_of(each), called) :
				  !provcap_container_is_called(each, name))
			g_ptr_array_remove_index(containers, i);
	}
	g_ptr_array_sort(containers, compare_nesting);
}

/*
 * Returns the innermost container in the table whose cgroup is @path or an
 * ancestor of it, or NULL.
 */
struct provcap_container *provcap_container_around(GHashTable *by_cgroup_path,
						   const char *path)
{
	g_autofree char *prefix = g_strdup(path);

	for (;;) {
		struct provcap_container *container =
			g_hash_table_lookup(by_cgroup_path, prefix);
		char *slash = strrchr(prefix, '/');

		if (container || !slash)
			return container;
		*slash = '\0';
	}
}

struct provcap_containers *provcap_containers_new(void)
{
	struct provcap_containers *containers =
		g_new0(struct provcap_containers, 1);

	containers->running = g_hash_table_new_full(
		g_str_hash, g_str_equal, NULL, provcap_container_unref);
	containers->by_cgroup = g_hash_table_new_full(NULL, NULL, NULL,
						      provcap_container_unref);
	return containers;
}

void provcap_containers_free(struct provcap_containers *containers)
{
	g_hash_table_unref(containers->running);
	g_hash_table_unref(containers->by_cgroup);
	g_clear_pointer(&containers->announced, provcap_container_unref);
	g_free(containers);
}

static struct provcap_container *
container_in(const struct provcap_record *record, const char *path)
{
	struct provcap_container *container = provcap_container_new();
	char **id = &container->details[PROVCAP_CONTAINER_ID];
	g_autofree char *outer =
		provcap_record_dup_text(record, PROVCAP_FIELD_CONTAINER_OUTER);

	container->cgroup = g_strdup(path);
	for (int i = 0; i < PROVCAP_CONTAINER_DETAILS; i++)
		container->details[i] = provcap_record_dup_text(
			record, provcap_container_field(i));
	if (outer && *id) {
		g_autofree char *own = *id;

		*id = g_strconcat(outer, "/", own, NULL);
	}
	return container;
}

/* Returns the running container that has the cgroup and id of @container, or NULL. */
static struct provcap_container *
find_running(const struct provcap_containers *containers,
	     const struct provcap_container *container)
{
	struct provcap_container *running =
		g_hash_table_lookup(containers->running, container->cgroup);

	return running && !strcmp(id_of(running), id_of(container)) ? running :
								      NULL;
}

/* Move the details that @later has to @container, which may have been renamed. */
static void take_details(struct provcap_container *container,
			 struct provcap_container *later)
{
	for (int i = 0; i < PROVCAP_CONTAINER_DETAILS; i++) {
		if (!later->details[i])
			continue;
		g_free(container->details[i]);
		container->details[i] = g_steal_pointer(&later->details[i]);
	}
}

/*
 * Follow a container.start or container.stop. Either can bring names that were
 * not known at the start, and those also go to the cgroups already in by_cgroup.
 */
static void announce(struct provcap_containers *containers,
		     const struct provcap_record *record, const char *path)
{
	struct provcap_container *container = container_in(record, path);
	struct provcap_container *running = find_running(containers, container);

	if (running) {
		take_details(running, container);
		provcap_container_unref(container);
		container = g_rc_box_acquire(running);
	}
	containers->announced = container;
	if (record->type == PROVCAP_EVENT_CONTAINER_START)
		g_hash_table_replace(containers->running, container->cgroup,
				     g_rc_box_acquire(container));
	else
		g_hash_table_remove(containers->running, path);
}

static void follow_cgroup(struct provcap_containers *containers,
			  const struct provcap_record *record, const char *path)
{
	u64 id = provcap_record_number(record, PROVCAP_FIELD_CGROUP);
	struct provcap_container *container;

	switch (record->type) {
	case PROVCAP_EVENT_CONTAINER_START:
	case PROVCAP_EVENT_CONTAINER_STOP:
		announce(containers, record, path);
		break;
	case PROVCAP_EVENT_CGROUP_EMPTY:
		containers->emptied = id;
		break;
	case PROVCAP_EVENT_CGROUP_CREATE:
		break;
	default:
		container = provcap_container_around(containers->running, path);
		if (container)
			g_hash_table_insert(containers->by_cgroup,
					    GSIZE_TO_POINTER(id),
					    g_rc_box_acquire(container));
	}
}

/*
 * Update the tables from @entry; call this for every record, in order. Returns
 * the container of the record's process, or NULL. The result is valid until the
 * next call.
 */
const struct provcap_container *
provcap_containers_follow(struct provcap_containers *containers,
			  const struct provcap_entry *entry)
{
	const struct provcap_record *record = entry->record;
	g_autofree char *path =
		provcap_record_dup_text(record, PROVCAP_FIELD_CGROUP_PATH);

	if (provcap_entry_starts_boot(entry, containers->boot_id)) {
		g_hash_table_remove_all(containers->running);
		g_hash_table_remove_all(containers->by_cgroup);
	}
	if (containers->emptied)
		g_hash_table_remove(containers->by_cgroup,
				    GSIZE_TO_POINTER(containers->emptied));
	containers->emptied = 0;
	g_clear_pointer(&containers->announced, provcap_container_unref);

	if (path)
		follow_cgroup(containers, record, path);
	return g_hash_table_lookup(containers->by_cgroup,
				   GSIZE_TO_POINTER(record->process.cgroup));
}

/*
 * Returns the container that the last record started or stopped, or NULL. The
 * process of that record is often not in it.
 */
const struct provcap_container *
provcap_containers_announced(const struct provcap_containers *containers)
{
	return containers->announced;
}

/*
 * Serialise one of the two tables. A flag in each entry says whether it is from
 * the table of running containers; otherwise the entry has the id of its
 * cgroup.
 */
static void save_table(GVariantBuilder *entries, GHashTable *table,
		       bool running)
{
	struct provcap_container *container;
	GHashTableIter iterator;
	void *key;

	g_hash_table_iter_init(&iterator, table);
	while (g_hash_table_iter_next(&iterator, &key, (void **)&container)) {
		GVariantBuilder details;

		g_variant_builder_init(&details, G_VARIANT_TYPE("amay"));
		for (int i = 0; i < PROVCAP_CONTAINER_DETAILS; i++)
			g_variant_builder_add(&details, "m^ay",
					      container->details[i]);
		g_variant_builder_add(
			entries, "(tb^ayamay)",
			(guint64)(running ? 0 : GPOINTER_TO_SIZE(key)), running,
			container->cgroup, &details);
	}
}

/*
 * Serialise the state as a GVariant of type PROVCAP_CONTAINERS_STATE, so that a
 * reader can later resume in the middle of a journal.
 */
GVariant *provcap_containers_save(const struct provcap_containers *containers)
{
	GVariantBuilder entries;

	g_variant_builder_init(&entries, G_VARIANT_TYPE("a(tbayamay)"));
	save_table(&entries, containers->running, true);
	save_table(&entries, containers->by_cgroup, false);
	return g_variant_new("(@ayta(tbayamay))",
			     g_variant_new_fixed_array(
				     G_VARIANT_TYPE_BYTE, containers->boot_id,
				     sizeof(containers->boot_id), 1),
			     containers->emptied, &entries);
}

/* Load a state from provcap_containers_save() into a new @containers. */
void provcap_containers_restore(struct provcap_containers *containers,
				GVariant *state)
{
	g_autoptr(GVariantIter) entries = NULL;
	g_autoptr(GVariant) boot_id = NULL;
	GVariantIter *details;
	gboolean running;
	char *cgroup;
	u64 id;

	g_variant_get(state, "(@ayta(tbayamay))", &boot_id,
		      &containers->emptied, &entries);
	if (g_variant_get_size(boot_id) == sizeof(containers->boot_id))
		g_variant_store(boot_id, containers->boot_id);
	while (g_variant_iter_next(entries, "(tb^ayamay)", &id, &running,
				   &cgroup, &details)) {
		struct provcap_container *container = provcap_container_new();
		struct provcap_container *shared;

		container->cgroup = cgroup;
		for (int i = 0; i < PROVCAP_CONTAINER_DETAILS; i++)
			g_variant_iter_next(details, "m^ay",
					    &container->details[i]);
		g_variant_iter_free(details);
		/* The running ones come first, and get any later names. */
		shared = running ? NULL : find_running(containers, container);
		if (shared) {
			provcap_container_unref(container);
			container = g_rc_box_acquire(shared);
		}
		g_hash_table_replace(
			running ? containers->running : containers->by_cgroup,
			running ? cgroup : GSIZE_TO_POINTER(id), container);
	}
}
