// SPDX-License-Identifier: GPL-2.0
/*
 * Runs the thread that calls fdatasync() on the current segment, and then
 * stores the key state.
 */
#include <errno.h>
#include <sodium.h>
#include <unistd.h>

#include "guard.h"
#include "keyfile.h"
#include "syncer.h"

/* A batch is synced at once, unless the last sync began less than this ago. */
#define INTERVAL (G_USEC_PER_SEC / 4)

struct job {
	int fd;
	int key_fd; /* negative if batches are not sealed */
	struct provcap_key key;
};

/* @lock protects all members except @thread and @taken. */
struct provcap_syncer {
	GThread *thread;
	GMutex lock;
	GCond changed;
	struct job job;
	struct job taken; /* only the thread uses this */
	bool offered; /* @job is yet to be taken */
	bool busy;
	bool hurry;
	bool stop;
	int failure;
};

static int sync_job(struct job *job)
{
	bool synced = fdatasync(job->fd) == 0 &&
		      (job->key_fd < 0 ||
		       provcap_key_state_store(job->key_fd, &job->key));

	sodium_memzero(job, sizeof(*job));
	return synced ? 0 : errno ?: EIO;
}

static void *run(void *context)
{
	struct provcap_syncer *syncer = context;
	gint64 due = 0;

	provcap_guard_thread();
	g_mutex_lock(&syncer->lock);
	while (!syncer->stop) {
		int failure;

		if (!syncer->offered) {
			g_cond_wait(&syncer->changed, &syncer->lock);
			continue;
		}
		if (!syncer->hurry && g_get_monotonic_time() < due) {
			g_cond_wait_until(&syncer->changed, &syncer->lock, due);
			continue;
		}
		syncer->taken = syncer->job;
		syncer->offered = false;
		syncer->busy = true;
		due = g_get_monotonic_time() + INTERVAL;
		g_mutex_unlock(&syncer->lock);
		failure = sync_job(&syncer->taken);
		g_mutex_lock(&syncer->lock);
		syncer->failure = syncer->failure ?: failure;
		syncer->busy = false;
		g_cond_broadcast(&syncer->changed);
	}
	g_mutex_unlock(&syncer->lock);
	return NULL;
}

struct provcap_syncer *provcap_syncer_new(void)
{
	struct provcap_syncer *syncer = g_new0(struct provcap_syncer, 1);

	provcap_guard_object(syncer, sizeof(*syncer));
	g_mutex_init(&syncer->lock);
	g_cond_init(&syncer->changed);
	syncer->thread = g_thread_new("provcap", run, syncer);
	return syncer;
}

/*
 * Ask for @fd to be synced, and for @key then to be stored in @key_fd unless
 * that is negative. This replaces any request that has not been started. @fd
 * must stay open until provcap_syncer_wait() has returned.
 */
int provcap_syncer_offer(struct provcap_syncer *syncer, int fd, int key_fd,
			 const struct provcap_key *key)
{
	int failure;

	g_mutex_lock(&syncer->lock);
	syncer->job = (struct job){ fd, key_fd, *key };
	if (!syncer->offered)
		g_cond_broadcast(&syncer->changed);
	syncer->offered = true;
	failure = syncer->failure;
	g_mutex_unlock(&syncer->lock);
	return failure;
}

/* Start any requested sync at once, and wait until it has finished. */
int provcap_syncer_wait(struct provcap_syncer *syncer)
{
	int failure;

	g_mutex_lock(&syncer->lock);
	syncer->hurry = true;
	g_cond_broadcast(&syncer->changed);
	while (syncer->offered || syncer->busy)
		g_cond_wait(&syncer->changed, &syncer->lock);
	syncer->hurry = false;
	failure = syncer->failure;
	g_mutex_unlock(&syncer->lock);
	return failure;
}

void provcap_syncer_free(struct provcap_syncer *syncer)
{
	provcap_syncer_wait(syncer);
	g_mutex_lock(&syncer->lock);
	syncer->stop = true;
	g_cond_broadcast(&syncer->changed);
	g_mutex_unlock(&syncer->lock);
	g_thread_join(syncer->thread);
	g_cond_clear(&syncer->changed);
	g_mutex_clear(&syncer->lock);
	sodium_memzero(syncer, sizeof(*syncer));
	g_free(syncer);
}
