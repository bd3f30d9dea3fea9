// SPDX-License-Identifier: GPL-2.0
/*
 * Chooses the node for a file in a record.
 *
 * A new file that has the identity of an earlier one is a new use of that identity, and a
 * node of its own. A file that comes back under a new identity is a new node too, and an
 * inferred edge leads to it from the node that last had its location.
 */
#include "copies.h"
#include "files.h"
#include "paths.h"
#include "store.h"

static bool creates_object(const struct provcap_record *record)
{
	return record->type == PROVCAP_EVENT_FILE_CREATE ||
	       record->type == PROVCAP_EVENT_FILE_MKDIR ||
	       record->type == PROVCAP_EVENT_FILE_MKNOD ||
	       record->type == PROVCAP_EVENT_FILE_SYMLINK ||
	       record->type == PROVCAP_EVENT_FILE_COPY_UP;
}

/* How many times the identity of @first has been reused. */
static u64 count_reuses(const struct provcap_graph_node *first)
{
	u64 count = 0;

	if (first->traits & PROVCAP_REUSED)
		provcap_store_copy(first->graph, PROVCAP_TABLE_REUSES,
				   provcap_number_key(first->number), &count,
				   sizeof(count));
	return count;
}

static bool share_identity(const struct provcap_graph_node *a,
			   const struct provcap_graph_node *b)
{
	return !memcmp(&a->key, &b->key,
		       offsetof(struct provcap_node_key, reuse));
}

static struct provcap_graph_node *begin_use(struct provcap_graph_node *first)
{
	struct provcap_node_key key = first->key;

	key.reuse = count_reuses(first) + 1;
	first->traits |= PROVCAP_REUSED;
	provcap_store_put(first->graph, PROVCAP_TABLE_REUSES,
			  provcap_number_key(first->number),
			  provcap_bytes_of(key.reuse));
	return provcap_graph_add_node(first->graph, &key);
}

static struct provcap_graph_node *latest_use(struct provcap_graph_node *first)
{
	struct provcap_node_key key = first->key;

	key.reuse = count_reuses(first);
	return key.reuse ? provcap_graph_find(first->graph, &key) ?: first :
			   first;
}

/*
 * Several files can have one identity at the same time, as they do in btrfs subvolumes in
 * the journals of release 1. So the use that has the record's path comes before the latest.
 */
static struct provcap_graph_node *
current_use(const struct provcap_resolved *event,
	    struct provcap_graph_node *first)
{
	const struct provcap_record *record = event->record;
	const struct provcap_field *path;
	struct provcap_graph_node *holder;

	if (!(first->traits & PROVCAP_REUSED))
		return first;
	path = provcap_record_find(record, PROVCAP_FIELD_OLD_PATH) ?:
		       provcap_record_find(record, PROVCAP_FIELD_PATH);
	if (!path || !path->size)
		return latest_use(first);
	holder = provcap_path_holder(
		event->graph, provcap_path_scope(event->process, record, path),
		provcap_resolved_text(event, path->id));
	if (holder && !(holder->traits & PROVCAP_DELETED) &&
	    share_identity(holder, first))
		return holder;
	return latest_use(first);
}

/*
 * Whether a record that creates a file with @identity is about @file, which the graph
 * already has. Another process can open a new file before its creation is recorded. And
 * NFS, whose identities are exact, can report as created a file that O_CREAT only opened.
 */
static bool is_same_creation(const struct provcap_resolved *event,
			     const struct provcap_node *identity,
			     const struct provcap_graph_node *file)
{
	if (!identity->generation || file->traits & PROVCAP_DELETED)
		return false;
	if (identity->flags & PROVCAP_NODE_MAY_BE_COPY)
		return true;
	return !file->born &&
	       (!*file->name ||
		file->name == provcap_resolved_text(event, PROVCAP_FIELD_PATH));
}

/*
 * Where the record's file was just before the record. Returns NULL if its filesystem keeps
 * identities, or if it has been deleted. The first record of an exchange has moved both files.
 */
static const char *location_before(const struct provcap_resolved *event)
{
	const char *now = provcap_resolved_text(event, PROVCAP_FIELD_LOCATION);
	const struct provcap_record *record = event->record;

	if (!now || provcap_record_has_flag(record, PROVCAP_VALUE_DELETED))
		return NULL;
	if (provcap_record_number(record, PROVCAP_FIELD_EXCHANGE) == 2)
		return now;
	return provcap_resolved_text(event, PROVCAP_FIELD_OLD_LOCATION) ?: now;
}

/* @file is taken to be @earlier, so it has that one's data, and all of its hard links. */
static void succeed(struct provcap_graph_node *earlier,
		    struct provcap_graph_node *file)
{
	g_autoptr(GArray) locations =
		provcap_paths_of(PROVCAP_LOCATION_SCOPE, earlier);

	provcap_infer_edge(earlier, file, PROVCAP_SAME_FILE,
			   file->graph->moment);
	file->traits |= PROVCAP_SUCCESSOR | (earlier->traits & PROVCAP_LINKED);
	for (guint i = 0; i < locations->len; i++)
		provcap_path_assign(PROVCAP_LOCATION_SCOPE,
				    g_array_index(locations,
						  struct provcap_held_path, i)
					    .path,
				    file);
}

/*
 * A file at @location has the identity of @file, whose first use is @first.
 *
 * If @file was last seen elsewhere, its number may have gone to another file, so a new use
 * begins. That follows from what was last at @location. If nothing was, @file itself may
 * have been moved there by another host.
 */
static struct provcap_graph_node *locate(struct provcap_graph_node *first,
					 struct provcap_graph_node *file,
					 const char *location)
{
	struct provcap_graph_node *earlier = provcap_path_holder(
		file->graph, PROVCAP_LOCATION_SCOPE, location);

	if (earlier && share_identity(earlier, file) &&
	    !(earlier->traits & PROVCAP_DELETED))
		return earlier;
	if (file->traits & PROVCAP_UNSTABLE_IDENTITY) {
		earlier = earlier ?: file;
		file = begin_use(first);
	}
	if (earlier && earlier->kind == file->kind &&
	    !(earlier->traits & PROVCAP_DELETED))
		succeed(earlier, file);
	return file;
}

/* Returns the node for @field of the record, among those whose first use has @key. */
struct provcap_graph_node *
provcap_file_node(const struct provcap_resolved *event,
		  const struct provcap_field *field,
		  const struct provcap_node_key *key)
{
	const struct provcap_node *identity = provcap_field_value(field);
	bool is_object = field->id == PROVCAP_FIELD_FILE;
	bool created = is_object && creates_object(event->record);
	const char *location = is_object ? location_before(event) : NULL;
	struct provcap_graph_node *first, *file;

	first = provcap_graph_find(event->graph, key);
	if (!first) {
		file = first = provcap_graph_add_node(event->graph, key);
		provcap_copies_add(event, field, file, created);
	} else {
		file = is_object ? current_use(event, first) :
				   latest_use(first);
		if (created && !is_same_creation(event, identity, file))
			file = begin_use(first);
	}
	if (location && !created)
		file = locate(first, file, location);

	/* A clone is told from its original only for as long as it has its device. */
	if (location || identity->flags == PROVCAP_NODE_MAY_BE_COPY)
		file->traits |= PROVCAP_UNSTABLE_IDENTITY;
	return file;
}
