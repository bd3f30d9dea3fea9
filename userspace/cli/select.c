// SPDX-License-Identifier: GPL-2.0
/*
 * Filters the records of 'provcap export' and 'provcap tail', and says what the filters
 * have done.
 */
#include "cli.h"
#include "explain.h"
#include "export/earlier_flows.h"
#include "export/shortcut.h"
#include "records/repeats.h"

static struct provcap_selection *selection; /* the printer owns it */
static struct provcap_earlier_flows *earlier_flows;
static struct provcap_redactor *redactor;
static struct survey survey;
static struct provcap_shortcut *shortcut;

/*
 * Returns a printer for the format @name, which must be among @choices, with the
 * filters from the command line. Returns NULL after a usage error.
 */
struct provcap_printer *open_printer(const char *name, const char *choices,
				     enum provcap_format *format,
				     GError **error)
{
	if (!provcap_parse_format(name, choices, format, error) ||
	    !choose_redactor(false, &redactor, error))
		return NULL;
	selection = provcap_selection_new(&selectors, error);
	return selection ? provcap_printer_new(*format, selection, redactor) :
			   NULL;
}

/* The redactor of that printer, or NULL. */
struct provcap_redactor *printer_redactor(void)
{
	return redactor;
}

static bool selects_repeating_type(void)
{
	const GPtrArray *filters = selection->filters[PROVCAP_FILTER_TYPE];

	for (guint i = 0; i < filters->len; i++) {
		const struct provcap_filter *filter = filters->pdata[i];

		for (int type = 0; type < PROVCAP_EVENT_LIMIT; type++) {
			if (filter->types[type] && provcap_type_repeats(type))
				return true;
		}
	}
	return !filters->len;
}

/*
 * Call this before the journal in @folder is read, and finish_selecting() after. If the caller
 * gives the @journal, segments that cannot match are passed over in it.
 */
void start_selecting(const char *folder, struct provcap_journal *journal)
{
	shortcut = journal ? provcap_shortcut_new(folder, index_folder,
						  selection) :
			     NULL;
	if (shortcut)
		provcap_journal_choose(journal, provcap_shortcut_needs,
				       shortcut);
	if (selection->since && selects_repeating_type())
		earlier_flows = provcap_earlier_flows_find(
			folder, selection->since,
			shortcut ? provcap_shortcut_may_reach_window : NULL,
			shortcut);
}

static void ignore_warning(void *context, const char *message, bool damage)
{
}

/* Show the filters every record, to learn whether they match any. */
static void survey_again(const char *folder)
{
	struct provcap_journal *journal =
		provcap_journal_open(folder, ignore_warning, NULL, NULL);
	struct provcap_context *context = provcap_context_new(redactor);
	const struct provcap_entry *entry;

	while (journal && (entry = provcap_journal_next(journal, NULL))) {
		provcap_selection_has(selection,
				      provcap_context_follow(context, entry));
		survey_add(&survey, entry->record, false);
	}
	provcap_context_free(context);
	provcap_journal_close(journal);
}

static void allow_for_shortcut(void)
{
	if (provcap_shortcut_may_hide_match(shortcut))
		survey_again(shortcut->index->folder);
	else
		survey_add_unread(&survey, shortcut->times.since,
				  shortcut->times.until);
}

/* Unless *@error is set already, reports on filters that matched nothing. */
bool finish_selecting(GError **error)
{
	if (!*error && shortcut && shortcut->reasons)
		allow_for_shortcut();
	if (!*error && survey.records)
		explain_selection(selection, &survey, error);
	g_clear_pointer(&earlier_flows, provcap_earlier_flows_free);
	g_clear_pointer(&shortcut, provcap_shortcut_free);
	survey_clear(&survey);
	return !*error;
}

/* Fails if records that are yet to come cannot be in the window. */
bool check_window_is_open(GError **error)
{
	return selection->until >= provcap_now() ||
	       provcap_fail_usage(
		       error,
		       "--until %s has passed, so no new record can match: add --from-start, or use 'provcap export'",
		       selectors.until);
}

/* A container may yet start, so for a live stream an unknown name is only a warning. */
void warn_of_unseen_containers(void)
{
	const GPtrArray *filters = selection->filters[PROVCAP_FILTER_CONTAINER];

	for (guint i = 0; i < filters->len; i++) {
		const struct provcap_filter *filter = filters->pdata[i];

		if (!filter->matched)
			say("warning: --container '%s' matches nothing in the ring so far",
			    filter->value);
	}
}

/* Whether the record passes the filters. If so, it is printed to @out, unless that is NULL. */
bool select_record(struct provcap_printer *printer,
		   const struct provcap_entry *entry, FILE *out)
{
	static bool explained;
	bool selected;

	selection->reaches_window =
		earlier_flows &&
		provcap_earlier_flows_has(earlier_flows, entry);
	selected = provcap_printer_print(printer, entry, out);
	survey_add(&survey, entry->record, selected);
	if (selected && selection->reaches_window && !explained) {
		say("some records from before --since are shown: repeats of a read or write are not recorded, and these may have been repeated in the window");
		explained = true;
	}
	return selected;
}

/*
 * Prints the record if it passes the filters. A loss that they hide is reported on
 * standard error, because any of the lost records might have passed them. A loss at
 * the very start is not reported: it stands for records from before this stream.
 */
void print_selected(struct provcap_printer *printer,
		    const struct provcap_entry *entry)
{
	const struct provcap_record *record = entry->record;

	if (!select_record(printer, entry, stdout) &&
	    (survey.records > 1 || (shortcut && shortcut->reasons)) &&
	    record->type == PROVCAP_EVENT_SENSOR_LOST)
		say("%lld records from number %llu on were lost",
		    provcap_record_number(record, PROVCAP_FIELD_COUNT),
		    record->seq);
}
