// SPDX-License-Identifier: GPL-2.0
/*
 * Filters records and prints them, keeping track of each process's program and
 * container.
 */
#include "common/text.h"
#include "json.h"
#include "pidsmaker.h"
#include "printer.h"
#include "records/escape.h"
#include "records/programs.h"

struct provcap_printer {
	enum provcap_format format;
	struct provcap_selection *selection;
	struct provcap_programs *programs;
	struct provcap_containers *containers;
	char line[PROVCAP_LINE_MAX];
};

bool provcap_parse_format(const char *name, const char *choices,
			  enum provcap_format *format, GError **error)
{
	static const char *const names[] = {
		[PROVCAP_FORMAT_TEXT] = "text",
		[PROVCAP_FORMAT_JSON] = "json",
		[PROVCAP_FORMAT_OCSF] = "ocsf",
		[PROVCAP_FORMAT_DOT] = "dot",
		[PROVCAP_FORMAT_SVG] = "svg",
		[PROVCAP_FORMAT_HTML] = "html",
		[PROVCAP_FORMAT_PROV_JSON] = "prov-json",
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
					    struct provcap_selection *selection)
{
	struct provcap_printer *printer = g_new(struct provcap_printer, 1);

	printer->format = format;
	printer->selection = selection;
	printer->programs = provcap_programs_new();
	printer->containers = provcap_containers_new();
	return printer;
}

void provcap_printer_free(struct provcap_printer *printer)
{
	provcap_selection_free(printer->selection);
	provcap_programs_free(printer->programs);
	provcap_containers_free(printer->containers);
	g_free(printer);
}

bool provcap_printer_print(struct provcap_printer *printer,
			   const struct provcap_entry *entry, FILE *out)
{
	const char *exe = provcap_programs_follow(printer->programs, entry);
	const struct provcap_container *container =
		provcap_containers_follow(printer->containers, entry);
	json_t *json;

	if (printer->selection &&
	    !provcap_selection_has(printer->selection, entry->record, exe,
				   container))
		return false;
	if (!out)
		return true;
	if (printer->format == PROVCAP_FORMAT_TEXT) {
		fwrite(printer->line, 1,
		       provcap_text_record(printer->line, entry->record), out);
		return true;
	}
	if (printer->format == PROVCAP_FORMAT_PIDSMAKER) {
		provcap_pidsmaker_print(out, entry, exe);
		return true;
	}
	json = provcap_record_json(entry, exe, container);
	if (printer->format == PROVCAP_FORMAT_OCSF)
		json = provcap_record_ocsf(entry->record, json);
	provcap_json_print(out, json);
	return true;
}
