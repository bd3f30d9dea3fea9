// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cli.h"
#include "journal/journal.h"

#define FORMATS "text|json|ocsf"

static char *format_name;

static void export_records(const char *folder, struct provcap_printer *printer,
			   GError **error)
{
	struct provcap_journal *journal =
		provcap_journal_open(folder, warn_of_journal, NULL, error);
	const struct provcap_entry *entry;

	while (journal && !ferror(stdout) &&
	       (entry = provcap_journal_next(journal, error)))
		print_selected(printer, entry);
	if (!*error && flush_output(error))
		provcap_journal_has_records(journal, error);
	provcap_journal_close(journal);
}

static int run(char **operands, GError **error)
{
	struct provcap_selection *selection;
	struct provcap_printer *printer;
	enum provcap_format format;

	if (!provcap_parse_format(format_name, FORMATS, &format, error))
		return EXIT_USAGE;
	selection = provcap_selection_new(&selectors, error);
	if (!selection)
		return EXIT_USAGE;
	printer = provcap_printer_new(format, selection);
	export_records(operands[0], printer, error);
	provcap_printer_free(printer);
	provcap_selection_free(selection);
	return EXIT_SUCCESS;
}

static const GOptionEntry options[] = {
	FORMAT_OPTION(format_name, FORMATS),
	G_OPTION_ENTRY_NULL,
};

const struct command export_command = {
	.name = "export",
	.operands = "DIR",
	.summary = "Print the records of a journal, or its graph",
	.options = options,
	.more_options = selection_options,
	.least_operands = 1,
	.most_operands = 1,
	.run = run,
};
