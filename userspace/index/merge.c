// SPDX-License-Identifier: GPL-2.0
/* Merges cursors with a binary heap, and leaves out the entries that younger ones replace. */
#include "merge.h"

static struct provcap_table_cursor *at(const struct provcap_merge *merge,
				       guint index)
{
	return merge->heap->pdata[index];
}

static bool precedes(const struct provcap_table_cursor *a,
		     const struct provcap_table_cursor *b)
{
	return (provcap_bytes_compare(a->key, b->key) ?:
			COMPARE(a->age, b->age)) < 0;
}

static void push(struct provcap_merge *merge,
		 struct provcap_table_cursor *cursor)
{
	guint index = merge->heap->len;

	g_ptr_array_add(merge->heap, cursor);
	for (; index && precedes(cursor, at(merge, (index - 1) / 2));
	     index = (index - 1) / 2)
		merge->heap->pdata[index] = at(merge, (index - 1) / 2);
	merge->heap->pdata[index] = cursor;
}

/* The cursor at @index has advanced, so move it down to its place. */
static void sink(struct provcap_merge *merge, guint index)
{
	struct provcap_table_cursor *cursor = at(merge, index);

	for (guint child; (child = 2 * index + 1) < merge->heap->len;
	     index = child) {
		child += child + 1 < merge->heap->len &&
			 precedes(at(merge, child + 1), at(merge, child));
		if (!precedes(at(merge, child), cursor))
			break;
		merge->heap->pdata[index] = at(merge, child);
	}
	merge->heap->pdata[index] = cursor;
}

static bool is_wanted(const struct provcap_scan *scan, struct provcap_bytes key)
{
	return provcap_bytes_start_with(key, scan->prefix) &&
	       (!scan->last.size ||
		provcap_bytes_compare(key, scan->last) <= 0);
}

/* @index is the root or one of its children, so whatever takes its place can only sink. */
static void advance(struct provcap_merge *merge, guint index)
{
	struct provcap_table_cursor *cursor = at(merge, index);

	if (!cursor->advance(cursor) || !is_wanted(merge->scan, cursor->key)) {
		cursor->close(cursor);
		g_ptr_array_remove_index_fast(merge->heap, index);
	}
	if (index < merge->heap->len)
		sink(merge, index);
}

void provcap_merge_start(struct provcap_merge *merge,
			 const struct provcap_scan *scan)
{
	*merge = (struct provcap_merge){ scan, g_ptr_array_new(), 0 };
}

void provcap_merge_add(struct provcap_merge *merge,
		       struct provcap_table_cursor *cursor)
{
	if (!cursor)
		return;
	cursor->age = merge->added++;
	if (is_wanted(merge->scan, cursor->key))
		push(merge, cursor);
	else
		cursor->close(cursor);
}

const struct provcap_table_cursor *
provcap_merge_peek(const struct provcap_merge *merge)
{
	return merge->heap->len ? at(merge, 0) : NULL;
}

bool provcap_merge_step(struct provcap_merge *merge)
{
	const struct provcap_table_cursor *first = provcap_merge_peek(merge);

	if (!first ||
	    !merge->scan->visit(merge->scan->context, first->key, first->value))
		return false;
	for (guint child = 1; child <= 2 && child < merge->heap->len;) {
		if (provcap_bytes_equal(at(merge, child)->key, first->key)) {
			advance(merge, child);
			child = 1;
		} else {
			child++;
		}
	}
	advance(merge, 0);
	return true;
}

void provcap_merge_finish(struct provcap_merge *merge)
{
	for (guint i = 0; i < merge->heap->len; i++)
		at(merge, i)->close(at(merge, i));
	g_ptr_array_unref(merge->heap);
}
