// SPDX-License-Identifier: GPL-2.0
/*
 * Collects records into batches, and compresses, seals and appends each batch
 * to the current segment. Records are sealed a batch at a time, in
 * seal_and_append(); key.c computes the seal.
 */
#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <sys/stat.h>
#include <unistd.h>

#include "encoding.h"
#include "folder.h"
#include "guard.h"
#include "keyfile.h"
#include "syncer.h"
#include "writer.h"

/* How often to look whether "provcap keygen" has been run. */
#define KEY_POLL (G_USEC_PER_SEC / 4)
/* The header of a larger batch adds little to each record, so it is stored alone. */
#define SMALL_BATCH (32 << 10)
/* Damage takes the rest of a run with it, so a run is about as long as the recorder's full batch. */
#define RUN_SIZE (256 << 10)

struct provcap_writer {
	char *folder;
	int folder_fd; /* negative after the files were abandoned */
	char *path; /* of the segment */
	int fd; /* negative until the segment is made */
	struct provcap_writer_extent extent;
	struct provcap_journal_end end;
	u64 resume_seq;
	char *warning;

	int key_fd; /* negative if batches are not sealed */
	struct provcap_key key;
	gint64 key_due;
	struct provcap_syncer *syncer;

	struct provcap_encoder *encoder;
	size_t batch_size;
	bool encoded; /* the batch has been through the encoder, but is not written */
	enum provcap_batch_form form; /* how it was encoded */
	struct provcap_run_end run;
	/* The least and the greatest time in the segment, and whether it reports a loss. */
	u64 earliest, latest;
	bool has_loss;
	size_t run_size; /* the records of the run come first, and then those of the batch */
	u64 records[2 * PROVCAP_BATCH_MAX / sizeof(u64)];
	/*
	 * These are laid out as in the file, so that a single write can store a
	 * new segment's header along with its first batch.
	 */
	struct {
		struct provcap_segment_header segment;
		struct provcap_batch_header batch;
		char stored[PROVCAP_STORED_MAX];
	} out;
};

static bool fail_to_write(const struct provcap_writer *writer, int number,
			  GError **error)
{
	g_set_error(error, PROVCAP_ERROR,
		    number == ENOSPC || number == EDQUOT ? PROVCAP_ERROR_FULL :
							   PROVCAP_ERROR_FAILED,
		    "cannot write %s: %s", writer->path, g_strerror(number));
	return false;
}

/*
 * Turn a failed sync into an error. It is never retried, because the kernel may
 * have discarded the dirty pages, and a second sync would then falsely succeed.
 */
static bool check_sync(const struct provcap_writer *writer, int failure,
		       GError **error)
{
	return !failure || provcap_fail(error, "cannot sync %s: %s",
					writer->path, g_strerror(failure));
}

static void name_next_segment(struct provcap_writer *writer)
{
	writer->extent =
		(struct provcap_writer_extent){ .number =
							++writer->end.number };
	writer->run = (struct provcap_run_end){ 0 };
	writer->out.segment.previous_earliest = 0;
	writer->out.segment.previous_latest = 0;
	g_free(writer->path);
	writer->path = provcap_segment_path(writer->folder, writer->end.number);
}

/*
 * Try to open the key state. An unusable one only causes a warning, since
 * records without seals are better than none.
 */
static void look_for_key(struct provcap_writer *writer)
{
	g_autoptr(GError) failure = NULL;

	writer->key_fd = provcap_key_state_open(writer->folder, O_RDWR,
						&writer->key, &failure);
	writer->key_due = failure ? G_MAXINT64 :
				    g_get_monotonic_time() + KEY_POLL;
	if (failure)
		writer->warning = g_strconcat(
			failure->message, "; recording without seals", NULL);
}

static bool open_folder(struct provcap_writer *writer, GError **error)
{
	writer->folder_fd =
		open(writer->folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	return writer->folder_fd >= 0 || fail_to_write(writer, errno, error);
}

static bool find_end(struct provcap_writer *writer, u64 load_id, GError **error)
{
	if (!provcap_folder_make(writer->folder, error))
		return false;
	look_for_key(writer);
	if (!provcap_folder_find_end(writer->folder, load_id,
				     writer->key.serial, &writer->end, error))
		return false;
	writer->resume_seq = writer->end.next_seq;
	if (writer->key_fd >= 0)
		provcap_key_advance(&writer->key, writer->end.serial + 1);
	else if (writer->end.serial && !writer->warning)
		writer->warning = g_strdup_printf(
			"%s was sealed, but its key state is gone; recording without seals",
			writer->folder);
	name_next_segment(writer);
	return access(writer->folder, W_OK) == 0 ?
		       open_folder(writer, error) :
		       fail_to_write(writer, errno, error);
}

/*
 * Go on sealing in a folder that may have lost its key state. If it has another
 * key's, that key is used from now on.
 */
static bool restore_key_state(struct provcap_writer *writer, GError **error)
{
	struct provcap_key found = { 0 };

	writer->key_fd =
		provcap_key_state_open(writer->folder, O_RDWR, &found, NULL);
	if (writer->key_fd < 0)
		writer->key_fd =
			provcap_key_state_create(writer->folder, &writer->key);
	else if (memcmp(found.id, writer->key.id, sizeof(found.id)) != 0)
		writer->key = found;
	else
		provcap_key_advance(&writer->key, found.serial);
	sodium_memzero(&found, sizeof(found));
	if (writer->key_fd >= 0)
		return true;
	if (errno != EEXIST)
		return fail_to_write(writer, errno, error);
	/* There is a file that cannot be used, and look_for_key() will say so. */
	sodium_memzero(&writer->key, sizeof(writer->key));
	return true;
}

/*
 * Continue in whatever is now at the folder's path. The numbers of the segments
 * and the hash chain carry on, so that readers see that something is missing.
 */
static bool settle(struct provcap_writer *writer, GError **error)
{
	struct provcap_journal_end found;

	if (g_mkdir_with_parents(writer->folder, 0750) != 0)
		return fail_to_write(writer, errno, error);
	if (!provcap_folder_find_end(writer->folder, 0, 0, &found, error) ||
	    (writer->key.serial && writer->key_fd < 0 &&
	     !restore_key_state(writer, error)))
		return false;
	/* If another file stands in for our last segment, leave a number out. */
	if (found.number + 1 >= writer->extent.number &&
	    memcmp(found.digest, writer->end.digest, sizeof(found.digest)) != 0)
		found.number++;
	writer->end.number = MAX(found.number, writer->extent.number - 1);
	name_next_segment(writer);
	writer->key_due = 0;
	return open_folder(writer, error);
}

struct provcap_writer *provcap_writer_open(const char *folder,
					   const struct provcap_origin *origin,
					   size_t batch_size, GError **error)
{
	struct provcap_writer *writer = g_new0(struct provcap_writer, 1);

	writer->folder = g_strdup(folder);
	writer->folder_fd = writer->fd = writer->key_fd = -1;
	provcap_guard_object(&writer->key, sizeof(writer->key));
	writer->out.segment.origin = *origin;
	writer->batch_size =
		MIN(batch_size, PROVCAP_BATCH_MAX - 2UL * PROVCAP_RECORD_MAX);
	writer->earliest = U64_MAX;
	writer->encoder = provcap_encoder_new();
	writer->syncer = provcap_syncer_new();
	if (find_end(writer, origin->load_id, error))
		return writer;
	provcap_writer_close(writer);
	return NULL;
}

/* Records that were not flushed are discarded. */
void provcap_writer_close(struct provcap_writer *writer)
{
	if (!writer)
		return;
	provcap_syncer_free(writer->syncer);
	if (writer->fd >= 0)
		close(writer->fd);
	if (writer->key_fd >= 0)
		provcap_key_state_close(writer->key_fd);
	if (writer->folder_fd >= 0)
		close(writer->folder_fd);
	sodium_memzero(&writer->key, sizeof(writer->key));
	provcap_encoder_free(writer->encoder);
	g_free(writer->warning);
	g_free(writer->path);
	g_free(writer->folder);
	g_free(writer);
}

/*
 * The sequence number of the first record of this load that the journal lacks,
 * or zero if the journal has no records of this load.
 */
u64 provcap_writer_resume_seq(const struct provcap_writer *writer)
{
	return writer->resume_seq;
}

/* Returns a pending warning for the user, which the caller frees, or NULL. */
char *provcap_writer_take_warning(struct provcap_writer *writer)
{
	return g_steal_pointer(&writer->warning);
}

const struct provcap_writer_extent *
provcap_writer_extent(const struct provcap_writer *writer)
{
	return &writer->extent;
}

static void *batch_records(struct provcap_writer *writer)
{
	return (void *)writer->records + writer->run_size;
}

/*
 * Returns the free space at the end of the batch, which is enough for two
 * records of any size, or NULL if the batch is full and must be flushed first.
 */
struct provcap_record *provcap_writer_room(struct provcap_writer *writer)
{
	if (writer->out.batch.records_size >= writer->batch_size)
		return NULL;
	return batch_records(writer) + writer->out.batch.records_size;
}

/*
 * Add @record to the batch. No copy is made if it was built in the space that
 * provcap_writer_room() returned.
 */
void provcap_writer_keep(struct provcap_writer *writer,
			 const struct provcap_record *record)
{
	struct provcap_batch_header *batch = &writer->out.batch;
	void *end = batch_records(writer) + batch->records_size;

	if (record != end)
		memcpy(end, record, record->size);
	batch->records_size += record->size;
	writer->earliest = MIN(writer->earliest, record->time);
	writer->latest = MAX(writer->latest, record->time);
	writer->has_loss |= record->type == PROVCAP_EVENT_SENSOR_LOST;
	if (!(record->flags & PROVCAP_RECORD_ADDED))
		batch->next_seq = provcap_record_next_seq(record);
}

static bool make_segment(struct provcap_writer *writer, GError **error)
{
	struct provcap_segment_header *header = &writer->out.segment;

	/* Without O_APPEND, a write would give an emptied segment its size back, and hide the loss. */
	writer->fd = open(writer->path,
			  O_WRONLY | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC,
			  0640);
	if (writer->fd < 0)
		return fail_to_write(writer, errno, error);
	provcap_segment_claim(writer->fd);
	memcpy(header->magic, PROVCAP_SEGMENT_MAGIC, sizeof(header->magic));
	header->version = PROVCAP_SEGMENT_VERSION;
	header->header_size = sizeof(*header);
	header->created = provcap_now();
	header->number = writer->extent.number;
	provcap_segment_digest(header->id, header, sizeof(*header));
	return provcap_folder_sync(writer->folder) ||
	       check_sync(writer, errno, error);
}

/*
 * Append @bytes to the segment. After a partial write, try to truncate the
 * segment to its earlier size, or else let the next write replace that part.
 */
static bool append(struct provcap_writer *writer, const void *bytes,
		   size_t size, GError **error)
{
	off_t start = (off_t)writer->extent.size;

	for (size_t done = 0; done < size;) {
		ssize_t written = pwrite(writer->fd, bytes + done, size - done,
					 start + (off_t)done);
		int failure = errno;

		if (written <= 0) {
			if (done && ftruncate(writer->fd, start) != 0) {
				failure = errno;
				fcntl(writer->fd, F_SETFL, 0);
			}
			return fail_to_write(writer, failure, error);
		}
		done += written;
	}
	if (!start)
		writer->extent.started = g_get_monotonic_time();
	writer->extent.size += size;
	return true;
}

/* The short header takes the place of the end of the whole one, which is put back afterwards. */
static bool append_short(struct provcap_writer *writer, GError **error)
{
	const struct provcap_batch_header batch = writer->out.batch;
	struct provcap_short_header brief = {
		.marker = batch.serial ? PROVCAP_SHORT_SEALED :
					 PROVCAP_SHORT_UNSEALED,
		.stored_size = batch.stored_size,
		.records_size = batch.records_size,
		.seq_count = batch.next_seq ?
				     batch.next_seq - writer->run.next_seq :
				     0,
	};
	size_t size = provcap_short_header_size(brief.marker);
	char *start = (char *)&writer->out +
		      offsetof(typeof(writer->out), stored) - size;
	bool written;

	memcpy(brief.check, batch.digest, sizeof(brief.check));
	memcpy(brief.seal, batch.seal, sizeof(brief.seal));
	memcpy(start, &brief, size);
	written = append(writer, start, size + batch.stored_size, error);
	writer->out.batch = batch;
	return written;
}

/*
 * Complete the batch's header, chain it to the previous batch, seal it and
 * write it. The key advances only if the write succeeds, so that a failed write
 * can be retried with the same serial.
 */
static bool seal_and_append(struct provcap_writer *writer, GError **error)
{
	struct provcap_batch_header *batch = &writer->out.batch;
	size_t size = sizeof(*batch) + batch->stored_size;
	struct provcap_key next = writer->key;
	bool written;

	memcpy(batch->magic, PROVCAP_BATCH_MAGIC, sizeof(batch->magic));
	batch->header_size = sizeof(*batch);
	batch->flags |= writer->extent.size ? 0 : PROVCAP_BATCH_FIRST;
	batch->serial = writer->key.serial;
	memcpy(batch->segment, writer->out.segment.id, sizeof(batch->segment));
	memcpy(batch->previous, writer->end.digest, sizeof(batch->previous));
	provcap_batch_digest(batch->digest, batch, size);
	if (batch->serial)
		provcap_key_seal(&next, batch->digest, batch->seal);
	if (writer->form == PROVCAP_BATCH_CONTINUES_RUN)
		written = append_short(writer, error);
	else if (writer->extent.size)
		written = append(writer, batch, size, error);
	else
		written = append(writer, &writer->out,
				 sizeof(writer->out.segment) + size, error);
	if (written)
		writer->key = next;
	sodium_memzero(&next, sizeof(next));
	return written;
}

static enum provcap_batch_form choose_form(const struct provcap_writer *writer)
{
	const struct provcap_batch_header *batch = &writer->out.batch;
	const struct provcap_run_end *run = &writer->run;

	if (batch->flags & PROVCAP_BATCH_LAST ||
	    batch->records_size >= MIN(writer->batch_size, SMALL_BATCH))
		return PROVCAP_BATCH_ALONE;
	/* A short header has to be able to say all that is new. */
	if (run->last.encoding != PROVCAP_ENCODING_RUN ||
	    writer->key.serial != run->last.serial + !!run->last.serial ||
	    (batch->next_seq &&
	     (batch->next_seq <= run->next_seq ||
	      batch->next_seq - run->next_seq > G_MAXUINT16)))
		return PROVCAP_BATCH_BEGINS_RUN;
	return PROVCAP_BATCH_CONTINUES_RUN;
}

/* A batch whose write has failed may have grown since, so it is encoded again, outside the run. */
static bool encode(struct provcap_writer *writer, GError **error)
{
	if (writer->encoded)
		writer->run = (struct provcap_run_end){ 0 };
	writer->form = choose_form(writer);
	writer->encoded = true;
	return provcap_batch_encode(writer->encoder, writer->form,
				    &writer->out.batch, writer->out.stored,
				    batch_records(writer), error);
}

static void begin_next_batch(struct provcap_writer *writer)
{
	struct provcap_batch_header *batch = &writer->out.batch;

	memcpy(writer->end.digest, batch->digest, sizeof(batch->digest));
	provcap_run_extend(&writer->run, batch,
			   writer->form == PROVCAP_BATCH_CONTINUES_RUN);
	writer->run_size += batch->records_size;
	if (writer->form == PROVCAP_BATCH_ALONE ||
	    writer->run_size >= RUN_SIZE) {
		writer->run = (struct provcap_run_end){ 0 };
		writer->run_size = 0;
	}
	*batch = (struct provcap_batch_header){ 0 };
	writer->encoded = false;
}

/*
 * Compress, seal and write the current batch. It then survives the death of
 * this process, and survives a power cut once the syncer has synced it.
 */
bool provcap_writer_flush(struct provcap_writer *writer, GError **error)
{
	struct provcap_batch_header *batch = &writer->out.batch;

	if (writer->folder_fd < 0 && !settle(writer, error))
		return false;
	if (!batch->records_size && !batch->flags)
		return true;
	if (writer->key_fd < 0 && g_get_monotonic_time() >= writer->key_due)
		look_for_key(writer);
	if (!encode(writer, error) ||
	    (writer->fd < 0 && !make_segment(writer, error)) ||
	    !seal_and_append(writer, error))
		return false;
	begin_next_batch(writer);
	return check_sync(writer,
			  provcap_syncer_offer(writer->syncer, writer->fd,
					       writer->key_fd, &writer->key),
			  error);
}

/* Flush the current batch, and wait until all batches are on disk. */
bool provcap_writer_sync(struct provcap_writer *writer, GError **error)
{
	return provcap_writer_flush(writer, error) &&
	       check_sync(writer, provcap_syncer_wait(writer->syncer), error);
}

/*
 * Write and sync the segment's last batch. Any later batch starts a new
 * segment.
 */
bool provcap_writer_end_segment(struct provcap_writer *writer, GError **error)
{
	if (!writer->extent.size && !writer->out.batch.records_size)
		return true;
	writer->out.batch.flags |= PROVCAP_BATCH_LAST;
	if (!provcap_writer_sync(writer, error))
		return false;
	close(writer->fd);
	writer->fd = -1;
	name_next_segment(writer);
	if (!writer->has_loss) {
		writer->out.segment.previous_earliest = writer->earliest;
		writer->out.segment.previous_latest = writer->latest;
	}
	writer->earliest = U64_MAX;
	writer->latest = writer->has_loss = false;
	return true;
}

/* Whether the open segment still has exactly the size that was written. */
static bool is_whole(const struct provcap_writer *writer)
{
	struct stat status;

	/* A write that failed may have left part of a batch. */
	return fstat(writer->fd, &status) != 0 ||
	       (u64)status.st_size == writer->extent.size ||
	       (writer->encoded && (u64)status.st_size > writer->extent.size);
}

/* Ask this before each flush, or batches may go where no reader will look. */
enum provcap_displacement
provcap_writer_displacement(const struct provcap_writer *writer)
{
	if (writer->folder_fd < 0)
		return PROVCAP_DISPLACED_NOTHING;
	if (!provcap_path_leads_to(writer->folder, writer->folder_fd) ||
	    (writer->fd >= 0 &&
	     (!provcap_path_leads_to(writer->path, writer->fd) ||
	      !is_whole(writer))))
		return PROVCAP_DISPLACED_RECORDS;
	if (writer->key_fd >= 0 &&
	    !provcap_key_state_is_in(writer->key_fd, writer->folder))
		return PROVCAP_DISPLACED_KEY_STATE;
	return PROVCAP_DISPLACED_NOTHING;
}

/*
 * End the segment with an empty batch, if it still has a name somewhere, so that
 * a journal that was moved aside ends cleanly. The current batch is kept.
 */
static void end_abandoned_segment(struct provcap_writer *writer)
{
	struct provcap_batch_header kept = writer->out.batch;
	size_t run_size = writer->run_size;
	struct stat status;

	if (fstat(writer->fd, &status) != 0 || !status.st_nlink ||
	    !writer->extent.size || !is_whole(writer))
		return;
	writer->out.batch =
		(struct provcap_batch_header){ .flags = PROVCAP_BATCH_LAST };
	writer->encoded = false;
	writer->key_due = G_MAXINT64;
	provcap_writer_flush(writer, NULL);
	writer->run_size = run_size;
	writer->out.batch = kept;
	writer->out.batch.flags &= ~PROVCAP_BATCH_FIRST;
	writer->encoded = false;
}

/*
 * Close the files, after a displacement. The next flush makes the folder, the key
 * state and a segment anew, as needed.
 */
void provcap_writer_abandon_files(struct provcap_writer *writer)
{
	if (writer->fd >= 0)
		end_abandoned_segment(writer);
	provcap_syncer_wait(writer->syncer);
	if (writer->fd >= 0) {
		close(writer->fd);
		name_next_segment(writer);
	}
	if (writer->key_fd >= 0)
		provcap_key_state_close(writer->key_fd);
	close(writer->folder_fd);
	writer->folder_fd = writer->fd = writer->key_fd = -1;
}
