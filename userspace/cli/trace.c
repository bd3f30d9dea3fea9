// SPDX-License-Identifier: GPL-2.0
/* The trace command: opens the indexes of its journals, and has the question answered. */
#include <stdlib.h>
#include <unistd.h>

#include "cli.h"
#include "inquiry.h"
#include "store_options.h"

struct journal_inquiry {
	struct inquiry inquiry;
	struct provcap_indexing indexing;
	GPtrArray *indexes;
};

static bool open_journals(struct journal_inquiry *own, GPtrArray *graphs,
			  GError **error)
{
	g_autoptr(GHashTable) seen =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	char **folders = own->inquiry.folders;

	for (int i = 0; folders[i]; i++) {
		struct provcap_index *index;

		if (!g_hash_table_add(seen, realpath(folders[i], NULL) ?:
						    g_strdup(folders[i])))
			return provcap_fail_usage(
				error, "the journal %s is given twice",
				folders[i]);
		index = open_index(folders[i], &own->indexing, error);
		if (!index)
			return false;
		index->graph->position = folders[1] ? i + 1 : 0;
		index->graph->redactor = own->inquiry.redactor;
		g_ptr_array_add(own->indexes, index);
		g_ptr_array_add(graphs, index->graph);
	}
	return true;
}

static bool check_indexes(struct inquiry *inquiry, GError **error)
{
	const GPtrArray *indexes = ((struct journal_inquiry *)inquiry)->indexes;

	for (guint i = 0; i < indexes->len; i++)
		provcap_index_check(indexes->pdata[i], *error ? NULL : error);
	return !*error;
}

static void inquire(struct journal_inquiry *own, GError **error)
{
	g_autoptr(GPtrArray) indexes = g_ptr_array_new_with_free_func(
		(GDestroyNotify)provcap_index_close);
	g_autoptr(GPtrArray) graphs = g_ptr_array_new();

	own->indexes = indexes;
	own->inquiry.query.graphs = graphs;
	if (open_journals(own, graphs, error))
		answer_inquiry(&own->inquiry, error);
}

/* provcap itself has no HTTP or TLS in it, since it also runs as root to record. */
static int hand_over_to_fleet(GError **error)
{
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *folder = g_path_get_dirname(self ?: "");
	g_autofree char *path = g_build_filename(folder, "provcap-fleet", NULL);

	execv(path, program_arguments);
	return provcap_fail(error, "--store needs %s, which cannot be run: %m",
			    path);
}

static int run(char **folders, GError **error)
{
	struct journal_inquiry own = { .inquiry.check = check_indexes,
				       .indexing.warn = say_line };
	char *only[] = { NULL, NULL };

	if (store_options.url)
		return hand_over_to_fleet(error);
	if (!prepare_inquiry(&own.inquiry, error))
		return EXIT_USAGE;
	only[0] = (char *)journal_or_default(folders[0], error);
	if (!only[0])
		return EXIT_USAGE;
	own.inquiry.folders = folders[0] ? folders : only;
	inquire(&own, error);
	if (g_error_matches(*error, PROVCAP_ERROR, PROVCAP_ERROR_BAD_INDEX)) {
		g_clear_error(error);
		own.indexing.verifies = true;
		inquire(&own, error);
	}
	return EXIT_SUCCESS;
}

static const GOptionEntry options[] = {
	INDEX_OPTION,
	STORE_OPTIONS,
	G_OPTION_ENTRY_NULL,
};

const struct command trace_command = {
	.name = "trace",
	.operands = "[DIR...] --backward|--forward TARGET",
	.summary = "Show where something came from, or where it went",
	.details = TARGET_DETAILS
	"The journals of several hosts are joined at their connections.",
	.options = inquiry_options,
	.more_options = options,
	.masks = true,
	.most_operands = G_MAXINT,
	.is_question = true,
	.run = run,
};
