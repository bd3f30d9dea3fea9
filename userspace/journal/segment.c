// SPDX-License-Identifier: GPL-2.0
#include <sodium.h>
#include <zstd.h>

#include "segment.h"

#define NAME_DIGITS 10
#define NAME_SUFFIX ".seg"
#define HEADER_MAX 4096

_Static_assert(sizeof(struct provcap_segment_header) == 144, "on disk");
_Static_assert(sizeof(struct provcap_batch_header) == 48, "on disk");

static int compare_paths(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The paths of the segments in @folder, oldest first. */
GPtrArray *provcap_segment_list(const char *folder, GError **error)
{
	g_autoptr(GDir) directory = g_dir_open(folder, 0, error);
	GPtrArray *paths;
	const char *name;

	if (!directory)
		return NULL;

	paths = g_ptr_array_new_with_free_func(g_free);
	while ((name = g_dir_read_name(directory))) {
		if (strspn(name, "0123456789") == NAME_DIGITS &&
		    !strcmp(name + NAME_DIGITS, NAME_SUFFIX))
			g_ptr_array_add(paths,
					g_build_filename(folder, name, NULL));
	}
	g_ptr_array_sort(paths, compare_paths);
	return paths;
}

char *provcap_segment_next_path(const char *folder, const GPtrArray *paths)
{
	u64 number = 0;

	if (paths->len) {
		const char *last = paths->pdata[paths->len - 1];

		number = g_ascii_strtoull(strrchr(last, '/') + 1, NULL, 10);
	}
	return g_strdup_printf("%s/%0*llu" NAME_SUFFIX, folder, NAME_DIGITS,
			       number + 1);
}

void provcap_segment_digest(u8 *digest, const void *header, size_t size)
{
	size_t start = offsetof(struct provcap_segment_header, created);

	crypto_generichash(digest, PROVCAP_DIGEST_SIZE, header + start,
			   size - start, NULL, 0);
}

void provcap_batch_digest(u8 *digest, const void *batch, size_t size,
			  const struct provcap_segment_header *segment)
{
	size_t start = offsetof(struct provcap_batch_header, header_size);

	crypto_generichash(digest, PROVCAP_DIGEST_SIZE, batch + start,
			   size - start, segment->digest,
			   sizeof(segment->digest));
}

static const char *bytes_of(const struct provcap_segment *segment)
{
	return g_mapped_file_get_contents(segment->file);
}

static size_t size_of(const struct provcap_segment *segment)
{
	return g_mapped_file_get_length(segment->file);
}

static bool read_header(struct provcap_segment *segment)
{
	struct provcap_segment_header *header = &segment->header;
	u8 digest[PROVCAP_DIGEST_SIZE];

	if (size_of(segment) < sizeof(*header))
		return false;
	memcpy(header, bytes_of(segment), sizeof(*header));
	if (memcmp(header->magic, PROVCAP_SEGMENT_MAGIC,
		   sizeof(header->magic)) != 0 ||
	    header->header_size < sizeof(*header) ||
	    header->header_size > MIN(size_of(segment), HEADER_MAX))
		return false;

	header->origin.host[sizeof(header->origin.host) - 1] = '\0';
	provcap_segment_digest(digest, bytes_of(segment), header->header_size);
	return memcmp(digest, header->digest, sizeof(digest)) == 0;
}

/* A damaged segment opens, and has no batches. */
bool provcap_segment_open(struct provcap_segment *segment, const char *path,
			  GError **error)
{
	*segment = (struct provcap_segment){ 0 };
	if (g_file_test(path, G_FILE_TEST_EXISTS) &&
	    !g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return provcap_fail(
			error,
			"%s is not a regular file: move it out of the journal",
			path);
	segment->file = g_mapped_file_new(path, FALSE, error);
	if (!segment->file)
		return false;

	segment->damaged = !read_header(segment);
	if (!segment->damaged &&
	    segment->header.version != PROVCAP_SEGMENT_VERSION) {
		provcap_segment_close(segment);
		return provcap_fail(
			error,
			"%s has journal format %u, and this program reads format %u: use a newer provcap",
			path, segment->header.version, PROVCAP_SEGMENT_VERSION);
	}
	segment->offset = segment->damaged ? size_of(segment) :
					     segment->header.header_size;
	return true;
}

/* The size that the batch at @offset claims, or zero if none can start there. */
static size_t claimed_size(const struct provcap_segment *segment, size_t offset,
			   struct provcap_batch_header *header)
{
	if (size_of(segment) - offset < sizeof(*header))
		return 0;
	memcpy(header, bytes_of(segment) + offset, sizeof(*header));
	if (memcmp(header->magic, PROVCAP_BATCH_MAGIC, sizeof(header->magic)) !=
		    0 ||
	    header->header_size < sizeof(*header) ||
	    header->records_size > PROVCAP_BATCH_MAX ||
	    header->stored_size > ZSTD_compressBound(PROVCAP_BATCH_MAX))
		return 0;
	return (size_t)header->header_size + header->stored_size;
}

static bool read_batch(struct provcap_segment *segment, size_t offset,
		       struct provcap_batch *batch)
{
	size_t size = claimed_size(segment, offset, &batch->header);
	const char *start = bytes_of(segment) + offset;
	u8 digest[PROVCAP_DIGEST_SIZE];

	if (!size || size > size_of(segment) - offset)
		return false;
	provcap_batch_digest(digest, start, size, &segment->header);
	if (memcmp(digest, batch->header.digest, sizeof(digest)) != 0)
		return false;

	batch->stored = start + batch->header.header_size;
	batch->offset = offset;
	segment->offset = offset + size;
	return true;
}

/* Find the next intact batch, past any damage. */
bool provcap_segment_next(struct provcap_segment *segment,
			  struct provcap_batch *batch)
{
	size_t offset = segment->offset;

	while (offset < size_of(segment)) {
		const char *magic = memmem(bytes_of(segment) + offset,
					   size_of(segment) - offset,
					   PROVCAP_BATCH_MAGIC,
					   sizeof(batch->header.magic));

		if (!magic)
			break;
		offset = magic - bytes_of(segment);
		if (read_batch(segment, offset++, batch))
			return true;
	}
	return false;
}

/*
 * After the last intact batch: whether what is left is more than the start of a
 * batch, as a recorder leaves that is still writing or was killed.
 */
bool provcap_segment_ends_damaged(const struct provcap_segment *segment)
{
	size_t left = size_of(segment) - segment->offset;
	struct provcap_batch_header header;

	if (segment->damaged)
		return size_of(segment) >= sizeof(segment->header);
	return left >= sizeof(header) &&
	       claimed_size(segment, segment->offset, &header) <= left;
}

void provcap_segment_close(struct provcap_segment *segment)
{
	g_clear_pointer(&segment->file, g_mapped_file_unref);
}
