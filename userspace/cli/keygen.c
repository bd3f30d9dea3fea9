// SPDX-License-Identifier: GPL-2.0
/* Implements 'provcap keygen', which prepares a journal for sealing. */
#include <stdlib.h>

#include "cli.h"
#include "journal/guard.h"
#include "journal/keyfile.h"

static char *key_path;

static int run(char **operands, GError **error)
{
	if (!key_path)
		return provcap_fail_usage(
			error, "no file for the key given: add --key FILE");
	if (!provcap_guard_thread())
		say(PROVCAP_GUARD_WARNING);
	if (provcap_keygen(operands[0], key_path, error))
		say("%s is sealed from now on. Move %s off this host: whoever has it can forge the journal",
		    operands[0], key_path);
	return EXIT_SUCCESS;
}

static const GOptionEntry options[] = {
	{ "key", 'k', 0, G_OPTION_ARG_FILENAME, &key_path,
	  "Where to write the verifier's key, best on a tmpfs", "FILE" },
	G_OPTION_ENTRY_NULL,
};

const struct command keygen_command = {
	.name = "keygen",
	.operands = "DIR --key FILE",
	.summary = "Have a journal sealed, so that tampering shows",
	.options = options,
	.least_operands = 1,
	.most_operands = 1,
	.run = run,
};
