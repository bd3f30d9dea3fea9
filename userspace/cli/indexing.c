// SPDX-License-Identifier: GPL-2.0
/* Brings an index up to date for a command, showing progress and stopping on a signal. */
#include <malloc.h>
#include <signal.h>
#include <unistd.h>

#include "cli.h"

#define QUIET_TIME (G_USEC_PER_SEC / 2)
/* Where standard error is not a terminal, print a line for each ten percent. */
#define LOG_STEP 10
/* Each stretch frees what the next allocates, and to get that from the kernel again is slow. */
#define KEPT_MEMORY (128 << 20)

char *index_folder;

static volatile sig_atomic_t interrupted;
static gint64 started;
static int shown;

static void on_signal(int number)
{
	interrupted = true;
}

static bool show_progress(const char *folder, double share)
{
	bool terminal = isatty(STDERR_FILENO);
	int percent = (int)(100 * share);

	if (share >= 1) {
		if (terminal && shown)
			fputs("\r\033[K", stderr);
	} else if (g_get_monotonic_time() - started > QUIET_TIME &&
		   percent >= shown + (terminal ? 1 : LOG_STEP)) {
		fprintf(stderr, "%sprovcap: indexing, %d%%%s",
			terminal ? "\r" : "", percent, terminal ? "" : "\n");
		shown = percent;
	}
	return !interrupted;
}

/* The caller has set what is particular to its command in @indexing, and this sets the rest. */
struct provcap_index *open_index(const char *folder,
				 struct provcap_indexing *indexing,
				 GError **error)
{
	struct sigaction catch = { .sa_handler = on_signal,
				   .sa_flags = SA_RESETHAND };
	struct sigaction before[2];
	struct provcap_index *index;

	mallopt(M_MMAP_THRESHOLD, KEPT_MEMORY / 4);
	mallopt(M_TRIM_THRESHOLD, KEPT_MEMORY);
	indexing->home.cache = index_folder;
	indexing->progress = show_progress;
	started = g_get_monotonic_time();
	shown = 0;
	sigaction(SIGINT, &catch, &before[0]);
	sigaction(SIGTERM, &catch, &before[1]);
	index = provcap_index_open(folder, indexing, error);
	sigaction(SIGINT, &before[0], NULL);
	sigaction(SIGTERM, &before[1], NULL);
	return index;
}
