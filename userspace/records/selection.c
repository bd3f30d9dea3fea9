// SPDX-License-Identifier: GPL-2.0
/*
 * Parses the options that select records by type, process, path, container and
 * time, and tests records against them.
 */
#include <fnmatch.h>

#include "selection.h"
#include "util/units.h"

struct provcap_selection {
	struct provcap_selectors given;
	bool types[PROVCAP_EVENT_LIMIT];
	GPtrArray *paths; /* absolute, with no slash at the end */
	u64 since;
	u64 until;
};

/*
 * Select the types that @pattern matches. It is the name of a type, a subject
 * such as "file", or a glob such as "*.read".
 */
static bool add_type(struct provcap_selection *selection, const char *pattern,
		     GError **error)
{
	g_autofree char *subject = g_strconcat(pattern, ".*", NULL);
	bool found = false;

	for (int type = 0; type < PROVCAP_EVENT_LIMIT; type++) {
		const struct provcap_event_info *info =
			provcap_event_info(type);

		if (info && (!fnmatch(pattern, info->name, 0) ||
			     !fnmatch(subject, info->name, 0)))
			found = selection->types[type] = true;
	}
	return found ||
	       provcap_fail_usage(
		       error,
		       "no type of record is called '%s': write one such as file.open, or a subject such as socket",
		       pattern);
}

static bool parse(struct provcap_selection *selection, GError **error)
{
	const struct provcap_selectors *given = &selection->given;

	for (char **list = given->types; list && *list; list++) {
		g_auto(GStrv) names = g_strsplit(*list, ",", -1);

		for (char **name = names; *name; name++) {
			if (!add_type(selection, g_strstrip(*name), error))
				return false;
		}
	}
	for (char **path = given->paths; path && *path; path++) {
		char *whole = g_canonicalize_filename(*path, NULL);

		if (!strcmp(whole, "/"))
			*whole = '\0';
		g_ptr_array_add(selection->paths, whole);
	}
	return provcap_parse_time(given->since, &selection->since, error) &&
	       provcap_parse_time(given->until, &selection->until, error);
}

/* Parse @selectors, whose strings must stay valid until the result is freed. */
struct provcap_selection *
provcap_selection_new(const struct provcap_selectors *selectors, GError **error)
{
	struct provcap_selection *selection =
		g_new0(struct provcap_selection, 1);

	selection->given = *selectors;
	selection->paths = g_ptr_array_new_with_free_func(g_free);
	selection->until = U64_MAX;
	if (parse(selection, error))
		return selection;
	provcap_selection_free(selection);
	return NULL;
}

void provcap_selection_free(struct provcap_selection *selection)
{
	if (selection)
		g_ptr_array_unref(selection->paths);
	g_free(selection);
}

static bool has_process(char **names, const struct provcap_process *process,
			const char *exe)
{
	const char *slash = strrchr(exe, '/');
	g_autofree char *comm = g_strndup(process->comm, sizeof(process->comm));
	g_autofree char *pid = g_strdup_printf("%u", process->pid);
	const char *const *list = (const char *const *)names;

	return g_strv_contains(list, comm) || g_strv_contains(list, pid) ||
	       (slash && (g_strv_contains(list, exe) ||
			  g_strv_contains(list, slash + 1)));
}

static bool has_path(const GPtrArray *prefixes,
		     const struct provcap_record *record, u16 id)
{
	g_autofree char *path = provcap_record_dup_text(record, id);

	for (guint i = 0; path && i < prefixes->len; i++) {
		const char *prefix = prefixes->pdata[i];

		if (g_str_has_prefix(path, prefix) &&
		    strchr("/", path[strlen(prefix)]))
			return true;
	}
	return false;
}

static bool has_container(char **names, const struct provcap_record *record,
			  const struct provcap_container *around)
{
	g_autofree char *id =
		provcap_record_dup_text(record, PROVCAP_FIELD_CONTAINER);
	g_autofree char *name =
		provcap_record_dup_text(record, PROVCAP_FIELD_CONTAINER_NAME);
	struct provcap_container own = { .details = { id, name } };

	for (; *names; names++) {
		if ((id && provcap_container_is_called(&own, *names)) ||
		    (around && provcap_container_is_called(around, *names)))
			return true;
	}
	return false;
}

/*
 * Whether @record is selected. @exe is the program of its process, or "", and
 * @container is the container of that process, or NULL.
 */
bool provcap_selection_has(const struct provcap_selection *selection,
			   const struct provcap_record *record, const char *exe,
			   const struct provcap_container *container)
{
	const struct provcap_selectors *given = &selection->given;

	if (record->time < selection->since || record->time > selection->until)
		return false;
	if (given->types && (record->type >= PROVCAP_EVENT_LIMIT ||
			     !selection->types[record->type]))
		return false;
	if (given->processes &&
	    !has_process(given->processes, &record->process, exe))
		return false;
	if (given->containers &&
	    !has_container(given->containers, record, container))
		return false;
	return !given->paths ||
	       has_path(selection->paths, record, PROVCAP_FIELD_PATH) ||
	       has_path(selection->paths, record, PROVCAP_FIELD_OLD_PATH) ||
	       has_path(selection->paths, record, PROVCAP_FIELD_SCRIPT_PATH);
}
