// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "folder.h"

/* Journals hold command lines, which are not for everyone. */
bool provcap_folder_make(const char *folder, GError **error)
{
	return g_mkdir_with_parents(folder, 0750) == 0 ||
	       provcap_fail(error, "cannot make the journal folder %s: %m",
			    folder);
}

bool provcap_folder_sync(const char *folder)
{
	int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	/* Some network filesystems have nothing to sync here, and say so. */
	bool synced = fd >= 0 && (fsync(fd) == 0 || errno == EINVAL);

	if (fd >= 0)
		close(fd);
	return synced;
}

/*
 * A power cut can store a later block and not an earlier one. What follows such a
 * hole was never synced, and is cut off, since nothing could vouch for it.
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
 * @unsynced_serial is that of the key state, or zero. What a killed recorder left
 * is synced here, so that the next key state is never ahead of it.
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
