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

/*
 * Whether @name is the container's name, its id, or a prefix of its id that has
 * at least PROVCAP_CONTAINER_SHORT_ID characters.
 */
bool provcap_container_is_called(const struct provcap_container *container,
				 const char *name)
{
	const char *id = container->details[PROVCAP_CONTAINER_ID] ?: "";

	return !g_strcmp0(container->details[PROVCAP_CONTAINER_NAME], name) ||
	       (strlen(name) < PROVCAP_CONTAINER_SHORT_ID ?
			!strcmp(id, name) :
			g_str_has_prefix(id, name));
}

/*
 * Returns the outermost container in the table whose cgroup is @path or an
 * ancestor of it, or NULL.
 */
struct provcap_container *provcap_container_around(GHashTable *by_cgroup_path,
						   const char *path)
{
	struct provcap_container *container = NULL;
	const char *end = path;

	while (*end && !container) {
		g_autofree char *prefix = NULL;

		end = strchrnul(end + 1, '/');
		prefix = g_strndup(path, end - path);
		container = g_hash_table_lookup(by_cgroup_path, prefix);
	}
	return container;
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
	g_free(containers);
}

static void start(struct provcap_containers *containers,
		  const struct provcap_record *record, const char *path)
{
	struct provcap_container *container = provcap_container_new();

	container->cgroup = g_strdup(path);
	for (int i = 0; i < PROVCAP_CONTAINER_DETAILS; i++)
		container->details[i] = provcap_record_dup_text(
			record, PROVCAP_FIELD_CONTAINER + i);
	g_hash_table_replace(containers->running, container->cgroup, container);
}

static void follow_cgroup(struct provcap_containers *containers,
			  const struct provcap_record *record, const char *path)
{
	u64 id = provcap_record_number(record, PROVCAP_FIELD_CGROUP);
	struct provcap_container *container;

	switch (record->type) {
	case PROVCAP_EVENT_CONTAINER_START:
		start(containers, record, path);
		break;
	case PROVCAP_EVENT_CONTAINER_STOP:
		g_hash_table_remove(containers->running, path);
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

	if (path)
		follow_cgroup(containers, record, path);
	return g_hash_table_lookup(containers->by_cgroup,
				   GSIZE_TO_POINTER(record->process.cgroup));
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

		container->cgroup = cgroup;
		for (int i = 0; i < PROVCAP_CONTAINER_DETAILS; i++)
			g_variant_iter_next(details, "m^ay",
					    &container->details[i]);
		g_variant_iter_free(details);
		g_hash_table_replace(
			running ? containers->running : containers->by_cgroup,
			running ? cgroup : GSIZE_TO_POINTER(id), container);
	}
}
