// SPDX-License-Identifier: GPL-2.0
/* Describes records, filters them and prints them. */
#include "common/text.h"
#include "json.h"
#include "ocsf.h"
#include "pidsmaker.h"
#include "printer.h"
#include "records/escape.h"
#include "summary.h"

struct provcap_printer {
	enum provcap_format format;
	struct provcap_selection *selection;
	struct provcap_context *context;
	struct provcap_table_printer *table; /* from its first row on */
	struct provcap_json_writer *json;
	struct provcap_ocsf_memory *ocsf;
	char line[PROVCAP_LINE_MAX];
};

bool provcap_parse_format(const char *name, const char *choices,
			  enum provcap_format *format, GError **error)
{
	static const char *const names[] = {
		[PROVCAP_FORMAT_TEXT] = "text",
		[PROVCAP_FORMAT_TABLE] = "table",
		[PROVCAP_FORMAT_JSON] = "json",
		[PROVCAP_FORMAT_OCSF] = "ocsf",
		[PROVCAP_FORMAT_DOT] = "dot",
		[PROVCAP_FORMAT_SVG] = "svg",
		[PROVCAP_FORMAT_HTML] = "html",
		[PROVCAP_FORMAT_PROV_JSON] = "prov-json",
		[PROVCAP_FORMAT_GRAPH] = "graph",
		[PROVCAP_FORMAT_JOURNAL] = "journal",
		[PROVCAP_FORMAT_PIDSMAKER] = "pidsmaker",
	};
	g_auto(GStrv) allowed = g_strsplit(choices, "|", -1);

	name = name ?: allowed[0];
	for (*format = 0; *format < G_N_ELEMENTS(names); (*format)++) {
		if (!strcmp(name, names[*format]) &&
		    g_strv_contains((const char *const *)allowed, name))
			return true;
	}
	return provcap_fail_usage(error, "unknown format '%s': use one of %s",
				  name, choices);
}

struct provcap_printer *provcap_printer_new(enum provcap_format format,
					    struct provcap_selection *selection,
					    struct provcap_redactor *redactor)
{
	struct provcap_printer *printer = g_new(struct provcap_printer, 1);

	printer->format = format;
	printer->selection = selection;
	printer->context = provcap_context_new(redactor);
	printer->table = NULL;
	printer->ocsf = provcap_ocsf_memory_new();
	printer->json = provcap_json_writer_new();
	return printer;
}

void provcap_printer_finish(struct provcap_printer *printer)
{
	g_clear_pointer(&printer->table, provcap_table_finish);
}

void provcap_printer_free(struct provcap_printer *printer)
{
	provcap_selection_free(printer->selection);
	provcap_printer_finish(printer);
	provcap_context_free(printer->context);
	provcap_json_writer_free(printer->json);
	provcap_ocsf_memory_free(printer->ocsf);
	g_free(printer);
}

bool provcap_printer_print(struct provcap_printer *printer,
			   const struct provcap_entry *entry, FILE *out)
{
	const struct provcap_described *described =
		provcap_context_follow(printer->context, entry);
	const struct provcap_record *record = described->entry.record;
	struct provcap_ocsf_background background = { 0 };
	GString *line;

	if (printer->format == PROVCAP_FORMAT_OCSF)
		background = provcap_ocsf_follow(printer->ocsf, described);
	if (printer->selection &&
	    !provcap_selection_has(printer->selection, described))
		return false;
	if (!out)
		return true;
	switch (printer->format) {
	case PROVCAP_FORMAT_TEXT:
		fwrite(printer->line, 1,
		       provcap_text_record(printer->line, record), out);
		break;
	case PROVCAP_FORMAT_TABLE:
		if (!printer->table)
			printer->table =
				provcap_table_new(PROVCAP_SUMMARY_HEADINGS);
		provcap_summary_add(printer->table, out, described);
		break;
	case PROVCAP_FORMAT_PIDSMAKER:
		provcap_pidsmaker_print(out, &described->entry, described->exe);
		break;
	case PROVCAP_FORMAT_OCSF:
		provcap_json_print(
			out,
			provcap_record_ocsf(record,
					    provcap_record_json_tree(
						    printer->json, described),
					    &background));
		break;
	default:
		line = g_string_append_c(
			provcap_record_json(printer->json, described), '\n');
		fwrite(line->str, 1, line->len, out);
	}
	return true;
}
