// SPDX-License-Identifier: GPL-2.0
/* The index command: brings the index of a journal up to date, once or for as long as it runs. */
#include <stdlib.h>

#include "cli.h"

/* A trace indexes for itself what has been recorded within this time. */
#define FOLLOW_SECONDS 5

static gboolean follow;

static int run(char **operands, GError **error)
{
	const char *folder = journal_or_default(operands[0], error);
	struct provcap_indexing indexing = { .home.keeps = true };
	struct provcap_index *index;

	if (!folder)
		return EXIT_USAGE;
	/* A service would repeat the same warnings for ever. Each trace gives them. */
	indexing.warn = follow ? NULL : say_line;
	index = open_index(folder, &indexing, error);
	while (index && follow) {
		g_usleep(FOLLOW_SECONDS * (gulong)G_USEC_PER_SEC);
		if (!provcap_index_refresh(index, &indexing, error))
			break;
	}
	provcap_index_close(index);
	return EXIT_SUCCESS;
}

static const GOptionEntry options[] = {
	{ "follow", 0, 0, G_OPTION_ARG_NONE, &follow,
	  "Keep it up to date until a signal comes", NULL },
	INDEX_OPTION,
	G_OPTION_ENTRY_NULL,
};

const struct command index_command = {
	.name = "index",
	.operands = "[DIR]",
	.summary =
		"Bring the index of a journal up to date, so that traces are quick",
	.details =
		"A trace does this by itself if it has to. DIR is " SERVICE_JOURNAL
		" by default.",
	.options = options,
	.most_operands = 1,
	.run = run,
};
