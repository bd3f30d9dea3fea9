/* SPDX-License-Identifier: GPL-2.0 */
/* Declares the commands of provcap, and what some of them share. */
#ifndef PROVCAP_CLI_H
#define PROVCAP_CLI_H

#include "command.h"
#include "export/printer.h"
#include "filters.h"
#include "index/index.h"
#include "masking.h"

/* Where the service keeps its journal. */
#define SERVICE_JOURNAL "/var/lib/provcap"

extern const struct command record_command, tail_command, export_command,
	trace_command, detect_command, status_command, doctor_command,
	selftest_command, policy_command, keygen_command, verify_command,
	sessions_command, ps_command, index_command, sgx_command,
	release_command;

extern char *index_folder;

#define INDEX_OPTION                                                      \
	{                                                                 \
		"index", 0, 0, G_OPTION_ARG_FILENAME, &index_folder,      \
			"Keep the index here, and not in ~/.cache", "DIR" \
	}

#define JSON_OPTION(variable)                                 \
	{                                                     \
		"json", 0, 0, G_OPTION_ARG_NONE, &(variable), \
			"The same as --format json", NULL     \
	}

struct provcap_index *open_index(const char *folder,
				 struct provcap_indexing *indexing,
				 GError **error);
const char *journal_or_default(const char *given, GError **error);
bool read_described(const char *folder, struct provcap_redactor *redactor,
		    void (*visit)(void *context,
				  const struct provcap_described *described),
		    void *context, GError **error);
GBytes *read_policy(const char *path, GError **error);
struct provcap_printer *open_printer(const char *name, const char *choices,
				     enum provcap_format *format,
				     GError **error);
struct provcap_redactor *printer_redactor(void);
void start_selecting(const char *folder, struct provcap_journal *journal);
bool finish_selecting(GError **error);
bool check_window_is_open(GError **error);
void warn_of_unseen_containers(void);
bool select_record(struct provcap_printer *printer,
		   const struct provcap_entry *entry, FILE *out);
void print_selected(struct provcap_printer *printer,
		    const struct provcap_entry *entry);

#endif
