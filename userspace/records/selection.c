// SPDX-License-Identifier: GPL-2.0
/*
 * Parses the options that select records, and tests records against them.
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

/* The types that the word "changes" stands for: all that change a file or one of its names. */
static const u16 changes[] = {
	PROVCAP_EVENT_FILE_CREATE,   PROVCAP_EVENT_FILE_WRITE,
	PROVCAP_EVENT_FILE_TRUNCATE, PROVCAP_EVENT_FILE_RENAME,
	PROVCAP_EVENT_FILE_UNLINK,   PROVCAP_EVENT_FILE_LINK,
	PROVCAP_EVENT_FILE_SYMLINK,  PROVCAP_EVENT_FILE_MKDIR,
	PROVCAP_EVENT_FILE_RMDIR,    PROVCAP_EVENT_FILE_MKNOD,
	PROVCAP_EVENT_FILE_CHMOD,    PROVCAP_EVENT_FILE_CHOWN,
	PROVCAP_EVENT_FILE_SETXATTR, PROVCAP_EVENT_FILE_UTIME,
	PROVCAP_EVENT_FILE_CHATTR,
};

/*
 * Select the types that @pattern matches. It is the name of a type, a subject
 * such as "file", a glob such as "*.read", or "changes".
 */
static bool add_type(struct provcap_selection *selection, const char *pattern,
		     GError **error)
{
	struct provcap_filter *filter =
		add_filter(selection, PROVCAP_FILTER_TYPE, pattern);
	g_autofree char *subject = g_strconcat(pattern, ".*", NULL);
	bool found = !strcmp(pattern, "changes");

	for (size_t i = 0; found && i < G_N_ELEMENTS(changes); i++)
		filter->types[changes[i]] = true;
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

static bool parse_value(struct provcap_filter *filter,
			enum provcap_filter_kind kind, GError **error)
{
	char *value = g_strstrip(filter->value);

	if (!g_ascii_string_to_unsigned(value, 10, 0, G_MAXUINT32,
					&filter->number, NULL))
		filter->number = strcmp(value, "root") != 0 ? U64_MAX : 0;
	if (kind == PROVCAP_FILTER_SESSION &&
	    (!filter->number || filter->number == U64_MAX))
		return provcap_fail_usage(
			error,
			"'%s' is not the number of a session: 'provcap sessions' lists them",
			value);
	if (kind == PROVCAP_FILTER_ADDRESS &&
	    !provcap_network_parse(&filter->network, value))
		return provcap_fail_usage(
			error,
			"'%s' is not an address or a network: write 192.0.2.1, 192.0.2.1:80, 192.0.2.0/24 or 2001:db8::/32",
			value);
	if (kind == PROVCAP_FILTER_HASH &&
	    !g_regex_match_simple("^[[:xdigit:]]{64}$", value, G_REGEX_RAW, 0))
		return provcap_fail_usage(
			error,
			"'%s' is not a SHA-256 hash, which has 64 hex digits",
			value);
	if (kind == PROVCAP_FILTER_DOMAIN && value[0] && value[1] &&
	    g_str_has_suffix(value, "."))
		value[strlen(value) - 1] = '\0';
	for (; *value &&
	       (kind == PROVCAP_FILTER_DOMAIN || kind == PROVCAP_FILTER_HASH);
	     value++)
		*value = g_ascii_tolower(*value);
	return true;
}

static bool add_value(struct provcap_selection *selection,
		      enum provcap_filter_kind kind, const char *value,
		      GError **error)
{
	struct provcap_filter *filter;

	if (kind == PROVCAP_FILTER_TYPE)
		return add_types(selection, value, error);
	filter = add_filter(selection, kind, value);
	return kind <= PROVCAP_FILTER_CONTAINER ||
	       parse_value(filter, kind, error);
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
		if (!add_value(selection, kind, *values, error))
			return false;
	}
	return true;
}

struct provcap_selection *
provcap_selection_new(const struct provcap_selectors *given, GError **error)
{
	struct provcap_selection *selection =
		g_new0(struct provcap_selection, 1);
	bool valid = true;

	for (int kind = 0; kind < PROVCAP_FILTER_KINDS; kind++) {
		selection->filters[kind] =
			g_ptr_array_new_with_free_func(free_filter);
		valid = valid &&
			add_values(selection, kind, given->values[kind], error);
	}
	if (valid &&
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
	const struct provcap_field *field;

	provcap_for_each_field(field, record) {
		g_autofree char *path =
			provcap_is_filtered_path(field->id) ?
				g_strndup(provcap_field_value(field),
					  field->size) :
				NULL;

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

/* The process counts as a user if that is its real or its effective uid. */
static bool has_user(const struct provcap_filter *filter,
		     const struct provcap_record *record)
{
	return record->process.pid &&
	       (record->process.uid == filter->number ||
		record->process.euid == filter->number ||
		provcap_record_has_text(record, PROVCAP_FIELD_USER,
					filter->value) ||
		provcap_record_has_text(record, PROVCAP_FIELD_EFFECTIVE_USER,
					filter->value));
}

static bool has_login(const struct provcap_filter *filter,
		      const struct provcap_record *record)
{
	return record->session &&
	       ((u64)provcap_record_number(record, PROVCAP_FIELD_LOGIN_UID) ==
			filter->number ||
		provcap_record_has_text(record, PROVCAP_FIELD_LOGIN_USER,
					filter->value));
}

static bool has_session(struct provcap_filter *filter,
			const struct provcap_entry *entry)
{
	if (entry->record->session != filter->number)
		return false;
	filter->boots += provcap_entry_starts_boot(entry, filter->boot_id);
	return true;
}

/* Only the other end counts, or a host's own network would match all that it does. */
static bool has_address(const struct provcap_filter *filter,
			const struct provcap_record *record)
{
	const struct provcap_field *remote =
		provcap_record_find(record, PROVCAP_FIELD_REMOTE);

	return remote && provcap_network_has(&filter->network,
					     provcap_field_value(remote));
}

/* @wanted is a glob, or a name that also stands for all the names below it. */
static bool has_domain(const char *wanted, const struct provcap_record *record)
{
	g_autofree char *name =
		provcap_record_dup_text(record, PROVCAP_FIELD_DOMAIN) ?:
			provcap_record_dup_text(record, PROVCAP_FIELD_DNS_NAME);

	for (const char *rest = name; rest; rest = strchr(rest, '.')) {
		if (!fnmatch(wanted, rest += *rest == '.', 0))
			return true;
	}
	return false;
}

static bool matches(struct provcap_filter *filter,
		    enum provcap_filter_kind kind,
		    const struct provcap_described *described)
{
	const struct provcap_record *record = described->entry.record;

	if (filter->path)
		provcap_path_filter_follow(filter->path, record);
	switch (kind) {
	case PROVCAP_FILTER_TYPE:
		return record->type < PROVCAP_EVENT_LIMIT &&
		       filter->types[record->type];
	case PROVCAP_FILTER_PROCESS:
		return provcap_process_filter_has(filter->process, record,
						  described->exe);
	case PROVCAP_FILTER_PATH:
		return has_path(filter->path, record);
	case PROVCAP_FILTER_CONTAINER:
		return has_container(filter->value, record,
				     described->container);
	case PROVCAP_FILTER_USER:
		return has_user(filter, record);
	case PROVCAP_FILTER_LOGIN:
		return has_login(filter, record);
	case PROVCAP_FILTER_SESSION:
		return has_session(filter, &described->entry);
	case PROVCAP_FILTER_ADDRESS:
		return has_address(filter, record);
	case PROVCAP_FILTER_DOMAIN:
		return has_domain(filter->value, record);
	default:
		return provcap_record_has_text(record, PROVCAP_FIELD_SHA256,
					       filter->value);
	}
}

/*
 * Whether a record is selected.
 *
 * Pass every record, in order. Each filter sees each record, even one that another
 * has refused, because filters learn from records, and so that one which matches
 * nothing can be reported.
 */
bool provcap_selection_has(struct provcap_selection *selection,
			   const struct provcap_described *described)
{
	const struct provcap_record *record = described->entry.record;
	bool passes = true;

	for (int kind = 0; kind < PROVCAP_FILTER_KINDS; kind++) {
		const GPtrArray *filters = selection->filters[kind];
		bool found = !filters->len;

		for (guint i = 0; i < filters->len; i++) {
			struct provcap_filter *filter = filters->pdata[i];

			if (matches(filter, kind, described))
				found = filter->matched = true;
		}
		passes &= found;
	}
	if (selection->keeps_losses &&
	    record->type == PROVCAP_EVENT_SENSOR_LOST)
		return true;
	if (!passes)
		return false;

	if (!selection->passed++ || record->time < selection->first_passed)
		selection->first_passed = record->time;
	selection->last_passed = MAX(selection->last_passed, record->time);
	return selection->reaches_window || (record->time >= selection->since &&
					     record->time <= selection->until);
}
