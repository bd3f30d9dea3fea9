// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the file of a stretch. Each part is read and checked when it is first needed, so to open
 * one costs the same however large it is. A service with fewer rights than the reader may have
 * written the file, so nothing in it is trusted to be in bounds.
 */
#include <sys/stat.h>
#include <unistd.h>

#include "stretch_format.h"

#define CACHED_BLOCKS 1024
#define UNPACKED_MAX (256 << 20)

/* An unpacked part of a file. It is counted by reference. */
struct block {
	u64 id; /* of its stretch */
	u64 offset;
	size_t size;
	u8 bytes[];
};

struct provcap_block_cache {
	ZSTD_DCtx *zstd;
	struct block *blocks[CACHED_BLOCKS];
};

struct listed_block {
	struct provcap_bytes first_key;
	struct extent extent;
};

struct table {
	struct filter_page **pages;
	struct table_parts parts;
	struct block *directory;
	GArray *blocks; /* of struct listed_block, whose keys are in @directory */
};

struct provcap_stretch_file {
	int fd;
	u64 size;
	struct provcap_block_cache *cache;
	struct extent carried_extent;
	struct block *carried;
	struct table tables[PROVCAP_TABLES];
};

struct provcap_block_cache *provcap_block_cache_new(void)
{
	struct provcap_block_cache *cache =
		g_new0(struct provcap_block_cache, 1);

	cache->zstd = ZSTD_createDCtx();
	return cache;
}

void provcap_block_cache_free(struct provcap_block_cache *cache)
{
	for (int i = 0; i < CACHED_BLOCKS; i++)
		g_clear_pointer(&cache->blocks[i], g_rc_box_release);
	ZSTD_freeDCtx(cache->zstd);
	g_free(cache);
}

static bool read_at(int fd, void *bytes, size_t size, u64 offset)
{
	return pread(fd, bytes, size, (off_t)offset) == (ssize_t)size;
}

static bool read_footer(int fd, struct footer *footer, u64 *size)
{
	struct stat status;

	if (fstat(fd, &status) != 0 || status.st_size < (off_t)sizeof(*footer))
		return false;
	*size = status.st_size - sizeof(*footer);
	if (!read_at(fd, footer, sizeof(*footer), *size) ||
	    footer->checksum != checksum_of(footer,
					    offsetof(struct footer, checksum),
					    0, *size) ||
	    strncmp(footer->magic, STRETCH_MAGIC, sizeof(footer->magic)) != 0)
		return false;
	for (int i = 0; i < PROVCAP_TABLES; i++) {
		if (footer->tables[i].filter_pages >
		    *size / sizeof(struct filter_page))
			return false;
	}
	footer->summary.host[sizeof(footer->summary.host) - 1] = '\0';
	return true;
}

struct provcap_stretch *provcap_stretch_open(int fd, const char *path,
					     struct provcap_block_cache *cache)
{
	struct provcap_stretch_file file = { .fd = fd, .cache = cache };
	struct provcap_stretch stretch = { 0 };
	struct footer footer;

	if (!read_footer(fd, &footer, &file.size)) {
		close(fd);
		return NULL;
	}
	for (int i = 0; i < PROVCAP_TABLES; i++)
		file.tables[i].parts = footer.tables[i];
	file.carried_extent = footer.carried;
	stretch.summary = footer.summary;
	stretch.path = g_strdup(path);
	stretch.file = g_memdup2(&file, sizeof(file));
	return g_memdup2(&stretch, sizeof(stretch));
}

void provcap_stretch_close(void *data)
{
	struct provcap_stretch *stretch = data;
	struct provcap_stretch_file *file = stretch->file;

	for (int i = 0; i < PROVCAP_TABLES; i++) {
		struct table *table = &file->tables[i];

		for (u64 j = 0; table->pages && j < table->parts.filter_pages;
		     j++)
			g_free(table->pages[j]);
		g_free(table->pages);
		g_clear_pointer(&table->blocks, g_array_unref);
		g_clear_pointer(&table->directory, g_rc_box_release);
	}
	g_clear_pointer(&file->carried, g_rc_box_release);
	close(file->fd);
	g_free(file);
	g_free(stretch->path);
	g_free(stretch);
}

/* Returns a new block, which is empty if the file is damaged there. */
static struct block *read_block(struct provcap_stretch *stretch,
				const struct extent *extent)
{
	const struct provcap_stretch_file *file = stretch->file;
	size_t size = MIN(extent->size, file->size);
	size_t room = MIN(extent->unpacked_size, UNPACKED_MAX);
	struct block *block = g_rc_box_alloc(sizeof(*block) + room);
	g_autofree u8 *stored = g_malloc(size);

	*block = (struct block){ stretch->summary.id, extent->offset, room };
	if (!read_at(file->fd, stored, size, extent->offset) ||
	    checksum_of(stored, size, block->id, extent->offset) !=
		    extent->checksum ||
	    ZSTD_decompressDCtx(file->cache->zstd, block->bytes, room, stored,
				size) != room) {
		stretch->damaged = true;
		block->size = 0;
	}
	return block;
}

/* Returns a new reference. */
static struct block *cached_block(struct provcap_stretch *stretch,
				  const struct extent *extent)
{
	u64 id = stretch->summary.id;
	struct block **slot =
		&stretch->file->cache->blocks[extent->checksum % CACHED_BLOCKS];

	if (!*slot || (*slot)->id != id || (*slot)->offset != extent->offset) {
		g_clear_pointer(slot, g_rc_box_release);
		*slot = read_block(stretch, extent);
	}
	return g_rc_box_acquire(*slot);
}

static struct provcap_unpacker unpacker_of(const struct block *block)
{
	return provcap_unpacker(provcap_bytes_at(block->bytes, block->size));
}

static const GArray *blocks_of(struct provcap_stretch *stretch,
			       struct table *table)
{
	struct provcap_unpacker in;

	if (table->blocks)
		return table->blocks;
	table->blocks = g_array_new(FALSE, FALSE, sizeof(struct listed_block));
	if (!table->parts.directory.size)
		return table->blocks;
	table->directory = read_block(stretch, &table->parts.directory);
	for (in = unpacker_of(table->directory); in.at < in.end;) {
		struct listed_block listed = { 0 };
		struct provcap_bytes extent;

		listed.first_key =
			provcap_unpack_bytes(&in, provcap_unpack(&in));
		extent = provcap_unpack_bytes(&in, sizeof(listed.extent));
		memcpy(&listed.extent, extent.data, extent.size);
		g_array_append_val(table->blocks, listed);
	}
	return table->blocks;
}

#define listed_at(blocks, index) \
	(&g_array_index(blocks, struct listed_block, index))

struct block_cursor {
	struct provcap_table_cursor cursor;
	struct provcap_stretch *stretch;
	const GArray *blocks;
	guint next_block;
	struct block *block;
	struct provcap_unpacker in;
	u8 *key;
	size_t key_room;
};

static bool advance(struct provcap_table_cursor *cursor)
{
	struct block_cursor *own = (struct block_cursor *)cursor;
	struct provcap_bytes rest;
	size_t shared, rest_size, value_size;

	if (own->in.at == own->in.end) {
		if (own->next_block == own->blocks->len)
			return false;
		g_clear_pointer(&own->block, g_rc_box_release);
		own->block = cached_block(
			own->stretch,
			&listed_at(own->blocks, own->next_block++)->extent);
		own->in = unpacker_of(own->block);
	}
	shared = provcap_unpack(&own->in);
	rest_size = provcap_unpack(&own->in);
	value_size = provcap_unpack(&own->in);
	rest = provcap_unpack_bytes(&own->in, rest_size);
	cursor->value = provcap_unpack_bytes(&own->in, value_size);
	if (own->in.failed || shared > cursor->key.size) {
		own->stretch->damaged = true;
		return false;
	}
	if (shared + rest.size >= own->key_room) {
		own->key_room = 2 * (shared + rest.size) + 64;
		own->key = g_realloc(own->key, own->key_room);
	}
	memcpy(own->key + shared, rest.data, rest.size);
	cursor->key = provcap_bytes_at(own->key, shared + rest.size);
	return true;
}

static void close_cursor(struct provcap_table_cursor *cursor)
{
	struct block_cursor *own = (struct block_cursor *)cursor;

	g_clear_pointer(&own->block, g_rc_box_release);
	g_free(own->key);
	g_free(own);
}

struct provcap_table_cursor *
provcap_stretch_seek(struct provcap_stretch *stretch, enum provcap_table table,
		     struct provcap_bytes start)
{
	const GArray *blocks =
		blocks_of(stretch, &stretch->file->tables[table]);
	struct block_cursor *own;
	guint low = 0;

	if (!blocks->len)
		return NULL;
	for (guint high = blocks->len; high - low > 1;) {
		guint middle = low + (high - low) / 2;

		if (provcap_bytes_compare(listed_at(blocks, middle)->first_key,
					  start) <= 0)
			low = middle;
		else
			high = middle;
	}
	own = g_new(struct block_cursor, 1);
	*own = (struct block_cursor){
		.cursor = { .advance = advance, .close = close_cursor },
		.stretch = stretch,
		.blocks = blocks,
		.next_block = low,
	};
	while (advance(&own->cursor)) {
		if (provcap_bytes_compare(own->cursor.key, start) >= 0)
			return &own->cursor;
	}
	close_cursor(&own->cursor);
	return NULL;
}

static struct filter_page *load_page(struct provcap_stretch *stretch,
				     struct table *table, u64 number)
{
	u64 offset = table->parts.filter_offset +
		     number * sizeof(struct filter_page);
	struct filter_page *page;

	if (!table->pages)
		table->pages =
			g_new0(struct filter_page *, table->parts.filter_pages);
	if (table->pages[number])
		return table->pages[number];
	page = table->pages[number] = g_new0(struct filter_page, 1);
	stretch->damaged |=
		!read_at(stretch->file->fd, page, sizeof(*page), offset) ||
		page->checksum !=
			checksum_of(page,
				    offsetof(struct filter_page, checksum),
				    stretch->summary.id, offset);
	return page;
}

bool provcap_stretch_may_have(struct provcap_stretch *stretch,
			      enum provcap_table which, u64 hash)
{
	struct table *table = &stretch->file->tables[which];
	const u32 *bucket;
	u32 missing = 0;

	if (!table->parts.filter_pages)
		return table->parts.directory.size;
	bucket = bucket_of(load_page(stretch, table,
				     page_of(hash, table->parts.filter_pages)),
			   hash);
	for (int word = 0; word < BUCKET_WORDS; word++)
		missing |= ~bucket[word] & bit_of(hash, word);
	return !missing;
}

/* A new key is looked for in every stretch, and each look would otherwise wait for memory. */
void provcap_stretch_prefetch(const struct provcap_stretch *stretch,
			      enum provcap_table which, u64 hash)
{
	const struct table *table = &stretch->file->tables[which];
	struct filter_page *page =
		table->pages ?
			table->pages[page_of(hash, table->parts.filter_pages)] :
			NULL;

	if (page)
		__builtin_prefetch(bucket_of(page, hash));
}

const struct provcap_carried *
provcap_stretch_carried(struct provcap_stretch *stretch, size_t *count)
{
	struct provcap_stretch_file *file = stretch->file;

	if (!file->carried)
		file->carried = read_block(stretch, &file->carried_extent);
	*count = file->carried->size / sizeof(struct provcap_carried);
	return (const void *)file->carried->bytes;
}

/* Read the whole file, and return whether it is undamaged. */
bool provcap_stretch_verify(struct provcap_stretch *stretch)
{
	size_t count;

	for (int i = 0; i < PROVCAP_TABLES; i++) {
		struct table *table = &stretch->file->tables[i];
		const GArray *blocks = blocks_of(stretch, table);

		for (guint j = 0; j < blocks->len; j++)
			g_rc_box_release(read_block(
				stretch, &listed_at(blocks, j)->extent));
		for (u64 j = 0; j < table->parts.filter_pages; j++)
			load_page(stretch, table, j);
	}
	provcap_stretch_carried(stretch, &count);
	return !stretch->damaged;
}
