// SPDX-License-Identifier: GPL-2.0
/* Implements --redact, --reveal and the operator's patterns, for both programs. */
#include "masking.h"

#define DEFAULT_PATTERNS "/etc/provcap/redact"

static struct provcap_redactor *chosen;
static gboolean redact, reveal;
static char **patterns, *pattern_path;

const GOptionEntry masking_options[] = {
	{ "redact", 0, 0, G_OPTION_ARG_NONE, &redact,
	  "Mask secrets in command lines", NULL },
	{ "reveal", 0, 0, G_OPTION_ARG_NONE, &reveal, "Mask nothing", NULL },
	{ "redact-pattern", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &patterns,
	  "Also mask what this matches, or its first group", "REGEX" },
	{ "redact-file", 0, 0, G_OPTION_ARG_FILENAME, &pattern_path,
	  "Take such patterns from here, and not from " DEFAULT_PATTERNS,
	  "FILE" },
	G_OPTION_ENTRY_NULL,
};

bool choose_redactor(bool by_default, struct provcap_redactor **redactor,
		     GError **error)
{
	bool asked = redact || patterns || pattern_path;
	const char *path = pattern_path ?: DEFAULT_PATTERNS;

	*redactor = NULL;
	if (asked && reveal)
		return provcap_fail_usage(
			error,
			"--reveal masks nothing, so it cannot go with --redact or its patterns");
	if (reveal || !(asked || by_default))
		return true;
	*redactor = chosen = provcap_redactor_new();
	for (char **pattern = patterns; pattern && *pattern; pattern++) {
		if (!provcap_redactor_add(chosen, *pattern, error))
			return false;
	}
	return (!pattern_path && !g_file_test(path, G_FILE_TEST_EXISTS)) ||
	       provcap_redactor_load(chosen, path, error);
}
