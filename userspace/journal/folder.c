// SPDX-License-Identifier: GPL-2.0
/*
 * Creates and syncs a journal's folder, and finds the end of the journal so
 * that a new writer can continue it.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "folder.h"

/* The folder is closed to other users, because journals hold command lines. */
bool provcap_folder_make(const char *folder, GError **error)
{
	return g_mkdir_with_parents(folder, 0750) == 0 ||
	       provcap_fail(error, "cannot make the journal folder %s: %m",
			    folder);
}

bool provcap_folder_sync(const char *folder)
{
	int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	/* Some network filesystems cannot sync a directory, and give EINVAL. */
	bool synced = fd >= 0 && (fsync(fd) == 0 || errno == EINVAL);

	if (fd >= 0)
		close(fd);
	return synced;
}

/*
 * Whether @path still names the file that is open as @fd. An error that says
 * nothing about that, such as EIO, is left for the next write to find.
 */
bool provcap_path_leads_to(const char *path, int fd)
{
	struct stat named, opened;

	if (stat(path, &named) != 0)
		return errno != ENOENT && errno != ENOTDIR && errno != ESTALE;
	if (fstat(fd, &opened) != 0)
		return errno != ESTALE;
	return named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

/*
 * Read all batches of @segment, to find the last header and the highest
 * sequence number.
 *
 * After a power cut, a later block may have reached the disk when an earlier
 * one did not. If such a hole lies among the batches that were never synced,
 * those from @unsynced_serial on, the file is truncated at the hole. The
 * batches after it could never be verified, since their chain is broken.
 */
static void read_to_end(struct provcap_segment *segment, const char *path,
			u64 unsynced_serial, struct provcap_batch_header *last,
			u64 *next_seq)
{
	u64 expected = segment->offset;
	struct provcap_batch batch;

	while (provcap_segment_next(segment, &batch)) {
		if (batch.offset != expected && unsynced_serial &&
		    last->serial + 1 >= unsynced_serial &&
		    batch.header.serial > unsynced_serial &&
		    truncate(path, (off_t)expected) == 0)
			break;
		expected = segment->offset;
		*last = batch.header;
		*next_seq = MAX(*next_seq, last->next_seq);
	}
}

/*
 * Find where the journal ends, and how far it has the records of the load
 * @load_id. @unsynced_serial is the serial in the key state, or zero if there
 * is none. Whatever a killed recorder left unsynced is synced here, so that the
 * next key state is never ahead of the batches on disk.
 */
bool provcap_folder_find_end(const char *folder, u64 load_id,
			     u64 unsynced_serial,
			     struct provcap_journal_end *end, GError **error)
{
	g_autoptr(GArray) numbers = provcap_segment_list(folder, error);
	bool found = false, older = false;

	*end = (struct provcap_journal_end){ 0 };
	if (!numbers)
		return false;
	/* The newest segments are the only ones that can be of this load. */
	for (guint i = numbers->len; i-- && !end->next_seq && !older;) {
		u64 number = g_array_index(numbers, u64, i), next_seq = 0;
		g_autofree char *path = provcap_segment_path(folder, number);
		struct provcap_batch_header last = { 0 };
		struct provcap_segment segment;

		if (!provcap_segment_open(&segment, path, error)) {
			provcap_segment_close(&segment);
			return false;
		}
		end->number = MAX(end->number, number);
		read_to_end(&segment, path, found ? 0 : unsynced_serial, &last,
			    &next_seq);
		fsync(segment.fd);
		if (last.header_size && !found) {
			memcpy(end->digest, last.digest, sizeof(end->digest));
			end->serial = last.serial;
			found = true;
		}
		if (segment.header.origin.load_id == load_id)
			end->next_seq = next_seq;
		else
			older = found && !segment.damaged;
		provcap_segment_close(&segment);
	}
	return true;
}
