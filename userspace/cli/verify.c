// SPDX-License-Identifier: GPL-2.0
/* Implements 'provcap verify', which checks a journal's hash chain and seals. */
#include <stdlib.h>

#include "cli.h"
#include "common/text.h"
#include "journal/guard.h"
#include "journal/keyfile.h"
#include "journal/verify.h"
#include "records/escape.h"

static char *key_path;

static void print_lines(const char *label, const GPtrArray *lines)
{
	for (guint i = 0; i < lines->len; i++) {
		g_autofree char *text = provcap_escape_for_terminal(
			lines->pdata[i], strlen(lines->pdata[i]));

		printf("%s: %s\n", label, text);
	}
}

static void print_verdict(const struct provcap_verification *result)
{
	char time[PROVCAP_TIME_MAX];

	provcap_text_time(time, result->last_time);
	printf("OK: %llu batches in %llu %s are intact, up to %.19sZ.\n",
	       result->batches, result->segments,
	       result->segments == 1 ? "segment" : "segments", time);
	if (!key_path)
		printf("Without --key only the hash chain is checked. That shows accidents, not tampering: anyone who can write the journal can rebuild the chain.\n");
	else if (!result->sealed)
		printf("None is sealed yet, so the key vouches for nothing.\n");
	else
		printf("%llu are sealed with this key; the host can still forge the last %llu of those.\n",
		       result->sealed, result->unsynced);
	if (key_path && result->sealed && result->sealed < result->batches)
		printf("The first %llu came before the key, which vouches for them only from then on.\n",
		       result->batches - result->sealed);
}

static void report(const char *folder,
		   const struct provcap_verification *result, GError **error)
{
	print_lines("Note", result->remarks);
	print_lines("FAULT", result->faults);
	if (result->fault_count)
		(void)provcap_fail(
			error,
			"%s does not verify: %llu %s, the first being %s",
			folder, result->fault_count,
			result->fault_count == 1 ? "fault" : "faults",
			(char *)result->faults->pdata[0]);
	else if (!result->batches)
		(void)provcap_fail(
			error,
			"the journal %s is empty: record into it first with 'provcap record -o DIR'",
			folder);
	else
		print_verdict(result);
	fflush(stdout);
}

static int run(char **operands, GError **error)
{
	struct provcap_verification result;
	const char *folder = journal_or_default(operands[0], error);
	struct provcap_key key;

	if (!folder)
		return EXIT_USAGE;
	if (key_path && !provcap_guard_thread())
		say(PROVCAP_GUARD_WARNING);
	provcap_guard_object(&key, sizeof(key));
	if (key_path && !provcap_keyfile_read(key_path, &key, error))
		return EXIT_FAILURE;
	if (provcap_verify(folder, key_path ? &key : NULL, &result, error))
		report(folder, &result, error);
	provcap_verification_clear(&result);
	return EXIT_SUCCESS;
}

static const GOptionEntry options[] = {
	{ "key", 'k', 0, G_OPTION_ARG_FILENAME, &key_path,
	  "The key that 'provcap keygen' wrote", "FILE" },
	G_OPTION_ENTRY_NULL,
};

const struct command verify_command = {
	.name = "verify",
	.operands = "[DIR] [--key FILE]",
	.summary = "Check that a journal is as it was written",
	.details =
		"Run it on a copy of the whole folder, on a machine that you trust.",
	.options = options,
	.most_operands = 1,
	.run = run,
};
