// SPDX-License-Identifier: GPL-2.0
/*
 * Parses the options that select records by type, process, path, container and
 * time, and tests records against them.
 */
#include <fnmatch.h>

#include "selection.h"
#include "util/units.h"

static void free_filter(void *data)
{
	struct provcap_filter *filter = data;

	provcap_process_filter_free(filter->process);
	provcap_path_filter_free(filter->path);
	g_free(filter->value);
	g_free(filter);
}

static struct provcap_filter *add_filter(struct provcap_selection *selection,
					 enum provcap_filter_kind kind,
					 const char *value)
{
	struct provcap_filter *filter = g_new0(struct provcap_filter, 1);

	filter->value = g_strdup(value);
	if (kind == PROVCAP_FILTER_PATH)
		filter->path = provcap_path_filter_new(value, true);
	if (kind == PROVCAP_FILTER_PROCESS) {
		if (strchr(value, '/'))
			filter->path = provcap_path_filter_new(value, false);
		filter->process =
			provcap_process_filter_new(filter->value, filter->path);
	}
	g_ptr_array_add(selection->filters[kind], filter);
	return filter;
}

/*
 * Select the types that @pattern matches. It is the name of a type, a subject
 * such as "file", or a glob such as "*.read".
 */
static bool add_type(struct provcap_selection *selection, const char *pattern,
		     GError **error)
{
	struct provcap_filter *filter =
		add_filter(selection, PROVCAP_FILTER_TYPE, pattern);
	g_autofree char *subject = g_strconcat(pattern, ".*", NULL);
	bool found = false;

	for (int type = 0; type < PROVCAP_EVENT_LIMIT; type++) {
		const struct provcap_event_info *info =
			provcap_event_info(type);

		if (info && (!fnmatch(pattern, info->name, 0) ||
			     !fnmatch(subject, info->name, 0)))
			found = filter->types[type] = true;
	}
	return found ||
	       provcap_fail_usage(
		       error,
		       "no type of record is called '%s': write one such as file.open, or a subject such as socket",
		       pattern);
}

static bool add_types(struct provcap_selection *selection, const char *list,
		      GError **error)
{
	g_auto(GStrv) names = g_strsplit(list, ",", -1);

	for (char **name = names; *name; name++) {
		if (!add_type(selection, g_strstrip(*name), error))
			return false;
	}
	return true;
}

static bool add_values(struct provcap_selection *selection,
		       enum provcap_filter_kind kind, char **values,
		       GError **error)
{
	for (; values && *values; values++) {
		if (!**values)
			return provcap_fail_usage(error,
						  "the value of %s is empty",
						  provcap_filter_option(kind));
		if (kind != PROVCAP_FILTER_TYPE)
			add_filter(selection, kind, *values);
		else if (!add_types(selection, *values, error))
			return false;
	}
	return true;
}

struct provcap_selection *
provcap_selection_new(const struct provcap_selectors *given, GError **error)
{
	struct provcap_selection *selection =
		g_new0(struct provcap_selection, 1);

	for (int kind = 0; kind < PROVCAP_FILTER_KINDS; kind++)
		selection->filters[kind] =
			g_ptr_array_new_with_free_func(free_filter);
	if (add_values(selection, PROVCAP_FILTER_TYPE, given->types, error) &&
	    add_values(selection, PROVCAP_FILTER_PROCESS, given->processes,
		       error) &&
	    add_values(selection, PROVCAP_FILTER_PATH, given->paths, error) &&
	    add_values(selection, PROVCAP_FILTER_CONTAINER, given->containers,
		       error) &&
	    provcap_parse_window(given->since, given->until, &selection->since,
				 &selection->until, error))
		return selection;
	provcap_selection_free(selection);
	return NULL;
}

void provcap_selection_free(struct provcap_selection *selection)
{
	for (int kind = 0; selection && kind < PROVCAP_FILTER_KINDS; kind++)
		g_ptr_array_unref(selection->filters[kind]);
	g_free(selection);
}

static bool has_path(struct provcap_path_filter *filter,
		     const struct provcap_record *record)
{
	static const u16 fields[] = {
		PROVCAP_FIELD_PATH,	     PROVCAP_FIELD_OLD_PATH,
		PROVCAP_FIELD_SCRIPT_PATH,   PROVCAP_FIELD_HOST_PATH,
		PROVCAP_FIELD_OLD_HOST_PATH, PROVCAP_FIELD_SCRIPT_HOST_PATH
	};

	for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
		g_autofree char *path =
			provcap_record_dup_text(record, fields[i]);

		if (path && provcap_path_filter_has(filter, path))
			return true;
	}
	return false;
}

static bool has_container(const char *wanted,
			  const struct provcap_record *record,
			  const struct provcap_container *around)
{
	g_autofree char *id =
		provcap_record_dup_text(record, PROVCAP_FIELD_CONTAINER);
	g_autofree char *name =
		provcap_record_dup_text(record, PROVCAP_FIELD_CONTAINER_NAME);
	struct provcap_container own = { .details = { id, name } };

	return (id && provcap_container_is_called(&own, wanted)) ||
	       (around && provcap_container_is_called(around, wanted));
}

static bool matches(struct provcap_filter *filter,
		    enum provcap_filter_kind kind,
		    const struct provcap_record *record, const char *exe,
		    const struct provcap_container *container)
{
	if (filter->path)
		provcap_path_filter_follow(filter->path, record);
	switch (kind) {
	case PROVCAP_FILTER_TYPE:
		return record->type < PROVCAP_EVENT_LIMIT &&
		       filter->types[record->type];
	case PROVCAP_FILTER_PROCESS:
		return provcap_process_filter_has(filter->process, record, exe);
	case PROVCAP_FILTER_PATH:
		return has_path(filter->path, record);
	default:
		return has_container(filter->value, record, container);
	}
}

/*
 * Whether @record is selected. @exe is the program of its process, or "", and
 * @container is the container of that process, or NULL.
 *
 * Pass every record, in order. Each filter sees each record, even one that another
 * has refused, because filters learn from records, and so that one which matches
 * nothing can be reported.
 */
bool provcap_selection_has(struct provcap_selection *selection,
			   const struct provcap_record *record, const char *exe,
			   const struct provcap_container *container)
{
	bool passes = true;

	for (int kind = 0; kind < PROVCAP_FILTER_KINDS; kind++) {
		const GPtrArray *filters = selection->filters[kind];
		bool found = !filters->len;

		for (guint i = 0; i < filters->len; i++) {
			struct provcap_filter *filter = filters->pdata[i];

			if (matches(filter, kind, record, exe, container))
				found = filter->matched = true;
		}
		passes &= found;
	}
	if (!passes)
		return false;

	if (!selection->passed++ || record->time < selection->first_passed)
		selection->first_passed = record->time;
	selection->last_passed = MAX(selection->last_passed, record->time);
	return selection->reaches_window || (record->time >= selection->since &&
					     record->time <= selection->until);
}
