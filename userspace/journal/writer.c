// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

#include "segment.h"
#include "writer.h"

#define COMPRESSION_LEVEL 1

struct provcap_writer {
	char *path;
	FILE *file;
	struct provcap_segment_header header;
	u64 resume_seq;
	ZSTD_CCtx *compressor;
	size_t used; /* bytes of @records */
	u64 records[PROVCAP_BATCH_MAX / sizeof(u64)];
	struct {
		struct provcap_batch_header header;
		char stored[ZSTD_COMPRESSBOUND(PROVCAP_BATCH_MAX)];
	} batch;
};

static bool fail_to_write(const struct provcap_writer *writer, GError **error)
{
	return provcap_fail(error, "cannot write %s: %m", writer->path);
}

static bool append(struct provcap_writer *writer, const void *bytes,
		   size_t size, GError **error)
{
	return fwrite(bytes, size, 1, writer->file) == 1 ||
	       fail_to_write(writer, error);
}

/* The newest segments are the only ones that can be of the current load. */
static bool find_resume_seq(struct provcap_writer *writer,
			    const GPtrArray *paths, GError **error)
{
	bool older = false;

	for (guint i = paths->len; i-- && !writer->resume_seq && !older;) {
		struct provcap_segment segment;
		struct provcap_batch batch;

		if (!provcap_segment_open(&segment, paths->pdata[i], error))
			return false;
		older = !segment.damaged &&
			segment.header.origin.load_id !=
				writer->header.origin.load_id;
		while (!older && provcap_segment_next(&segment, &batch))
			writer->resume_seq =
				MAX(writer->resume_seq, batch.header.next_seq);
		provcap_segment_close(&segment);
	}
	return true;
}

static bool start_segment(struct provcap_writer *writer, const char *folder,
			  GError **error)
{
	struct provcap_segment_header *header = &writer->header;
	g_autoptr(GPtrArray) paths = NULL;
	int fd;

	/* Journals hold command lines, which are not for everyone. */
	if (g_mkdir_with_parents(folder, 0750))
		return provcap_fail(
			error, "cannot make the journal folder %s: %m", folder);
	paths = provcap_segment_list(folder, error);
	if (!paths || !find_resume_seq(writer, paths, error))
		return false;

	writer->path = provcap_segment_next_path(folder, paths);
	fd = open(writer->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0640);
	writer->file = fd < 0 ? NULL : fdopen(fd, "w");
	if (!writer->file)
		return fail_to_write(writer, error);
	setbuf(writer->file, NULL);

	memcpy(header->magic, PROVCAP_SEGMENT_MAGIC, sizeof(header->magic));
	header->version = PROVCAP_SEGMENT_VERSION;
	header->header_size = sizeof(*header);
	header->created = provcap_now();
	provcap_segment_digest(header->digest, header, sizeof(*header));
	return append(writer, header, sizeof(*header), error);
}

struct provcap_writer *provcap_writer_open(const char *folder,
					   const struct provcap_origin *origin,
					   GError **error)
{
	struct provcap_writer *writer = g_new0(struct provcap_writer, 1);

	writer->header.origin = *origin;
	writer->compressor = ZSTD_createCCtx();
	if (!writer->compressor)
		g_error("out of memory");
	if (start_segment(writer, folder, error))
		return writer;
	provcap_writer_close(writer);
	return NULL;
}

/* The first record of this load that the journal lacks, or zero if it has none. */
u64 provcap_writer_resume_seq(const struct provcap_writer *writer)
{
	return writer->resume_seq;
}

/* Room for two more records, or NULL if the batch must be flushed first. */
struct provcap_record *provcap_writer_room(struct provcap_writer *writer)
{
	if (writer->used + 2UL * PROVCAP_RECORD_MAX > sizeof(writer->records))
		return NULL;
	return (void *)writer->records + writer->used;
}

/* Add @record to the batch. It costs no copy if it was put in the room. */
void provcap_writer_keep(struct provcap_writer *writer,
			 const struct provcap_record *record)
{
	struct provcap_batch_header *header = &writer->batch.header;
	void *end = (void *)writer->records + writer->used;

	if (record != end)
		memcpy(end, record, record->size);
	writer->used += record->size;
	if (record->flags & PROVCAP_RECORD_ADDED)
		return;
	header->first_seq = header->first_seq ?: record->seq;
	header->next_seq = provcap_record_next_seq(record);
}

/* After this the batch outlives the process, though not yet a power cut. */
bool provcap_writer_flush(struct provcap_writer *writer, GError **error)
{
	struct provcap_batch_header *header = &writer->batch.header;
	bool written;
	size_t size;

	if (!writer->used)
		return true;

	size = ZSTD_compressCCtx(writer->compressor, writer->batch.stored,
				 sizeof(writer->batch.stored), writer->records,
				 writer->used, COMPRESSION_LEVEL);
	if (ZSTD_isError(size))
		return provcap_fail(error, "cannot compress records: %s",
				    ZSTD_getErrorName(size));

	memcpy(header->magic, PROVCAP_BATCH_MAGIC, sizeof(header->magic));
	header->header_size = sizeof(*header);
	header->encoding = PROVCAP_BATCH_ZSTD;
	header->stored_size = size;
	header->records_size = writer->used;
	size += sizeof(*header);
	provcap_batch_digest(header->digest, &writer->batch, size,
			     &writer->header);
	written = append(writer, &writer->batch, size, error);
	writer->used = header->first_seq = header->next_seq = 0;
	return written;
}

bool provcap_writer_sync(struct provcap_writer *writer, GError **error)
{
	return fsync(fileno(writer->file)) == 0 || fail_to_write(writer, error);
}

/* Records that were not flushed are discarded. */
void provcap_writer_close(struct provcap_writer *writer)
{
	if (!writer)
		return;
	if (writer->file)
		fclose(writer->file);
	ZSTD_freeCCtx(writer->compressor);
	g_free(writer->path);
	g_free(writer);
}
