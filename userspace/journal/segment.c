// SPDX-License-Identifier: GPL-2.0
/*
 * Lists a journal's segments, and reads the intact batches of one, skipping any
 * damage. It uses pread() and not mmap(), because a file that shrinks or lies
 * on a failing disk would raise SIGBUS.
 */
#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <sys/stat.h>
#include <unistd.h>

#include "segment.h"

#define NAME_DIGITS 10
#define NAME_SUFFIX ".seg"
#define HEADER_MAX 4096
#define BUFFER_SIZE (HEADER_MAX + PROVCAP_STORED_MAX)
#define SEARCH_STEP 4096
/*
 * The most bytes that may be hashed for batches that turn out to be invalid. A
 * crafted segment could otherwise claim a long batch every few bytes, and take
 * quadratic time to read.
 */
#define WASTE_MAX(segment) (4 * (segment)->size)

_Static_assert(sizeof(struct provcap_segment_header) == 168, "on disk");
_Static_assert(sizeof(struct provcap_batch_header) == 136, "on disk");
_Static_assert(sizeof(struct provcap_short_header) == 32, "on disk");

static int compare_numbers(const void *first, const void *second)
{
	const u64 *a = first, *b = second;

	return COMPARE(*a, *b);
}

/* The numbers of the segments in @folder, oldest first, each a u64. */
GArray *provcap_segment_list(const char *folder, GError **error)
{
	g_autoptr(GDir) directory = g_dir_open(folder, 0, error);
	const char *name;
	GArray *numbers;

	if (!directory)
		return NULL;
	numbers = g_array_new(FALSE, FALSE, sizeof(u64));
	while ((name = g_dir_read_name(directory))) {
		u64 number = g_ascii_strtoull(name, NULL, 10);

		if (number && strspn(name, "0123456789") == NAME_DIGITS &&
		    !strcmp(name + NAME_DIGITS, NAME_SUFFIX))
			g_array_append_val(numbers, number);
	}
	g_array_sort(numbers, compare_numbers);
	return numbers;
}

char *provcap_segment_path(const char *folder, u64 number)
{
	return g_strdup_printf("%s/%0*llu" NAME_SUFFIX, folder, NAME_DIGITS,
			       number);
}

/* Compute a segment's @id from its @header of @size bytes. */
void provcap_segment_digest(u8 *id, const void *header, size_t size)
{
	size_t start = offsetof(struct provcap_segment_header, created);

	crypto_generichash(id, PROVCAP_SEGMENT_ID_SIZE, header + start,
			   size - start, NULL, 0);
}

/*
 * Compute the @digest of the @size bytes of @batch, which start with its
 * header.
 */
void provcap_batch_digest(u8 *digest, const void *batch, size_t size)
{
	size_t start = offsetof(struct provcap_batch_header, header_size);

	crypto_generichash(digest, PROVCAP_DIGEST_SIZE, batch + start,
			   size - start, NULL, 0);
}

/*
 * Read exactly @size bytes. Callers treat an I/O error like any other damage.
 */
static bool read_at(const struct provcap_segment *segment, void *bytes,
		    size_t size, u64 offset)
{
	return offset + size <= segment->size &&
	       pread(segment->fd, bytes, size, (off_t)offset) == (ssize_t)size;
}

static bool read_header(struct provcap_segment *segment)
{
	struct provcap_segment_header *header = &segment->header;
	u8 id[PROVCAP_SEGMENT_ID_SIZE];

	if (!read_at(segment, header, PROVCAP_FORMAT_1_HEADER, 0))
		return false;
	header->origin.host[sizeof(header->origin.host) - 1] = '\0';
	if (memcmp(header->magic, PROVCAP_SEGMENT_MAGIC,
		   sizeof(header->magic)) != 0 ||
	    header->header_size < PROVCAP_FORMAT_1_HEADER ||
	    header->header_size > HEADER_MAX ||
	    !read_at(segment, segment->buffer, header->header_size, 0))
		return false;
	provcap_segment_digest(id, segment->buffer, header->header_size);
	if (memcmp(id, header->id, sizeof(id)) != 0)
		return false;
	if (header->header_size >= sizeof(*header))
		memcpy((char *)header + PROVCAP_FORMAT_1_HEADER,
		       segment->buffer + PROVCAP_FORMAT_1_HEADER,
		       sizeof(*header) - PROVCAP_FORMAT_1_HEADER);
	return true;
}

/*
 * Open the segment at @path, and read its header. A damaged header is no error,
 * and only sets @segment->damaged. A missing file fails with
 * G_FILE_ERROR_NOENT.
 */
bool provcap_segment_open(struct provcap_segment *segment, const char *path,
			  GError **error)
{
	struct stat status;

	*segment = (struct provcap_segment){
		.buffer = g_malloc(BUFFER_SIZE),
		.fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC),
	};
	if (segment->fd < 0 || fstat(segment->fd, &status) != 0) {
		g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno),
			    "cannot read %s: %m", path);
		return false;
	}
	if (!S_ISREG(status.st_mode))
		return provcap_fail(
			error,
			"%s is not a regular file: move it out of the journal",
			path);
	segment->size = status.st_size;
	segment->damaged = !read_header(segment);
	if (segment->damaged)
		return true;
	segment->offset = segment->header.header_size;
	return (segment->header.version &&
		segment->header.version <= PROVCAP_SEGMENT_VERSION) ||
	       provcap_fail(
		       error,
		       "%s has journal format %u, and this program reads formats 1 to %u: use a newer provcap",
		       path, segment->header.version, PROVCAP_SEGMENT_VERSION);
}

/*
 * Whether the segment's id is still unknown. If the header is damaged, the id
 * is taken from the first intact batch.
 */
static bool lacks_id(const struct provcap_segment *segment)
{
	return segment->damaged && !segment->offset;
}

/* The size that the batch at @offset claims, or zero if none can start there. */
static size_t claimed_size(const struct provcap_segment *segment, u64 offset,
			   struct provcap_batch_header *header)
{
	if (!read_at(segment, header, sizeof(*header), offset) ||
	    memcmp(header->magic, PROVCAP_BATCH_MAGIC, sizeof(header->magic)) !=
		    0 ||
	    header->header_size < sizeof(*header) ||
	    header->header_size > HEADER_MAX ||
	    header->records_size > PROVCAP_BATCH_MAX ||
	    header->stored_size > PROVCAP_STORED_MAX)
		return 0;
	if (!lacks_id(segment) && memcmp(header->segment, segment->header.id,
					 sizeof(header->segment)) != 0)
		return 0;
	return (size_t)header->header_size + header->stored_size;
}

static bool read_batch(struct provcap_segment *segment, u64 offset,
		       struct provcap_batch *batch)
{
	size_t size = claimed_size(segment, offset, &batch->header);
	u8 digest[PROVCAP_DIGEST_SIZE];

	if (!size || segment->wasted > WASTE_MAX(segment) ||
	    !read_at(segment, segment->buffer, size, offset))
		return false;
	/* The file may have changed since its header was read. */
	provcap_batch_digest(digest, segment->buffer, size);
	if (memcmp(digest, batch->header.digest, sizeof(digest)) != 0 ||
	    memcmp(segment->buffer, &batch->header, sizeof(batch->header)) !=
		    0) {
		segment->wasted += size;
		return false;
	}
	memcpy(segment->header.id, batch->header.segment,
	       sizeof(segment->header.id));
	batch->stored = segment->buffer + batch->header.header_size;
	batch->offset = offset;
	batch->is_short = false;
	segment->offset = offset + size;
	provcap_run_extend(&segment->run, &batch->header, false);
	return true;
}

/* Make @header the last of @run. Unless it @is_short, it begins the run. */
void provcap_run_extend(struct provcap_run_end *run,
			const struct provcap_batch_header *header,
			bool is_short)
{
	run->last = *header;
	run->next_seq = header->next_seq ?: is_short ? run->next_seq : 0;
}

/* The size that a short batch after the last intact one claims, or zero if there is none. */
static size_t claimed_short_size(const struct provcap_segment *segment,
				 struct provcap_short_header *header)
{
	u64 offset = segment->offset;

	if (!provcap_encoding_is_run(segment->run.last.encoding) ||
	    offset >= segment->size ||
	    !read_at(segment, header,
		     MIN(sizeof(*header), segment->size - offset), offset) ||
	    header->marker != (segment->run.last.serial ?
				       PROVCAP_SHORT_SEALED :
				       PROVCAP_SHORT_UNSEALED))
		return 0;
	return provcap_short_header_size(header->marker) + header->stored_size;
}

static struct provcap_batch_header
expand(const struct provcap_run_end *run,
       const struct provcap_short_header *brief)
{
	struct provcap_batch_header header = {
		.header_size = sizeof(header),
		.encoding = run->last.encoding,
		.stored_size = brief->stored_size,
		.records_size = brief->records_size,
		.next_seq =
			brief->seq_count ? run->next_seq + brief->seq_count : 0,
		.serial = run->last.serial ? run->last.serial + 1 : 0,
	};

	memcpy(header.magic, run->last.magic, sizeof(header.magic));
	memcpy(header.segment, run->last.segment, sizeof(header.segment));
	memcpy(header.previous, run->last.digest, sizeof(header.previous));
	if (header.serial)
		memcpy(header.seal, brief->seal, sizeof(header.seal));
	return header;
}

static bool read_short_batch(struct provcap_segment *segment,
			     struct provcap_batch *batch)
{
	struct provcap_batch_header *header = (void *)segment->buffer;
	struct provcap_short_header brief = { 0 };
	size_t size = claimed_short_size(segment, &brief);

	if (!size || !read_at(segment, header + 1, brief.stored_size,
			      segment->offset + size - brief.stored_size))
		return false;
	*header = expand(&segment->run, &brief);
	provcap_batch_digest(header->digest, header,
			     sizeof(*header) + brief.stored_size);
	if (memcmp(header->digest, brief.check, sizeof(brief.check)) != 0)
		return false;
	*batch = (struct provcap_batch){ *header, header + 1, segment->offset,
					 true };
	segment->offset += size;
	provcap_run_extend(&segment->run, header, true);
	return true;
}

/*
 * The first offset from @offset on that has a batch's magic, or the size of the
 * file.
 */
static u64 find_magic(const struct provcap_segment *segment, u64 offset)
{
	const size_t length = strlen(PROVCAP_BATCH_MAGIC);
	char bytes[SEARCH_STEP];

	while (offset + length <= segment->size) {
		size_t size = MIN(sizeof(bytes), segment->size - offset);
		const char *magic = read_at(segment, bytes, size, offset) ?
					    memmem(bytes, size,
						   PROVCAP_BATCH_MAGIC,
						   length) :
					    NULL;
		/*
		 * Holes are skipped, since a sparse file can be enormous at no
		 * cost to its maker.
		 */
		off_t data;

		if (magic)
			return offset + (magic - bytes);
		offset += size - (length - 1);
		data = lseek(segment->fd, (off_t)offset, SEEK_DATA);
		if (data < 0 && errno == ENXIO)
			break;
		offset = MAX((off_t)offset, data);
	}
	return segment->size;
}

/*
 * Read the next intact batch, skipping any damage. Returns false if there is
 * none, although a recorder may yet append one.
 */
bool provcap_segment_next(struct provcap_segment *segment,
			  struct provcap_batch *batch)
{
	struct stat status;

	if (read_short_batch(segment, batch) ||
	    read_batch(segment, segment->offset, batch))
		return true;
	if (fstat(segment->fd, &status) == 0)
		segment->size = status.st_size;
	if (read_short_batch(segment, batch))
		return true;
	if (lacks_id(segment) && read_header(segment)) {
		segment->damaged = false;
		segment->offset = segment->header.header_size;
	}
	for (u64 offset = segment->offset; offset < segment->size;
	     offset = find_magic(segment, offset + 1)) {
		if (read_batch(segment, offset, batch))
			return true;
	}
	return false;
}

/*
 * Whether the bytes after the last intact batch are damage. They are not if
 * they could be the beginning of a batch, which is what a recorder leaves while
 * it is writing or when it is killed.
 */
bool provcap_segment_ends_damaged(const struct provcap_segment *segment)
{
	struct provcap_short_header brief = { 0 };
	size_t short_size = claimed_short_size(segment, &brief);
	struct provcap_batch_header header;

	if (short_size)
		return segment->offset + short_size <= segment->size;
	return segment->offset + sizeof(segment->header) <= segment->size &&
	       segment->offset + claimed_size(segment, segment->offset,
					      &header) <=
		       segment->size;
}

void provcap_segment_close(struct provcap_segment *segment)
{
	if (segment->buffer && segment->fd >= 0)
		close(segment->fd);
	g_clear_pointer(&segment->buffer, g_free);
}

/*
 * Lock the segment, to tell readers that it is being written for as long as @fd
 * is open.
 */
void provcap_segment_claim(int fd)
{
	fcntl(fd, F_OFD_SETLK, &(struct flock){ .l_type = F_WRLCK });
}

/* Whether a writer still has the segment open. */
bool provcap_segment_is_claimed(const struct provcap_segment *segment)
{
	struct flock lock = { .l_type = F_RDLCK };

	return fcntl(segment->fd, F_OFD_GETLK, &lock) == 0 &&
	       lock.l_type != F_UNLCK;
}
