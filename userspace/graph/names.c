// SPDX-License-Identifier: GPL-2.0
/*
 * Applies the paths in a record to its files.
 *
 * A record names a file in up to three scopes (see paths.h): as its process sees it, as the
 * host does, and by its location. What happens to a name happens in each of them alike.
 */
#include "moves.h"
#include "names.h"
#include "paths.h"

#define ROOT_FLAGS (PROVCAP_VALUE_ON_HOST | PROVCAP_VALUE_OTHER_ROOT)
/* NFS renames a deleted file that is still open to this, followed by hex digits. */
#define SILLY_PREFIX "/.nfs"
#define SILLY_DIGITS 24
/* A folder is large, as moves.h means that, if it has had more changes of paths below it. */
#define SMALL_FOLDER 256

enum {
	SEEN,
	ON_HOST,
	LOCATED,
	SCOPES
};

/* One name of a file, in each scope. A path is NULL if the record has none there. */
struct name {
	const char *scopes[SCOPES];
	const char *paths[SCOPES];
	u16 flags; /* of the path that the process sees */
};

/* These are the values of PROVCAP_FIELD_EXCHANGE. */
enum exchange {
	NO_EXCHANGE,
	FIRST_HALF,
	SECOND_HALF
};

/* Returns false if the record has no path in the field @path_id. */
static bool read_name(const struct provcap_resolved *event, struct name *name,
		      u16 path_id, u16 host_id, u16 location_id)
{
	const struct provcap_field *field =
		provcap_record_find(event->record, path_id);

	if (!field || !field->size)
		return false;
	*name = (struct name){
		.scopes = { provcap_path_scope(event->process, event->record,
					       field),
			    PROVCAP_HOST_SCOPE, PROVCAP_LOCATION_SCOPE },
		.paths = { provcap_resolved_text(event, path_id),
			   provcap_resolved_text(event, host_id),
			   provcap_resolved_text(event, location_id) },
		.flags = field->flags,
	};
	if (*name->scopes[SEEN] && field->flags & PROVCAP_VALUE_ON_HOST)
		name->paths[ON_HOST] = name->paths[SEEN];
	return true;
}

static void call_by(const struct provcap_resolved *event,
		    struct provcap_graph_node *file, const struct name *name)
{
	file->name = name->paths[SEEN];
	file->host_path = name->paths[ON_HOST];
	file->container = *file->name == '/' ? event->process->container : NULL;
	file->traits &= ~(PROVCAP_UNLINKED | PROVCAP_OTHER_ROOT);
	if (name->flags & PROVCAP_VALUE_OTHER_ROOT)
		file->traits |= PROVCAP_OTHER_ROOT;
}

/* The records of release 1 do not flag such a path as deleted. */
static bool is_silly_name(const char *path)
{
	const char *last = strrchr(path, '/');

	return last && g_str_has_prefix(last, SILLY_PREFIX) &&
	       strlen(last) == strlen(SILLY_PREFIX) + SILLY_DIGITS &&
	       strspn(last + strlen(SILLY_PREFIX), "0123456789abcdef") ==
		       SILLY_DIGITS;
}

/*
 * The file is still open by a name that has been removed. That name must neither replace
 * one that the file has kept, nor be taken back from a new file.
 */
static void use_deleted_name(const struct provcap_resolved *event,
			     struct provcap_graph_node *file,
			     const struct name *name)
{
	if (*file->name && file->traits & (PROVCAP_UNLINKED | PROVCAP_LINKED))
		return;
	if (!*file->name || !is_silly_name(name->paths[SEEN])) {
		call_by(event, file, name);
		for (int i = SEEN; i <= ON_HOST; i++) {
			if (name->paths[i] &&
			    !provcap_path_holder(event->graph, name->scopes[i],
						 name->paths[i]))
				provcap_path_release(name->scopes[i],
						     name->paths[i], file);
		}
	}
	file->traits |= PROVCAP_UNLINKED;
}

static void use_name(const struct provcap_resolved *event,
		     struct provcap_graph_node *file, const struct name *name)
{
	if (!file || file->kind == PROVCAP_NODE_ENCLAVE)
		return;
	if (name->flags & PROVCAP_VALUE_DELETED ||
	    is_silly_name(name->paths[SEEN])) {
		use_deleted_name(event, file, name);
		return;
	}
	call_by(event, file, name);
	/* Deleting a file in an overlay leaves it in the lower layer. */
	file->traits &= ~PROVCAP_DELETED;
	for (int i = 0; i < SCOPES; i++) {
		if (name->paths[i])
			provcap_path_assign(name->scopes[i], name->paths[i],
					    file);
	}
}

/* Call @file by a path that it has in the scope @which of @name, if it has any. */
static bool fall_back(const struct provcap_resolved *event,
		      struct provcap_graph_node *file, const struct name *name,
		      int which)
{
	g_autoptr(GArray) paths = provcap_paths_of(name->scopes[which], file);
	struct name kept = { .flags = which == SEEN ? name->flags : 0 };

	if (!paths->len)
		return false;
	kept.paths[SEEN] =
		g_array_index(paths, struct provcap_held_path, 0).path;
	call_by(event, file, &kept);
	if (which == ON_HOST)
		file->container = NULL;
	return true;
}

/*
 * @name no longer leads to @file. The field @links_id says how many others do. Release 1
 * did not record that, and then only a link that the journal has is known of.
 */
static void lose_name(const struct provcap_resolved *event,
		      struct provcap_graph_node *file, const struct name *name,
		      u16 links_id)
{
	if (provcap_record_number(event->record, links_id))
		file->traits |= PROVCAP_LINKED;
	else if (name->flags & ROOT_FLAGS)
		file->traits &= ~PROVCAP_LINKED;

	if (!(file->traits & PROVCAP_LINKED))
		file->traits |= PROVCAP_UNLINKED | PROVCAP_DELETED;
	else if (!fall_back(event, file, name, ON_HOST) &&
		 !fall_back(event, file, name, SEEN))
		file->traits |= PROVCAP_UNLINKED;
}

static void follow_removal(const struct provcap_resolved *event,
			   struct provcap_graph_node *file,
			   const struct name *name)
{
	use_name(event, file, name);
	for (int i = 0; i < SCOPES; i++) {
		if (name->paths[i])
			provcap_path_release(name->scopes[i], name->paths[i],
					     file);
	}
	lose_name(event, file, name, PROVCAP_FIELD_LINKS);
}

/*
 * Take away the @paths that are below @folder in the scope @which. Several chroots share a
 * scope, and only their paths on the host tell their files apart.
 */
static void take_children(GArray *paths, const struct name *folder, int which)
{
	const char *scope = folder->scopes[which];

	for (guint i = paths->len; i--;) {
		const struct provcap_held_path *held =
			&g_array_index(paths, struct provcap_held_path, i);
		const char *on_host = held->node->host_path;

		if (held->node->traits & PROVCAP_DELETED ||
		    (which == SEEN && *scope == '/' && on_host &&
		     folder->paths[ON_HOST] &&
		     !g_str_has_prefix(on_host, folder->paths[ON_HOST])))
			g_array_remove_index_fast(paths, i);
		else
			provcap_path_release(scope, held->path, held->node);
	}
}

/* Give back the @paths that were taken from the folder @from, as paths below @to. */
static void put_children(const GArray *paths, const char *scope,
			 const char *from, const char *to)
{
	for (guint i = 0; i < paths->len; i++) {
		const struct provcap_held_path *held =
			&g_array_index(paths, struct provcap_held_path, i);
		struct provcap_graph_node *child = held->node;
		g_autofree char *text =
			g_strconcat(to, held->path + strlen(from), NULL);
		const char *path =
			provcap_graph_intern(child->graph, text, strlen(text));
		bool named_by_host = !child->container &&
				     !(child->traits & PROVCAP_OTHER_ROOT);

		provcap_path_assign(scope, path, child);
		if (!*scope && child->host_path == held->path)
			child->host_path = path;
		if (child->name == held->path && named_by_host == !*scope)
			child->name = path;
	}
}

/*
 * An exchange makes two records, one for each file. Release 1 did not number them. There
 * the first is a rename that replaces nothing, and the second finds its old path taken.
 */
static enum exchange exchange_of(const struct provcap_resolved *event,
				 const struct name *from, const struct name *to)
{
	const struct provcap_graph_node *file = event->object, *holder;

	if (to->flags & ROOT_FLAGS)
		return provcap_record_number(event->record,
					     PROVCAP_FIELD_EXCHANGE);
	if (event->nodes[PROVCAP_FIELD_REPLACED])
		return NO_EXCHANGE;
	holder = provcap_path_holder(event->graph, from->scopes[SEEN],
				     from->paths[SEEN]);
	if (holder && holder != file &&
	    holder->key.identity.volume == file->key.identity.volume &&
	    holder->key.identity.device == file->key.identity.device)
		return SECOND_HALF;
	return file->kind == PROVCAP_NODE_DIRECTORY ? FIRST_HALF : NO_EXCHANGE;
}

/*
 * Move what is below @from to @to, in the scope @which, and with @swap also back. Returns false,
 * and moves nothing, if a folder is large.
 */
static bool move_children(struct provcap_graph *graph, const struct name *from,
			  const struct name *to, int which, bool swap)
{
	const char *old = from->paths[which], *new = to->paths[which];
	const char *scope = from->scopes[which];
	g_autoptr(GArray) going =
		provcap_paths_below(graph, scope, old, SMALL_FOLDER);
	g_autoptr(GArray) coming =
		swap ? provcap_paths_below(graph, scope, new, SMALL_FOLDER) :
		       NULL;

	if (!going || (swap && !coming))
		return false;
	take_children(going, from, which);
	if (swap)
		take_children(coming, to, which);
	put_children(going, scope, old, new);
	if (swap)
		put_children(coming, scope, new, old);
	return true;
}

/* The same for what is at @from, too. */
static bool move(struct provcap_graph_node *file, const struct name *from,
		 const struct name *to, int which, bool swap)
{
	const char *old = from->paths[which], *new = to->paths[which];
	const char *scope = from->scopes[which];
	struct provcap_graph_node *other;

	provcap_path_release(scope, old, file);
	if (!new)
		return true;
	other = swap ? provcap_path_holder(file->graph, scope, new) : NULL;
	if (other && other != file)
		provcap_path_assign(scope, old, other);
	return (file->kind != PROVCAP_NODE_DIRECTORY && !swap) ||
	       move_children(file->graph, from, to, which, swap);
}

static void move_in_each_scope(struct provcap_graph_node *file,
			       const struct name *from, const struct name *to,
			       bool swap)
{
	bool is_large[SCOPES];

	for (int i = 0; i < SCOPES; i++)
		is_large[i] = from->paths[i] && !move(file, from, to, i, swap);
	for (int i = 0; i < SCOPES; i++) {
		if (is_large[i])
			provcap_move_add(
				file->graph,
				(struct provcap_move){
					.scope = (char *)from->scopes[i],
					.from = (char *)from->paths[i],
					.to = (char *)to->paths[i],
					.on_host = (char *)from->paths[ON_HOST],
					.swaps = swap });
	}
}

static void follow_rename(const struct provcap_resolved *event,
			  struct provcap_graph_node *file,
			  const struct name *to)
{
	struct provcap_graph_node *replaced =
		event->nodes[PROVCAP_FIELD_REPLACED];
	enum exchange exchange;
	struct name from;

	if (read_name(event, &from, PROVCAP_FIELD_OLD_PATH,
		      PROVCAP_FIELD_OLD_HOST_PATH,
		      PROVCAP_FIELD_OLD_LOCATION)) {
		exchange = exchange_of(event, &from, to);
		if (exchange != SECOND_HALF)
			move_in_each_scope(file, &from, to,
					   exchange == FIRST_HALF);
	}
	use_name(event, file, to);
	if (replaced && replaced != file)
		lose_name(event, replaced, to, PROVCAP_FIELD_REPLACED_LINKS);
}

/*
 * A copy-up has no path. Until a later record gives one, the copy is shown under the name
 * by which this container knew the original.
 */
static void follow_copy_up(const struct provcap_resolved *event,
			   struct provcap_graph_node *copy)
{
	const struct provcap_graph_node *source =
		event->nodes[PROVCAP_FIELD_SOURCE];

	if (!source || source->container != event->process->container)
		return;
	copy->name = source->name;
	copy->host_path = source->host_path;
	copy->container = source->container;
	copy->traits |= source->traits & PROVCAP_OTHER_ROOT;
}

static void name_object(const struct provcap_resolved *event,
			struct provcap_graph_node *file)
{
	u16 type = event->record->type;
	struct name name;

	if (type == PROVCAP_EVENT_FILE_COPY_UP)
		follow_copy_up(event, file);
	if (type == PROVCAP_EVENT_FILE_LINK)
		file->traits |= PROVCAP_LINKED;
	if (!read_name(event, &name, PROVCAP_FIELD_PATH,
		       PROVCAP_FIELD_HOST_PATH, PROVCAP_FIELD_LOCATION)) {
		if (type == PROVCAP_EVENT_FILE_UNLINK ||
		    type == PROVCAP_EVENT_FILE_RMDIR)
			file->traits |= PROVCAP_UNLINKED;
	} else if (type == PROVCAP_EVENT_FILE_RENAME) {
		follow_rename(event, file, &name);
	} else if (type == PROVCAP_EVENT_FILE_UNLINK ||
		   type == PROVCAP_EVENT_FILE_RMDIR) {
		follow_removal(event, file, &name);
	} else {
		use_name(event, file, &name);
	}
}

void provcap_name_files(const struct provcap_resolved *event)
{
	struct name name;

	if (event->nodes[PROVCAP_FIELD_FILE])
		name_object(event, event->nodes[PROVCAP_FIELD_FILE]);
	if (event->nodes[PROVCAP_FIELD_SCRIPT] &&
	    read_name(event, &name, PROVCAP_FIELD_SCRIPT_PATH,
		      PROVCAP_FIELD_SCRIPT_HOST_PATH, 0))
		use_name(event, event->nodes[PROVCAP_FIELD_SCRIPT], &name);
	if (event->nodes[PROVCAP_FIELD_LOADER] &&
	    read_name(event, &name, PROVCAP_FIELD_LOADER_PATH,
		      PROVCAP_FIELD_LOADER_HOST_PATH, 0))
		use_name(event, event->nodes[PROVCAP_FIELD_LOADER], &name);
}
