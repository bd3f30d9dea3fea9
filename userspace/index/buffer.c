// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps each table as an array of entries, with a hash index if it has gets. The sorted order
 * is in runs, each less than half as long as the one before, so that scans between puts do not
 * sort the whole table again each time.
 */
#include "buffer.h"
#include "sort.h"

#define RUNS_MAX 32
/* What its sizes, the arrays and the hash index add to an entry, roughly. */
#define ENTRY_OVERHEAD 36
#define PREFETCH_DISTANCE 8

struct table {
	struct provcap_buffered **entries;
	u32 count;
	u32 room;
	struct provcap_hash_index latest; /* by key, without its version */
	u32 *order; /* positions in @entries */
	u32 run_ends[RUNS_MAX];
	int runs;
	GMutex sorting;
	struct provcap_arena arena;
};

struct provcap_buffer {
	size_t size;
	struct table tables[PROVCAP_TABLES];
};

struct provcap_buffer *provcap_buffer_new(void)
{
	return g_new0(struct provcap_buffer, 1);
}

void provcap_buffer_free(struct provcap_buffer *buffer)
{
	if (!buffer)
		return;
	for (int i = 0; i < PROVCAP_TABLES; i++) {
		g_free(buffer->tables[i].entries);
		g_free(buffer->tables[i].order);
		provcap_hash_index_clear(&buffer->tables[i].latest);
		provcap_arena_clear(&buffer->tables[i].arena);
	}
	g_free(buffer);
}

size_t provcap_buffer_size(const struct provcap_buffer *buffer)
{
	return buffer->size;
}

static struct provcap_bytes value_of(const struct provcap_buffered *entry)
{
	return provcap_bytes_at(entry->bytes + entry->key_size,
				entry->value_size);
}

static struct provcap_hash_slot *find(const struct table *table,
				      struct provcap_bytes key, u32 hash,
				      size_t version_size)
{
	provcap_for_each_slot(slot, &table->latest, hash) {
		const struct provcap_buffered *entry =
			table->entries[slot->position - 1];

		if (entry->key_size == key.size + version_size &&
		    !memcmp(entry->bytes, key.data, key.size))
			return slot;
	}
	return NULL;
}

bool provcap_buffer_get(const struct provcap_buffer *buffer,
			enum provcap_table table, struct provcap_bytes key,
			u64 hash, struct provcap_bytes *value)
{
	const struct provcap_hash_slot *slot =
		find(&buffer->tables[table], key, hash,
		     provcap_tables[table].version_size);

	if (slot)
		*value = value_of(
			buffer->tables[table].entries[slot->position - 1]);
	return slot;
}

void provcap_buffer_prefetch(const struct provcap_buffer *buffer,
			     enum provcap_table table, u64 hash)
{
	const struct provcap_hash_index *latest = &buffer->tables[table].latest;

	if (latest->slots)
		__builtin_prefetch(&latest->slots[hash & latest->mask]);
}

/* Returns false if @entry has taken the place of another, and so need not be appended. */
static bool make_latest(struct table *table, struct provcap_buffered *entry,
			size_t version_size)
{
	struct provcap_bytes key =
		provcap_bytes_at(entry->bytes, entry->key_size - version_size);
	u32 hash = provcap_bytes_hash(key);
	struct provcap_hash_slot *slot = find(table, key, hash, version_size);

	if (!slot)
		provcap_hash_index_add(&table->latest, hash, table->count + 1);
	else if (version_size)
		slot->position = table->count + 1;
	else
		table->entries[slot->position - 1] = entry;
	return !slot || version_size;
}

/* Versions of a key must be put in the order of their age, the oldest first. */
void provcap_buffer_put(struct provcap_buffer *buffer, enum provcap_table which,
			struct provcap_bytes key, struct provcap_bytes value)
{
	const struct provcap_table_info *info = &provcap_tables[which];
	struct table *table = &buffer->tables[which];
	struct provcap_buffered *entry = provcap_arena_take(
		&table->arena, sizeof(*entry) + key.size + value.size);

	buffer->size += key.size + value.size + ENTRY_OVERHEAD;
	entry->key_size = key.size;
	entry->value_size = value.size;
	memcpy(mempcpy(entry->bytes, key.data, key.size), value.data,
	       value.size);
	if (info->has_gets && !make_latest(table, entry, info->version_size))
		return;
	if (table->count == table->room) {
		table->room = MAX(2 * table->room, 16);
		table->entries = g_renew(struct provcap_buffered *,
					 table->entries, table->room);
	}
	table->entries[table->count++] = entry;
}

static u32 run_start(const struct table *table, int run)
{
	return run ? table->run_ends[run - 1] : 0;
}

/* Make a run of the entries that are in none, together with each run that is not much longer. */
static void sort_rest(struct table *table)
{
	u32 start = run_start(table, table->runs);

	if (start == table->count)
		return;
	while (table->runs && start - run_start(table, table->runs - 1) <=
				      2 * (u64)(table->count - start))
		start = run_start(table, --table->runs);
	table->order = g_renew(u32, table->order, table->count);
	provcap_sort_entries(table->entries, start, table->count, table->order);
	table->run_ends[table->runs++] = table->count;
}

struct run_cursor {
	struct provcap_table_cursor cursor;
	const struct table *table;
	u32 at;
	u32 end;
};

static const struct provcap_buffered *entry_at(const struct table *table,
					       u32 at)
{
	return table->entries[table->order[at]];
}

static bool settle(struct run_cursor *run)
{
	if (run->at == run->end)
		return false;
	if (run->at + PREFETCH_DISTANCE < run->end)
		__builtin_prefetch(
			entry_at(run->table, run->at + PREFETCH_DISTANCE));
	run->cursor.key = provcap_buffered_key(entry_at(run->table, run->at));
	run->cursor.value = value_of(entry_at(run->table, run->at));
	return true;
}

static bool advance(struct provcap_table_cursor *cursor)
{
	struct run_cursor *run = (struct run_cursor *)cursor;
	struct provcap_bytes key = cursor->key;

	do
		run->at++;
	while (settle(run) && provcap_bytes_equal(cursor->key, key));
	return run->at < run->end;
}

static void close_run(struct provcap_table_cursor *cursor)
{
	g_free(cursor);
}

static struct provcap_table_cursor *seek(const struct table *table, int number,
					 struct provcap_bytes start)
{
	struct run_cursor run = { { .advance = advance, .close = close_run },
				  table,
				  run_start(table, number),
				  table->run_ends[number] };

	for (u32 high = run.end; run.at < high;) {
		u32 middle = run.at + (high - run.at) / 2;

		if (provcap_bytes_compare(
			    provcap_buffered_key(entry_at(table, middle)),
			    start) < 0)
			run.at = middle + 1;
		else
			high = middle;
	}
	return settle(&run) ? g_memdup2(&run, sizeof(run)) : NULL;
}

/* Add to @merge the cursors for its scan. */
void provcap_buffer_join(struct provcap_buffer *buffer,
			 struct provcap_merge *merge)
{
	struct table *table = &buffer->tables[merge->scan->table];

	g_mutex_lock(&table->sorting);
	sort_rest(table);
	g_mutex_unlock(&table->sorting);
	for (int run = table->runs; run--;)
		provcap_merge_add(merge, seek(table, run, merge->scan->start));
}
