// SPDX-License-Identifier: GPL-2.0
/* Opens the index of a journal, brings it up to date, and mends it if it is damaged. */
#include <sys/resource.h>
#include <unistd.h>

#include "chain.h"
#include "journal/walk.h"
#include "update.h"

static void close_graph(struct provcap_index *index)
{
	if (!index->graph)
		return;
	g_clear_pointer(&index->graph, provcap_graph_free);
	provcap_stack_clear(&index->stack);
}

static void open_graph(struct provcap_index *index)
{
	close_graph(index);
	provcap_stack_init(&index->stack);
	index->graph = provcap_graph_new(&index->stack.store);
}

/* Each stretch stays open, so that it can still be read if another command removes it. */
static void allow_many_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

static struct provcap_index *new_index(const char *folder)
{
	struct provcap_index *index = g_new0(struct provcap_index, 1);

	index->folder = g_strdup(folder);
	index->home.lock = -1;
	allow_many_files();
	return index;
}

static bool try_to_update(struct provcap_index *index,
			  const struct provcap_indexing *indexing,
			  GError **error)
{
	g_autoptr(GError) failure = NULL;

	open_graph(index);
	provcap_index_update(index, indexing, &failure);
	if (!provcap_index_check(index, error))
		return false;
	if (!failure)
		return true;
	g_propagate_error(error, g_steal_pointer(&failure));
	return false;
}

/* Each try removes the damage that it has met, and the next builds on what is before that. */
bool provcap_index_refresh(struct provcap_index *index,
			   const struct provcap_indexing *indexing,
			   GError **error)
{
	struct provcap_indexing careful = *indexing;
	g_autoptr(GError) failure = NULL;

	if (try_to_update(index, indexing, &failure))
		return true;
	if (!g_error_matches(failure, PROVCAP_ERROR, PROVCAP_ERROR_BAD_INDEX)) {
		g_propagate_error(error, g_steal_pointer(&failure));
		return false;
	}
	careful.verifies = true;
	return try_to_update(index, &careful, error);
}

struct provcap_index *
provcap_index_open(const char *folder, const struct provcap_indexing *indexing,
		   GError **error)
{
	struct provcap_index *index = new_index(folder);

	if (!provcap_journal_check_folder(folder, error) ||
	    !provcap_home_open(&index->home, folder, &indexing->home, error) ||
	    !provcap_index_refresh(index, indexing, error)) {
		provcap_index_close(index);
		return NULL;
	}
	if (!indexing->home.keeps)
		provcap_home_unlock(&index->home);
	return index;
}

struct provcap_index *provcap_index_peek(const char *folder, const char *cache)
{
	struct provcap_index *index = new_index(folder);

	provcap_home_open(&index->home, folder,
			  &(struct provcap_home_choice){ .cache = cache },
			  NULL);
	provcap_home_unlock(&index->home);
	open_graph(index);
	provcap_chain_load(index, false);
	return index;
}

/*
 * Whether every lookup in the graph so far has succeeded. If not, what they found cannot be
 * trusted. The damaged stretches are removed, or all if there is no telling which they are.
 */
bool provcap_index_check(struct provcap_index *index, GError **error)
{
	const struct provcap_stack *stack = &index->stack;
	bool located = provcap_stack_is_damaged(stack);

	if (stack->failure && !located)
		return provcap_fail(
			error,
			"cannot write the index in %s (%s): --index DIR puts it elsewhere",
			index->home.lock >= 0 ? index->home.path :
						g_get_tmp_dir(),
			g_strerror(stack->failure));
	if (!located && !index->graph->damaged)
		return true;
	for (guint i = 0; i < stack->stretches->len; i++) {
		const struct provcap_stretch *stretch =
			provcap_stack_at(stack, i);

		if (stretch->path && (stretch->damaged || !located))
			unlink(stretch->path);
	}
	g_set_error(error, PROVCAP_ERROR, PROVCAP_ERROR_BAD_INDEX,
		    "the index of %s was damaged: run the command again",
		    index->folder);
	return false;
}

void provcap_index_close(struct provcap_index *index)
{
	if (!index)
		return;
	close_graph(index);
	provcap_home_close(&index->home);
	g_free(index->folder);
	g_free(index);
}
