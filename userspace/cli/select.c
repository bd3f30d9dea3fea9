// SPDX-License-Identifier: GPL-2.0
/*
 * Implements the options with which 'provcap export' and 'provcap tail' filter
 * records.
 */
#include "cli.h"

struct provcap_selectors selectors;

const GOptionEntry selection_options[] = {
	{ "type", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &selectors.types,
	  "Only these types, such as file.write,socket", "TYPES" },
	{ "since", 0, 0, G_OPTION_ARG_FILENAME, &selectors.since,
	  "Only from this time on, such as 2026-01-31T14:05Z or 15m", "TIME" },
	{ "until", 0, 0, G_OPTION_ARG_FILENAME, &selectors.until,
	  "Only up to this time", "TIME" },
	{ "process", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &selectors.processes,
	  "Only by the process with this pid, comm or program", "PROCESS" },
	{ "path", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &selectors.paths,
	  "Only about this path, or what is under it", "PATH" },
	{ "container", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &selectors.containers,
	  "Only in the container with this name or id", "NAME" },
	G_OPTION_ENTRY_NULL,
};

/*
 * Returns a printer for the format @name, which must be among @choices, with the
 * filters from the command line. Returns NULL after a usage error.
 */
struct provcap_printer *open_printer(const char *name, const char *choices,
				     enum provcap_format *format,
				     GError **error)
{
	struct provcap_selection *selection;

	if (!provcap_parse_format(name, choices, format, error))
		return NULL;
	selection = provcap_selection_new(&selectors, error);
	return selection ? provcap_printer_new(*format, selection) : NULL;
}

/*
 * Prints the record if it passes the filters. A loss that they hide is reported on
 * standard error, because any of the lost records might have passed them. A loss at
 * the very start is not reported: it stands for records from before this stream.
 */
void print_selected(struct provcap_printer *printer,
		    const struct provcap_entry *entry)
{
	static bool started;
	const struct provcap_record *record = entry->record;

	if (!provcap_printer_print(printer, entry, stdout) && started &&
	    record->type == PROVCAP_EVENT_SENSOR_LOST)
		say("%lld records from number %llu on were lost",
		    provcap_record_number(record, PROVCAP_FIELD_COUNT),
		    record->seq);
	started = true;
}
