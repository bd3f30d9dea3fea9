// SPDX-License-Identifier: GPL-2.0
/* The export command: prints the records of a journal, or its whole graph. */
#include <stdlib.h>
#include <unistd.h>

#include "cli.h"
#include "export/pidsmaker.h"
#include "export/prov.h"
#include "journal/journal.h"
#include "render/render.h"

#define FORMATS "text|table|json|ocsf|prov-json|dot|pidsmaker"
#define OUTPUT_BUFFER (64 << 10)

static char *format_name;

static void export_records(const char *folder, enum provcap_format format,
			   struct provcap_printer *printer, GError **error)
{
	struct provcap_journal *journal =
		provcap_journal_open(folder, warn_of_journal, NULL, error);
	static char buffer[OUTPUT_BUFFER];
	const struct provcap_entry *entry;

	if (!journal)
		return;
	start_selecting(folder, journal);
	if (!isatty(STDOUT_FILENO))
		setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
	if (format == PROVCAP_FORMAT_PIDSMAKER)
		provcap_pidsmaker_begin(stdout);
	while (!ferror(stdout) &&
	       (entry = provcap_journal_next(journal, error)))
		print_selected(printer, entry);
	provcap_printer_finish(printer);
	if (!*error && flush_output(error))
		provcap_journal_has_records(journal, error);
	if (finish_selecting(error) && format == PROVCAP_FORMAT_PIDSMAKER)
		provcap_pidsmaker_end(stdout);
	provcap_journal_close(journal);
}

static bool passes(void *printer, const struct provcap_entry *entry)
{
	return select_record(printer, entry, NULL);
}

static void export_graph(const char *folder, enum provcap_format format,
			 struct provcap_printer *printer, GError **error)
{
	bool filtered = memcmp(&selectors, &(struct provcap_selectors){ 0 },
			       sizeof(selectors));
	struct provcap_indexing indexing = { .home.temporary = filtered,
					     .select = filtered ? passes : NULL,
					     .context = printer,
					     .warn = say_line,
					     .verifies = true };
	struct provcap_index *index;

	start_selecting(folder, NULL);
	index = open_index(folder, &indexing, error);
	if (!finish_selecting(error)) {
		provcap_index_close(index);
		return;
	}
	index->graph->redactor = printer_redactor();
	if (format == PROVCAP_FORMAT_DOT)
		provcap_graph_print_dot(stdout, index->graph);
	else
		provcap_graph_print_prov(stdout, index->graph, error);
	provcap_index_check(index, *error ? NULL : error);
	provcap_index_close(index);
}

static int run(char **operands, GError **error)
{
	const char *folder = journal_or_default(operands[0], error);
	const char *usual = isatty(STDOUT_FILENO) ? "table" : "text";
	enum provcap_format format;
	struct provcap_printer *printer =
		folder ? open_printer(format_name ?: usual, FORMATS, &format,
				      error) :
			 NULL;

	if (!printer)
		return EXIT_USAGE;
	if (format == PROVCAP_FORMAT_DOT || format == PROVCAP_FORMAT_PROV_JSON)
		export_graph(folder, format, printer, error);
	else
		export_records(folder, format, printer, error);
	provcap_printer_free(printer);
	return EXIT_SUCCESS;
}

static const GOptionEntry options[] = {
	FORMAT_OPTION(format_name, FORMATS),
	INDEX_OPTION,
	G_OPTION_ENTRY_NULL,
};

const struct command export_command = {
	.name = "export",
	.operands = "[DIR]",
	.summary = "Print the records of a journal, or its graph",
	.details =
		"On a terminal the default format is table. DIR is " SERVICE_JOURNAL
		" by default.",
	.options = options,
	.more_options = selection_options,
	.masks = true,
	.most_operands = 1,
	.is_question = true,
	.run = run,
};
