// SPDX-License-Identifier: GPL-2.0
/*
 * Says why an answer is empty: a filter matched nothing in the journal, the filters
 * match nothing together, or nothing lies in the window.
 */
#include "command.h"
#include "common/text.h"
#include "explain.h"

#define CONTAINERS_LISTED 10

static void add_container(struct survey *survey,
			  const struct provcap_record *record)
{
	g_autofree char *id =
		provcap_record_dup_text(record, PROVCAP_FIELD_CONTAINER);
	g_autofree char *name =
		provcap_record_dup_text(record, PROVCAP_FIELD_CONTAINER_NAME) ?:
			g_strndup(id, PROVCAP_CONTAINER_SHORT_ID);

	if (!name)
		return;
	if (!survey->containers)
		survey->containers =
			g_ptr_array_new_null_terminated(1, g_free, TRUE);
	if (survey->containers->len <= CONTAINERS_LISTED &&
	    !g_ptr_array_find_with_equal_func(survey->containers, name,
					      g_str_equal, NULL))
		g_ptr_array_add(survey->containers,
				survey->containers->len == CONTAINERS_LISTED ?
					g_strdup("and more") :
					g_steal_pointer(&name));
}

void survey_add(struct survey *survey, const struct provcap_record *record,
		bool selected)
{
	if (!survey->records++ || record->time < survey->first_time)
		survey->first_time = record->time;
	survey->last_time = MAX(survey->last_time, record->time);
	survey->selected += selected;
	if (record->type == PROVCAP_EVENT_CONTAINER_START)
		add_container(survey, record);
}

void survey_add_unread(struct survey *survey, u64 first_time, u64 last_time)
{
	if (!survey->records++ || first_time < survey->first_time)
		survey->first_time = first_time;
	survey->last_time = MAX(survey->last_time, last_time);
	survey->is_partial = true;
}

void survey_clear(struct survey *survey)
{
	g_clear_pointer(&survey->containers, g_ptr_array_unref);
}

static char *period(u64 first, u64 last)
{
	char from[PROVCAP_TIME_MAX], to[PROVCAP_TIME_MAX];

	provcap_text_time(from, first);
	provcap_text_time(to, last);
	return g_strdup_printf("%.19sZ to %.19sZ", from, to);
}

static char *advice(enum provcap_filter_kind kind,
		    const struct provcap_filter *filter,
		    const struct survey *survey)
{
	g_autofree char *names = NULL;

	if (filter->path && *filter->value != '/')
		return g_strdup_printf(
			": a relative path starts here, so this is %s",
			filter->path->spellings->path);
	if (kind == PROVCAP_FILTER_PROCESS)
		return g_strdup(
			": give a pid, or the name or path of a program or script that was run");
	if (kind == PROVCAP_FILTER_LOGIN || kind == PROVCAP_FILTER_SESSION)
		return g_strdup(": 'provcap sessions' lists its logins");
	if (kind == PROVCAP_FILTER_DOMAIN)
		return g_strdup(
			": names from /etc/hosts or from encrypted DNS are not recorded");
	if (kind != PROVCAP_FILTER_CONTAINER)
		return g_strdup("");
	if (!survey->containers)
		return g_strdup(": it has no containers");
	names = g_strjoinv(", ", (char **)survey->containers->pdata);
	return g_strconcat(": its containers are ", names, NULL);
}

/* The journal may come from a machine with other links, so say which were assumed. */
static void explain_links(const struct provcap_filter *filter)
{
	for (unsigned int i = 1; filter->path && i < filter->path->count; i++) {
		const struct provcap_spelling *spelling =
			&filter->path->spellings[i];

		if (spelling->matched)
			say("'%s' was also taken as %s, to which it leads %s",
			    filter->value, spelling->path, spelling->evidence);
	}
}

static bool any_matched(const GPtrArray *filters)
{
	for (guint i = 0; i < filters->len; i++) {
		if (((struct provcap_filter *)filters->pdata[i])->matched)
			return true;
	}
	return false;
}

/*
 * A value that matched nothing gets a warning. If no other value of its option
 * matched either, the answer had to be empty, and the first such value is an error.
 */
static bool explain_filters(const struct provcap_selection *selection,
			    const struct survey *survey, const char *covered,
			    GError **error)
{
	for (int kind = 0; kind < PROVCAP_FILTER_KINDS; kind++) {
		const GPtrArray *filters = selection->filters[kind];

		for (guint i = 0; i < filters->len; i++) {
			const struct provcap_filter *filter = filters->pdata[i];
			g_autofree char *hint = advice(kind, filter, survey);
			g_autofree char *message = g_strdup_printf(
				"%s '%s' matches nothing in the journal, which covers %s%s",
				provcap_filter_option(kind), filter->value,
				covered, hint);

			if (filter->boots > 1)
				say("warning: %u boots have a session %s, and all are shown: choose one with --since and --until",
				    filter->boots, filter->value);
			if (filter->matched)
				explain_links(filter);
			else if (*error || any_matched(filters))
				say("warning: %s", message);
			else
				(void)provcap_fail(error, "%s", message);
		}
	}
	return !*error;
}

static bool has_filters(const struct provcap_selection *selection)
{
	for (int kind = 0; kind < PROVCAP_FILTER_KINDS; kind++) {
		if (selection->filters[kind]->len)
			return true;
	}
	return false;
}

/* Call this after the whole journal has been through @selection and @survey. */
bool explain_selection(const struct provcap_selection *selection,
		       const struct survey *survey, GError **error)
{
	g_autofree char *covered =
		period(survey->first_time, survey->last_time);
	g_autofree char *passed =
		period(selection->first_passed, selection->last_passed);

	if (!explain_filters(selection, survey, covered, error))
		return false;
	if (survey->selected)
		return true;
	if (survey->is_partial && has_filters(selection))
		say("nothing is selected: each filter matches some records, but none matches them all and lies in the window; the journal covers %s",
		    covered);
	else if (!selection->passed && has_filters(selection))
		say("nothing is selected: each filter matches some records, but no record matches them all; the journal covers %s",
		    covered);
	else if (has_filters(selection))
		say("nothing is selected: the filters match records from %s, but none in the window of --since and --until; the journal covers %s",
		    passed, covered);
	else
		say("nothing is selected: no record is in the window of --since and --until; the journal covers %s",
		    covered);
	return true;
}
