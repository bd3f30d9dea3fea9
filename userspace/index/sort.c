// SPDX-License-Identifier: GPL-2.0
/*
 * Sorts by eight bytes of the keys at a time, which are copied beside each position and sorted
 * by radix. qsort() would follow two pointers for each comparison, and take most of the time
 * of indexing.
 */
#include "sort.h"

#define FEW 24
#define PREFETCH_DISTANCE 12
/* Groups that have this much in common are rare, and are left to comparisons. */
#define DEPTH_MAX 256

struct item {
	u64 word;
	u32 position;
	u32 key_size;
};

static int compare_keys(const void *first, const void *second, void *context)
{
	const struct item *a = first, *b = second;
	struct provcap_buffered *const *entries = context;

	if (a->word != b->word)
		return a->word < b->word ? -1 : 1;
	return provcap_bytes_compare(
		provcap_buffered_key(entries[a->position]),
		provcap_buffered_key(entries[b->position]));
}

static void sort_by_insertion(struct provcap_buffered *const *entries,
			      struct item *items, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		struct item item = items[i];
		size_t at = i;

		for (; at &&
		       compare_keys(&items[at - 1], &item, (void *)entries) > 0;
		     at--)
			items[at] = items[at - 1];
		items[at] = item;
	}
}

/* Returns the bits in which any two words differ, or zero if the words are in order. */
static u64 load_words(struct provcap_buffered *const *entries,
		      struct item *items, size_t count, size_t depth)
{
	bool ordered = true;
	u64 differing = 0;

	for (size_t i = 0; i < count; i++) {
		const struct provcap_buffered *entry =
			entries[items[i].position];
		u64 word = 0;

		if (i + PREFETCH_DISTANCE < count)
			__builtin_prefetch(
				entries[items[i + PREFETCH_DISTANCE].position]);
		if (entry->key_size >= depth + sizeof(word))
			memcpy(&word, entry->bytes + depth, sizeof(word));
		else if (entry->key_size > depth)
			memcpy(&word, entry->bytes + depth,
			       entry->key_size - depth);
		items[i].word = GUINT64_FROM_BE(word);
		items[i].key_size = entry->key_size;
		differing |= items[i].word ^ items[0].word;
		ordered &= !i || items[i - 1].word <= items[i].word;
	}
	return ordered ? 0 : differing;
}

static void sort_words(struct item *items, struct item *spare, size_t count,
		       u64 differing)
{
	struct item *from = items, *to = spare, *other;

	for (int shift = 0; shift < 64; shift += 8) {
		u32 starts[256] = { 0 }, sum = 0;

		if (!(u8)(differing >> shift))
			continue;
		for (size_t i = 0; i < count; i++)
			starts[(u8)(from[i].word >> shift)]++;
		for (int i = 0; i < 256; i++) {
			sum += starts[i];
			starts[i] = sum - starts[i];
		}
		for (size_t i = 0; i < count; i++)
			to[starts[(u8)(from[i].word >> shift)]++] = from[i];
		other = from;
		from = to;
		to = other;
	}
	if (from != items)
		memcpy(items, from, count * sizeof(*items));
}

/* The keys of @items agree in their first @depth bytes. Every step here is stable. */
/* NOLINTNEXTLINE(misc-no-recursion): DEPTH_MAX bounds it. */
static void sort_from(struct provcap_buffered *const *entries,
		      struct item *items, struct item *spare, size_t count,
		      size_t depth)
{
	u64 differing = load_words(entries, items, count, depth);

	if (count <= FEW) {
		sort_by_insertion(entries, items, count);
		return;
	}
	sort_words(items, spare, count, differing);
	depth += sizeof(items->word);
	for (size_t start = 0, end; start < count; start = end) {
		u32 longest = 0;

		for (end = start;
		     end < count && items[end].word == items[start].word; end++)
			longest = MAX(longest, items[end].key_size);
		if (end - start == 1)
			continue;
		if (longest > depth && depth < DEPTH_MAX)
			sort_from(entries, items + start, spare, end - start,
				  depth);
		else
			g_qsort_with_data(items + start, (int)(end - start),
					  sizeof(*items), compare_keys,
					  (void *)entries);
	}
}

void provcap_sort_entries(struct provcap_buffered *const *entries, u32 start,
			  u32 end, u32 *order)
{
	size_t count = end - start;
	g_autofree struct item *items = g_new(struct item, 2 * count);

	for (u32 i = 0; i < count; i++)
		items[i].position = end - 1 - i;
	sort_from(entries, items, items + count, count, 0);
	for (u32 i = 0; i < count; i++)
		order[start + i] = items[i].position;
}
