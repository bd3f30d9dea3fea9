// SPDX-License-Identifier: GPL-2.0
/* Looks keys up in the layers of a stack, passing over those that cannot have them. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "overview.h"
#include "stack.h"

#define CARRIED_BITS (1U << 25)
#define PREFETCH_DISTANCE 8

/* Until it has been joined, only the thread uses @hashes and @failure, and nobody changes the rest. */
struct provcap_writing {
	GThread *thread;
	struct provcap_buffer *buffer;
	struct provcap_stretch **merged;
	guint merged_count;
	struct provcap_new_file file;
	struct provcap_stretch_summary summary;
	GArray *hashes;
	int failure;
};

static bool is_carried_anywhere(struct provcap_stack *stack, guint number)
{
	if (!stack->carried)
		stack->carried = g_new0(u64, CARRIED_BITS / 64);
	while (stack->carried_known < stack->stretches->len) {
		size_t count;
		const struct provcap_carried *nodes = provcap_stretch_carried(
			provcap_stack_at(stack, stack->carried_known++),
			&count);

		for (size_t i = 0; i < count; i++)
			stack->carried[nodes[i].number % CARRIED_BITS / 64] |=
				1ULL << nodes[i].number % 64;
	}
	return stack->carried[number % CARRIED_BITS / 64] >> number % 64 & 1;
}

/* What @stretch may have for the node @number. Of its own nodes, it does not say. */
static struct provcap_carried entries_for(struct provcap_stretch *stretch,
					  guint number)
{
	const struct provcap_carried *nodes, *found;
	struct provcap_carried node = { number, 0, 0 };
	size_t count;

	if (number >= stretch->summary.first_node) {
		node.tables = node.backdated =
			number <= stretch->summary.node_count ? U32_MAX : 0;
		return node;
	}
	nodes = provcap_stretch_carried(stretch, &count);
	found = bsearch(&node, nodes, count, sizeof(node),
			provcap_compare_carried);
	return found ? *found : node;
}

/* The stretches from @low up to, but without, @high are the ones that can have a key. */
struct search {
	struct provcap_stack *stack;
	enum provcap_table table;
	guint low;
	guint high;
	guint node; /* or zero */
	bool is_whole_key;
	u64 hash;
	guint overviews; /* how many have not been asked yet */
	struct provcap_carried
		found; /* in the last candidate, if there is a @node */
};

/* Most nodes are only in the stretch in which they first appeared. */
static void narrow_to_node(struct search *search, struct provcap_bytes key)
{
	struct provcap_unpacker in = provcap_unpacker(key);

	if (!provcap_tables[search->table].by_node)
		return;
	search->node = provcap_unpack_number(&in);
	if (!search->node)
		return;
	for (guint high = search->high; search->low < high;) {
		guint middle = search->low + (high - search->low) / 2;

		if (provcap_stack_at(search->stack, middle)->summary.node_count <
		    search->node)
			search->low = middle + 1;
		else
			high = middle;
	}
	if (search->low + 1 < search->high &&
	    !is_carried_anywhere(search->stack, search->node))
		search->high = search->low + 1;
}

/* If the highest stretch that is left is the last of an overview, perhaps pass over them all. */
static void ask_overviews(struct search *search)
{
	for (; search->overviews; search->overviews--) {
		const struct provcap_overview *overview = &g_array_index(
			search->stack->overviews, struct provcap_overview,
			search->overviews - 1);

		if (overview->end < search->high)
			return;
		if (overview->first < search->high &&
		    !provcap_overview_may_have(overview, search->hash))
			search->high = overview->first;
	}
}

/* Returns the highest stretch that is left and that may have the key, or NULL. */
static struct provcap_stretch *next_candidate(struct search *search)
{
	while (ask_overviews(search), search->high > search->low) {
		struct provcap_stretch *stretch =
			provcap_stack_at(search->stack, --search->high);

		if (search->is_whole_key && search->high >= PREFETCH_DISTANCE)
			provcap_stretch_prefetch(
				provcap_stack_at(search->stack,
						 search->high -
							 PREFETCH_DISTANCE),
				search->table, search->hash);
		if (search->is_whole_key &&
		    !provcap_stretch_may_have(stretch, search->table,
					      search->hash))
			continue;
		if (search->node)
			search->found = entries_for(stretch, search->node);
		if (!search->node || search->found.tables & BIT(search->table))
			return stretch;
	}
	return NULL;
}

static void drop_found(struct provcap_stack *stack)
{
	if (stack->found)
		stack->found->close(stack->found);
	stack->found = NULL;
}

static bool get_below(struct search *search, struct provcap_bytes key,
		      struct provcap_bytes *value)
{
	size_t size = key.size + provcap_tables[search->table].version_size;
	struct provcap_stack *stack = search->stack;
	struct provcap_stretch *stretch;

	if (stack->writing &&
	    provcap_buffer_get(stack->writing->buffer, search->table, key,
			       search->hash, value))
		return true;
	narrow_to_node(search, key);
	if (provcap_table_has_filter(search->table))
		search->overviews = stack->overviews->len;
	while ((stretch = next_candidate(search))) {
		drop_found(stack);
		stack->found =
			provcap_stretch_seek(stretch, search->table, key);
		if (stack->found && stack->found->key.size == size &&
		    provcap_bytes_start_with(stack->found->key, key)) {
			*value = stack->found->value;
			return true;
		}
	}
	return false;
}

/* The builder writes these back by itself, or they have versions and so are a history. */
static bool needs_renewal(enum provcap_table table)
{
	return table != PROVCAP_TABLE_NODES && table != PROVCAP_TABLE_KEYS &&
	       table != PROVCAP_TABLE_OPEN && table != PROVCAP_TABLE_STATE &&
	       !provcap_tables[table].version_size;
}

/* A new key is looked for in several large tables, and their memory can be fetched at once. */
static void prefetch(const struct search *search)
{
	const struct provcap_stack *stack = search->stack;

	if (stack->writing)
		provcap_buffer_prefetch(stack->writing->buffer, search->table,
					search->hash);
	for (guint i = 0; i < stack->overviews->len; i++) {
		const struct provcap_overview *overview = &g_array_index(
			stack->overviews, struct provcap_overview, i);

		__builtin_prefetch(
			&overview->words[search->hash & overview->mask]);
	}
}

static bool get(struct provcap_store *store, enum provcap_table table,
		struct provcap_bytes key, struct provcap_bytes *value)
{
	struct provcap_stack *stack = (struct provcap_stack *)store;
	struct search search = { .stack = stack,
				 .table = table,
				 .high = stack->stretches->len,
				 .is_whole_key = true,
				 .hash = provcap_bytes_hash(key) };

	prefetch(&search);
	if (provcap_buffer_get(stack->buffer, table, key, search.hash, value))
		return true;
	if (!get_below(&search, key, value))
		return false;
	if (stack->renews && needs_renewal(table))
		provcap_buffer_put(stack->buffer, table, key, *value);
	return true;
}

static bool is_in_times(const struct provcap_stretch *stretch,
			const struct provcap_times *times)
{
	return !times || (stretch->summary.edges.until >= times->since &&
			  stretch->summary.edges.since <= times->until);
}

static void join(struct provcap_merge *merge, struct provcap_stretch *stretch)
{
	provcap_merge_add(merge,
			  provcap_stretch_seek(stretch, merge->scan->table,
					       merge->scan->start));
}

/*
 * A scan of edges often ends early. So a stretch joins it only when the scan has come to its
 * moments. Until then it is in @waiting, whose head is the next to join.
 */
static void admit(const struct search *search, struct provcap_merge *merge,
		  struct provcap_stretch *stretch, GQueue *waiting)
{
	const struct provcap_table_info *info = &provcap_tables[search->table];
	bool backdated = search->found.backdated & BIT(search->table);
	u64 start = provcap_moment_in(search->table, merge->scan->start);

	if (search->node && info->latest_first) {
		if (backdated || stretch->summary.first_moment <= start)
			g_queue_push_tail(waiting, stretch);
	} else if (search->node && info->earliest_first) {
		if (stretch->summary.last_moment < start)
			return;
		if (backdated)
			join(merge, stretch);
		else
			g_queue_push_head(waiting, stretch);
	} else {
		join(merge, stretch);
	}
}

static bool is_due(const struct provcap_stretch *stretch,
		   const struct provcap_merge *merge)
{
	const struct provcap_table_cursor *next = provcap_merge_peek(merge);
	enum provcap_table table = merge->scan->table;

	if (!next)
		return true;
	return provcap_tables[table].latest_first ?
		       provcap_moment_in(table, next->key) <=
			       stretch->summary.last_moment :
		       provcap_moment_in(table, next->key) >=
			       stretch->summary.first_moment;
}

static void scan(struct provcap_store *store, const struct provcap_scan *scan)
{
	struct provcap_stack *stack = (struct provcap_stack *)store;
	struct search search = { .stack = stack,
				 .table = scan->table,
				 .high = stack->stretches->len,
				 .is_whole_key = scan->is_whole_key,
				 .hash = provcap_bytes_hash(scan->prefix) };
	struct provcap_stretch *stretch;
	GQueue waiting = G_QUEUE_INIT;
	struct provcap_merge merge;

	narrow_to_node(&search, scan->prefix);
	provcap_merge_start(&merge, scan);
	provcap_buffer_join(stack->buffer, &merge);
	if (stack->writing)
		provcap_buffer_join(stack->writing->buffer, &merge);
	while ((stretch = next_candidate(&search))) {
		if (is_in_times(stretch, scan->times))
			admit(&search, &merge, stretch, &waiting);
	}
	do {
		while (waiting.head && is_due(waiting.head->data, &merge))
			join(&merge, g_queue_pop_head(&waiting));
	} while (provcap_merge_step(&merge));
	provcap_merge_finish(&merge);
	g_queue_clear(&waiting);
}

static void put(struct provcap_store *store, enum provcap_table table,
		struct provcap_bytes key, struct provcap_bytes value)
{
	provcap_buffer_put(((struct provcap_stack *)store)->buffer, table, key,
			   value);
}

void provcap_stack_init(struct provcap_stack *stack)
{
	static const struct provcap_store_ops ops = { get, scan, put };

	*stack = (struct provcap_stack){
		.store.ops = &ops,
		.stretches =
			g_ptr_array_new_with_free_func(provcap_stretch_close),
		.buffer = provcap_buffer_new(),
		.overviews = provcap_overviews_new(),
		.cache = provcap_block_cache_new(),
	};
}

void provcap_stack_clear(struct provcap_stack *stack)
{
	provcap_stack_wait(stack);
	drop_found(stack);
	g_ptr_array_unref(stack->stretches);
	provcap_buffer_free(stack->buffer);
	provcap_block_cache_free(stack->cache);
	g_array_unref(stack->overviews);
	g_free(stack->carried);
}

static void join_layers(void *context, struct provcap_merge *merge)
{
	const struct provcap_writing *writing = context;

	provcap_buffer_join(writing->buffer, merge);
	for (guint i = writing->merged_count; i--;)
		provcap_merge_add(merge,
				  provcap_stretch_seek(writing->merged[i],
						       merge->scan->table,
						       PROVCAP_NO_BYTES));
}

/* The file gets its name only when it is whole. It is not synced, since it has checksums. */
static void *write_stretch(void *context)
{
	struct provcap_writing *writing = context;
	const struct provcap_new_file *file = &writing->file;
	int failure = provcap_stretch_write(file->fd, &writing->summary,
					    join_layers, writing,
					    writing->hashes);

	for (guint i = 0; i < writing->merged_count; i++)
		failure = writing->merged[i]->damaged ? EIO : failure;
	if (file->temporary && !failure && rename(file->temporary, file->path))
		failure = errno;
	if (file->temporary && failure)
		unlink(file->temporary);
	writing->failure = failure;
	return NULL;
}

/* The new stretch has taken the name of the first that was merged into it. */
static void drop_merged(struct provcap_stack *stack,
			const struct provcap_writing *writing)
{
	for (guint i = 1; writing->file.path && i < writing->merged_count; i++)
		unlink(writing->merged[i]->path);
	g_ptr_array_set_size(stack->stretches, (int)(stack->stretches->len -
						     writing->merged_count));
	if (writing->merged_count)
		g_array_set_size(stack->overviews, 0);
	stack->carried_known = MIN(stack->carried_known, stack->stretches->len);
}

void provcap_stack_wait(struct provcap_stack *stack)
{
	g_autofree struct provcap_writing *writing =
		g_steal_pointer(&stack->writing);
	struct provcap_stretch *stretch;

	if (!writing)
		return;
	g_thread_join(writing->thread);
	drop_found(stack);
	stretch = provcap_stretch_open(writing->file.fd, writing->file.path,
				       stack->cache);
	if (!stack->failure)
		stack->failure = writing->failure ?: stretch ? 0 : EIO;
	if (!stack->failure)
		drop_merged(stack, writing);
	if (stretch) {
		provcap_overviews_add(stack->overviews, stack->stretches->len,
				      writing->hashes);
		g_ptr_array_add(stack->stretches, stretch);
	}
	g_array_unref(writing->hashes);
	provcap_buffer_free(writing->buffer);
	g_free(writing->file.temporary);
	g_free(writing->file.path);
}

void provcap_stack_write(struct provcap_stack *stack,
			 struct provcap_new_file file,
			 const struct provcap_stretch_summary *summary,
			 guint merged)
{
	struct provcap_writing *writing = g_new0(struct provcap_writing, 1);

	provcap_stack_wait(stack);
	*writing = (struct provcap_writing){
		.buffer = stack->buffer,
		.merged = merged ? (void *)(stack->stretches->pdata +
					    stack->stretches->len - merged) :
				   NULL,
		.merged_count = merged,
		.file = file,
		.summary = *summary,
		.hashes = g_array_new(FALSE, FALSE, sizeof(u64)),
	};
	stack->buffer = provcap_buffer_new();
	stack->writing = writing;
	writing->thread = g_thread_new("stretch", write_stretch, writing);
	/* Only one thread at a time may read stretches. */
	if (merged)
		provcap_stack_wait(stack);
}

bool provcap_stack_is_damaged(const struct provcap_stack *stack)
{
	for (guint i = 0; i < stack->stretches->len; i++) {
		if (provcap_stack_at(stack, i)->damaged)
			return true;
	}
	return false;
}
