// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cli.h"
#include "journal/journal.h"

static char *format_name;

static bool print_entry(void *printer, const struct provcap_entry *entry,
			GError **error)
{
	provcap_printer_print(printer, entry);
	return !ferror(stdout) || flush_output(error);
}

static void warn_of_damage(void *printer, const char *message)
{
	say("%s", message);
}

static int run(char **operands, GError **error)
{
	struct provcap_journal_visitor visitor = { print_entry, warn_of_damage,
						   NULL };
	enum provcap_format format;

	if (!parse_format(format_name, &format, error))
		return EXIT_USAGE;

	visitor.context = provcap_printer_new(stdout, format);
	provcap_journal_read(operands[0], &visitor, error);
	provcap_printer_free(visitor.context);
	return EXIT_SUCCESS;
}

static const GOptionEntry options[] = {
	FORMAT_OPTION(format_name),
	G_OPTION_ENTRY_NULL,
};

const struct command export_command = {
	.name = "export",
	.operands = "DIR",
	.summary = "Print the records of a journal, one a line",
	.options = options,
	.least_operands = 1,
	.most_operands = 1,
	.run = run,
};
