// SPDX-License-Identifier: GPL-2.0
/*
 * Computes the SHA-256 of each program that the module hands over, and makes a
 * file.hash annotation of it.
 */
#include <pthread.h>
#include <sodium.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "annotation.h"
#include "digests.h"
#include "hasher.h"

#define PROGRAM_MAX (1LL << 30)
/*
 * The most programs that are queued for hashing, each with an open descriptor.
 * Any more stay queued in the module.
 */
#define PENDING_MAX 256
/* When this many versions are known, all are forgotten. */
#define KNOWN_MAX 65536
/* How long to wait for one more result when recording ends. */
#define FINAL_WAIT (10ULL * G_USEC_PER_SEC)

/* The thread uses only @digests, which is its own, @results and @wake. */
struct provcap_hasher {
	GThreadPool *thread;
	struct provcap_digests *digests;
	GAsyncQueue *results;
	int wake;
	unsigned int pending;
	GHashTable *known; /* GBytes of a struct provcap_version */
};

static s64 nanoseconds(struct timespec time)
{
	return time.tv_sec * (s64)NSEC_PER_SEC + time.tv_nsec;
}

/*
 * Whether the file still has the size and modification time that it had when it
 * was run. *@touched is set to whether its status change time has moved.
 */
static bool is_unchanged(const struct provcap_program *program, bool *touched)
{
	struct stat status;

	if (fstat(program->fd, &status) != 0)
		return false;
	*touched = nanoseconds(status.st_ctim) != program->changed;
	return S_ISREG(status.st_mode) && status.st_size == program->size &&
	       nanoseconds(status.st_mtim) == program->modified;
}

/*
 * Hash the file, or return false. A program's file can be rewritten once it has
 * exited, so it is checked for changes both before and after it is read.
 */
static bool hash(const struct provcap_program *program, u8 *digest,
		 bool *touched)
{
	struct sha256_ctx state;
	u8 buffer[1 << 16];

	if (program->size > PROGRAM_MAX || !is_unchanged(program, touched))
		return false;

	sha256_init(&state);
	for (s64 left = program->size; left > 0;) {
		ssize_t size = read(program->fd, buffer, sizeof(buffer));

		if (size <= 0)
			return false;
		sha256_update(&state, size, buffer);
		left -= size;
	}
	sha256_digest(&state, SHA256_DIGEST_SIZE, digest);
	return is_unchanged(program, touched);
}

static struct provcap_version version_of(const struct provcap_program *program)
{
	return (struct provcap_version){ program->node, program->size,
					 program->changed };
}

static bool recall_or_hash(struct provcap_digests *digests,
			   const struct provcap_program *program, u8 *digest,
			   bool *touched)
{
	struct provcap_version version = version_of(program);

	if (provcap_digests_find(digests, &version, digest))
		return true;
	if (program->fd < 0 || !hash(program, digest, touched))
		return false;
	if (!*touched)
		provcap_digests_add(digests, &version, digest);
	return true;
}

static void run(void *job, void *context)
{
	g_autofree struct provcap_program *program = job;
	struct provcap_hasher *hasher = context;
	u8 digest[SHA256_DIGEST_SIZE];
	char text[2 * sizeof(digest) + 1];
	struct provcap_record *record;
	bool hashed, touched = false;

	/* A thread's name is the comm of any record that it causes. */
	pthread_setname_np(pthread_self(), "provcap");
	hashed = recall_or_hash(hasher->digests, program, digest, &touched);
	record = provcap_annotation_new(PROVCAP_EVENT_FILE_HASH,
					&program->process);
	if (program->fd >= 0)
		close(program->fd);
	provcap_annotation_put(&record, PROVCAP_FIELD_FILE, &program->node,
			       sizeof(program->node));
	provcap_annotation_put_number(&record, PROVCAP_FIELD_SIZE,
				      program->size);
	provcap_annotation_put_number(&record, PROVCAP_FIELD_CHANGED,
				      program->changed);
	if (hashed)
		provcap_annotation_put_string(&record, PROVCAP_FIELD_SHA256,
					      sodium_bin2hex(text, sizeof(text),
							     digest,
							     sizeof(digest)));
	if (hashed && touched)
		provcap_annotation_put_number(&record, PROVCAP_FIELD_TOUCHED,
					      1);
	g_async_queue_push(hasher->results, record);
	eventfd_write(hasher->wake, 1);
}

struct provcap_hasher *provcap_hasher_new(GError **error)
{
	struct provcap_hasher *hasher = g_new0(struct provcap_hasher, 1);

	/* systemd sets this, to a folder under /run. */
	hasher->digests = provcap_digests_new(g_getenv("RUNTIME_DIRECTORY"));
	hasher->results = g_async_queue_new_full(g_free);
	hasher->known = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
					      (GDestroyNotify)g_bytes_unref,
					      NULL);
	hasher->wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (hasher->wake < 0)
		(void)provcap_fail(error, "cannot make an eventfd: %m");
	else
		hasher->thread = g_thread_pool_new(run, hasher, 1, TRUE, error);
	if (hasher->thread)
		return hasher;
	provcap_hasher_free(hasher);
	return NULL;
}

/*
 * If a hash is still pending, the hasher is deliberately leaked: its thread may
 * be blocked in read(), cannot be stopped, and still uses it.
 */
void provcap_hasher_free(struct provcap_hasher *hasher)
{
	if (!hasher || hasher->pending)
		return;
	if (hasher->thread)
		g_thread_pool_free(hasher->thread, FALSE, TRUE);
	if (hasher->wake >= 0)
		close(hasher->wake);
	g_async_queue_unref(hasher->results);
	g_hash_table_unref(hasher->known);
	provcap_digests_free(hasher->digests);
	g_free(hasher);
}

int provcap_hasher_fd(const struct provcap_hasher *hasher)
{
	return hasher->pending ? hasher->wake : -1;
}

/* Have the hash of each version recorded again when it next runs. */
void provcap_hasher_forget(struct provcap_hasher *hasher)
{
	g_hash_table_remove_all(hasher->known);
}

/*
 * Whether this version has yet to be hashed. The module may offer a version
 * twice, since it remembers them only in the flow cache.
 */
static bool is_new(struct provcap_hasher *hasher,
		   const struct provcap_program *program)
{
	struct provcap_version version = version_of(program);

	if (g_hash_table_size(hasher->known) == KNOWN_MAX)
		provcap_hasher_forget(hasher);
	return g_hash_table_add(hasher->known,
				g_bytes_new(&version, sizeof(version)));
}

/* Take the programs that the module is holding, and queue the new ones. */
void provcap_hasher_feed(struct provcap_hasher *hasher,
			 struct provcap_device *device)
{
	struct provcap_program program;

	while (hasher->pending < PENDING_MAX &&
	       provcap_device_take_program(device, &program)) {
		if (is_new(hasher, &program)) {
			hasher->pending++;
			g_thread_pool_push(hasher->thread,
					   g_memdup2(&program, sizeof(program)),
					   NULL);
		} else if (program.fd >= 0) {
			close(program.fd);
		}
	}
}

/*
 * If a version could not be read, as when its filesystem was unmounted, have it
 * hashed when the module offers it again.
 */
static void forget_if_unread(struct provcap_hasher *hasher,
			     const struct provcap_record *record)
{
	const struct provcap_field *file =
		provcap_record_find(record, PROVCAP_FIELD_FILE);
	struct provcap_version version = {
		.size = provcap_record_number(record, PROVCAP_FIELD_SIZE),
		.changed = provcap_record_number(record, PROVCAP_FIELD_CHANGED),
	};
	g_autoptr(GBytes) key = NULL;

	if (provcap_record_find(record, PROVCAP_FIELD_SHA256) ||
	    version.size > PROGRAM_MAX)
		return;
	memcpy(&version.node, provcap_field_value(file), sizeof(version.node));
	key = g_bytes_new(&version, sizeof(version));
	g_hash_table_remove(hasher->known, key);
}

/*
 * Returns a finished file.hash annotation, which the caller frees, or NULL.
 * With @wait, this waits up to FINAL_WAIT for one that is in progress.
 */
struct provcap_record *provcap_hasher_next(struct provcap_hasher *hasher,
					   bool wait)
{
	struct provcap_record *record;
	eventfd_t wakes;

	if (!hasher->pending)
		return NULL;
	/*
	 * Reset the eventfd. If the thread signals it after its result has been
	 * taken, a later call resets it.
	 */
	eventfd_read(hasher->wake, &wakes);
	record = g_async_queue_timeout_pop(hasher->results,
					   wait ? FINAL_WAIT : 0);
	if (record) {
		hasher->pending--;
		forget_if_unread(hasher, record);
	}
	return record;
}
