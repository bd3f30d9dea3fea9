// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps the digests of programs in a table, and appends each to a file. If that file is
 * lost or cannot be written, programs are only hashed again, so errors are ignored.
 *
 * A digest never outlives a boot, because a disk can be edited while the host is down
 * without moving any file's status change time.
 */
#include <fcntl.h>
#include <unistd.h>

#include "digests.h"

#define FILE_NAME "digests-1"
/* When this many digests are known, all are forgotten. */
#define DIGESTS_MAX 65536
/* Status change times are coarse, so a file can change twice within one. */
#define SETTLED_NS (2 * (s64)NSEC_PER_SEC)

struct entry {
	struct provcap_version version;
	u8 digest[SHA256_DIGEST_SIZE];
};

struct provcap_digests {
	GTree *entries;
	int fd; /* negative if there is no file */
};

static int compare_versions(const void *a, const void *b, void *unused)
{
	return memcmp(a, b, sizeof(struct provcap_version));
}

static void insert(struct provcap_digests *digests, const struct entry *entry)
{
	struct entry *copy = g_memdup2(entry, sizeof(*entry));

	g_tree_replace(digests->entries, copy, copy);
}

static void forget_all(struct provcap_digests *digests)
{
	g_tree_remove_all(digests->entries);
	if (digests->fd < 0 || ftruncate(digests->fd, 0) == 0)
		return;
	close(digests->fd);
	digests->fd = -1;
}

/* Part of an entry would put all later ones out of step. */
static void load(struct provcap_digests *digests)
{
	struct entry entry;
	ssize_t size;

	while ((size = read(digests->fd, &entry, sizeof(entry))) ==
		       sizeof(entry) &&
	       g_tree_nnodes(digests->entries) < DIGESTS_MAX)
		insert(digests, &entry);
	if (size)
		forget_all(digests);
}

struct provcap_digests *provcap_digests_new(const char *folder)
{
	struct provcap_digests *digests = g_new(struct provcap_digests, 1);
	g_autofree char *path =
		folder ? g_build_filename(folder, FILE_NAME, NULL) : NULL;

	digests->entries =
		g_tree_new_full(compare_versions, NULL, g_free, NULL);
	digests->fd = -1;
	if (path)
		digests->fd = open(path,
				   O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW |
					   O_CLOEXEC,
				   0600);
	if (digests->fd >= 0)
		load(digests);
	return digests;
}

void provcap_digests_free(struct provcap_digests *digests)
{
	if (digests->fd >= 0)
		close(digests->fd);
	g_tree_unref(digests->entries);
	g_free(digests);
}

bool provcap_digests_find(struct provcap_digests *digests,
			  const struct provcap_version *version,
			  u8 digest[SHA256_DIGEST_SIZE])
{
	const struct entry *entry = g_tree_lookup(digests->entries, version);

	if (entry)
		memcpy(digest, entry->digest, sizeof(entry->digest));
	return entry;
}

/*
 * Whether any later change of the file will show in its version. That holds for a local disk.
 * On tmpfs a write through a mapping need not move the time, and a file server says what it likes.
 */
static bool is_reliable(const struct provcap_version *version)
{
	return version->node.flags == PROVCAP_NODE_PERSISTENT &&
	       version->changed < (s64)provcap_now() - SETTLED_NS;
}

void provcap_digests_add(struct provcap_digests *digests,
			 const struct provcap_version *version,
			 const u8 digest[SHA256_DIGEST_SIZE])
{
	struct entry entry = { *version, { 0 } };

	if (!is_reliable(version))
		return;
	if (g_tree_nnodes(digests->entries) == DIGESTS_MAX)
		forget_all(digests);
	memcpy(entry.digest, digest, sizeof(entry.digest));
	insert(digests, &entry);
	if (digests->fd >= 0 &&
	    write(digests->fd, &entry, sizeof(entry)) != sizeof(entry))
		forget_all(digests);
}
