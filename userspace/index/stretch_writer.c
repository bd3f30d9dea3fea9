// SPDX-License-Identifier: GPL-2.0
/* Writes the file of a stretch from start to end. */
#include <errno.h>
#include <unistd.h>

#include "stretch_format.h"

/* Level 1 would make an index a tenth smaller, and take half as long again. */
#define COMPRESSION_LEVEL (-1)
#define WRITE_SIZE (256 << 10)

struct writer {
	int fd;
	int failure;
	struct footer footer;
	ZSTD_CCtx *zstd;
	GString *out; /* what is not written yet */
	u64 offset; /* of that in the file */
	GArray *carried;

	enum provcap_table table;
	GString *block;
	GString *key; /* the last in the block */
	GString *directory;
	GArray *hashes;
	guint earlier_hashes; /* how many of them are of earlier tables */
};

#define carried_at(array, index) \
	(&g_array_index(array, struct provcap_carried, index))

static void write_out(struct writer *writer)
{
	for (size_t done = 0; done < writer->out->len && !writer->failure;) {
		ssize_t written = write(writer->fd, writer->out->str + done,
					writer->out->len - done);

		if (written < 0)
			writer->failure = errno;
		done += written;
	}
	writer->offset += writer->out->len;
	g_string_truncate(writer->out, 0);
}

/* Returns room for @size more bytes of @string, which the caller then adds to its length. */
static u8 *reserve(GString *string, size_t size)
{
	size_t length = string->len;

	if (length + size >= string->allocated_len)
		g_string_truncate(g_string_set_size(string, length + size),
				  length);
	return (u8 *)string->str + length;
}

static struct extent put_compressed(struct writer *writer, const void *bytes,
				    size_t size)
{
	struct extent extent = { .offset = writer->offset + writer->out->len,
				 .unpacked_size = size };
	u8 *room = reserve(writer->out, ZSTD_compressBound(size));
	size_t stored = ZSTD_compressCCtx(writer->zstd, room,
					  ZSTD_compressBound(size), bytes, size,
					  COMPRESSION_LEVEL);

	if (ZSTD_isError(stored))
		g_error("out of memory");
	extent.size = stored;
	extent.checksum = checksum_of(room, stored, writer->footer.summary.id,
				      extent.offset);
	writer->out->len += stored;
	if (writer->out->len > WRITE_SIZE)
		write_out(writer);
	return extent;
}

static void end_block(struct writer *writer)
{
	struct extent extent =
		put_compressed(writer, writer->block->str, writer->block->len);

	g_string_append_len(writer->directory, (char *)&extent, sizeof(extent));
	writer->block->len = writer->key->len = 0;
}

/* In the directory, the size of a block's first key and that key come before its extent. */
static void begin_block(struct writer *writer, struct provcap_bytes key)
{
	u8 *start = reserve(writer->directory, PROVCAP_PACKED_MAX + key.size);
	u8 *end = mempcpy(provcap_pack(start, key.size), key.data, key.size);

	writer->directory->len += end - start;
}

static void note_carried(struct writer *writer, struct provcap_bytes key)
{
	const struct provcap_stretch_summary *summary = &writer->footer.summary;
	const struct provcap_table_info *info = &provcap_tables[writer->table];
	struct provcap_unpacker in = provcap_unpacker(key);
	struct provcap_carried node = { .number = provcap_unpack_number(&in) };
	GArray *all = writer->carried;
	struct provcap_carried *last;

	if (node.number >= summary->first_node)
		return;
	if (!all->len || carried_at(all, all->len - 1)->number != node.number)
		g_array_append_val(all, node);
	last = carried_at(all, all->len - 1);
	last->tables |= BIT(writer->table);
	if ((info->earliest_first || info->latest_first) &&
	    provcap_moment_in(writer->table, key) < summary->first_moment)
		last->backdated |= BIT(writer->table);
}

static void note_key(struct writer *writer, struct provcap_bytes key)
{
	const struct provcap_table_info *info = &provcap_tables[writer->table];
	u64 hash;

	if (info->by_node)
		note_carried(writer, key);
	if (!provcap_table_has_filter(writer->table))
		return;
	key.size -= info->version_size;
	hash = provcap_bytes_hash(key);
	g_array_append_val(writer->hashes, hash);
}

static size_t block_size(enum provcap_table table)
{
	return table == PROVCAP_TABLE_CHANNELS || table == PROVCAP_TABLE_KEYS ||
			       table == PROVCAP_TABLE_READS ?
		       SMALL_BLOCK_SIZE :
		       BLOCK_SIZE;
}

static bool put_entry(void *context, struct provcap_bytes key,
		      struct provcap_bytes value)
{
	struct writer *writer = context;
	size_t shared = 0, most = MIN(key.size, writer->key->len);
	u8 *start, *at;

	if (!writer->block->len)
		begin_block(writer, key);
	while (shared < most &&
	       key.data[shared] == (u8)writer->key->str[shared])
		shared++;
	note_key(writer, key);
	start = reserve(writer->block,
			3 * PROVCAP_PACKED_MAX + key.size + value.size);
	at = provcap_pack(provcap_pack(start, shared), key.size - shared);
	at = provcap_pack(at, value.size);
	at = mempcpy(at, key.data + shared, key.size - shared);
	at = mempcpy(at, value.data, value.size);
	writer->block->len += at - start;

	writer->key->len = 0;
	memcpy(reserve(writer->key, key.size), key.data, key.size);
	writer->key->len = key.size;
	if (writer->block->len >= block_size(writer->table))
		end_block(writer);
	return !writer->failure;
}

static void put_filter(struct writer *writer, struct table_parts *parts)
{
	const size_t page_bits = 8 * offsetof(struct filter_page, unused);
	size_t keys = writer->hashes->len - writer->earlier_hashes;
	size_t count = (keys * FILTER_BITS + page_bits - 1) / page_bits;
	g_autofree struct filter_page *pages =
		g_new0(struct filter_page, count);

	for (guint i = writer->earlier_hashes; i < writer->hashes->len; i++) {
		u64 hash = g_array_index(writer->hashes, u64, i);
		u32 *bucket = bucket_of(&pages[page_of(hash, count)], hash);

		for (int word = 0; word < BUCKET_WORDS; word++)
			bucket[word] |= bit_of(hash, word);
	}
	parts->filter_offset = writer->offset + writer->out->len;
	parts->filter_pages = count;
	for (size_t i = 0; i < count; i++) {
		pages[i].checksum = checksum_of(
			&pages[i], offsetof(struct filter_page, checksum),
			writer->footer.summary.id,
			parts->filter_offset + i * sizeof(*pages));
		g_string_append_len(writer->out, (char *)&pages[i],
				    sizeof(*pages));
	}
	writer->earlier_hashes = writer->hashes->len;
}

static void end_table(struct writer *writer)
{
	struct table_parts *parts = &writer->footer.tables[writer->table];

	if (writer->block->len)
		end_block(writer);
	if (!writer->directory->len)
		return;
	parts->directory = put_compressed(writer, writer->directory->str,
					  writer->directory->len);
	g_string_truncate(writer->directory, 0);
	put_filter(writer, parts);
}

static void end_file(struct writer *writer)
{
	struct provcap_carried *nodes = (void *)writer->carried->data;
	struct footer *footer = &writer->footer;
	size_t count = 0;

	g_array_sort(writer->carried, provcap_compare_carried);
	for (guint i = 0; i < writer->carried->len; i++) {
		if (!count || nodes[count - 1].number != nodes[i].number)
			nodes[count++] = nodes[i];
		nodes[count - 1].tables |= nodes[i].tables;
		nodes[count - 1].backdated |= nodes[i].backdated;
	}
	footer->carried = put_compressed(writer, nodes, count * sizeof(*nodes));
	g_strlcpy(footer->magic, STRETCH_MAGIC, sizeof(footer->magic));
	footer->checksum = checksum_of(footer,
				       offsetof(struct footer, checksum), 0,
				       writer->offset + writer->out->len);
	g_string_append_len(writer->out, (char *)footer, sizeof(*footer));
	write_out(writer);
}

int provcap_stretch_write(int fd, const struct provcap_stretch_summary *summary,
			  void (*join)(void *context,
				       struct provcap_merge *merge),
			  void *context, GArray *hashes)
{
	g_autoptr(GString) out = g_string_new(NULL), block = g_string_new(NULL);
	g_autoptr(GString) key = g_string_new(NULL),
			   directory = g_string_new(NULL);
	g_autoptr(GArray) carried =
		g_array_new(FALSE, FALSE, sizeof(struct provcap_carried));
	struct writer writer = { .fd = fd,
				 .footer.summary = *summary,
				 .zstd = ZSTD_createCCtx(),
				 .out = out,
				 .carried = carried,
				 .block = block,
				 .key = key,
				 .directory = directory,
				 .hashes = hashes };

	for (; writer.table < PROVCAP_TABLES; writer.table++) {
		struct provcap_scan scan = { .table = writer.table,
					     .prefix = PROVCAP_NO_BYTES,
					     .start = PROVCAP_NO_BYTES,
					     .visit = put_entry,
					     .context = &writer };
		struct provcap_merge merge;

		provcap_merge_start(&merge, &scan);
		join(context, &merge);
		while (provcap_merge_step(&merge))
			;
		provcap_merge_finish(&merge);
		end_table(&writer);
	}
	end_file(&writer);
	ZSTD_freeCCtx(writer.zstd);
	return writer.failure;
}
