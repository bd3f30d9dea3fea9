// SPDX-License-Identifier: GPL-2.0
/* Reads what is new whenever inotify says that the folder has changed. */
#include <errno.h>
#include <poll.h>
#include <provcap/ioctl.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "follower.h"
#include "lineage.h"

/*
 * After this many passes in a row over the journal that found no record of another
 * process, the follower assumes that its own reads are what wakes it.
 */
#define SELF_ONLY_PASSES_MAX 3
/* How often to look for a folder that is gone. */
#define ABSENT_MS 500
/* inotify misses changes on network filesystems, so the wait has a timeout. */
#define UNTOLD_MS (1000 * (PROVCAP_HEARTBEAT_SECONDS + 1))

struct following {
	struct provcap_follower *follower;
	struct provcap_lineage lineage;
	int changes;
	int watch; /* inotify's for the folder: 0 at first, and -1 while it is gone */
	int self_only_passes;
};

static bool catch_up(struct following *following, GError **error)
{
	struct provcap_follower *follower = following->follower;
	const struct provcap_entry *entry;
	u32 own_pid = getpid();

	following->self_only_passes++;
	while ((entry = provcap_journal_next(follower->journal, error))) {
		if (entry->record->process.pid != own_pid)
			following->self_only_passes = 0;
		if (!follower->take(follower, entry, error))
			return false;
	}
	/* A folder that is gone may be made anew, and watch_folder() waits for that. */
	if (!follower->once &&
	    g_error_matches(*error, G_FILE_ERROR, G_FILE_ERROR_NOENT))
		g_clear_error(error);
	return !*error && follower->caught_up(follower, error);
}

static void await_change(const struct following *following)
{
	struct pollfd source = { .fd = following->changes, .events = POLLIN };
	gint64 left =
		(following->follower->due - g_get_monotonic_time()) / 1000;
	char events[4096];

	poll(&source, 1,
	     (int)CLAMP(left, 0, following->watch < 0 ? ABSENT_MS : UNTOLD_MS) +
		     1);
	while (read(following->changes, events, sizeof(events)) > 0)
		;
}

static void warn(const struct provcap_follower *follower, const char *what)
{
	g_autofree char *message =
		g_strconcat(follower->folder, " ", what, NULL);

	follower->warn(NULL, message, false);
}

/* Watch the folder that now has the journal's path, if there is one. */
static bool watch_folder(struct following *following, GError **error)
{
	const char *folder = following->follower->folder;
	int watch =
		inotify_add_watch(following->changes, folder,
				  IN_MODIFY | IN_MOVE_SELF | IN_DELETE_SELF);

	if (watch < 0 && errno != ENOENT)
		return provcap_fail(error, "cannot watch %s: %m", folder);
	if (following->watch > 0 && watch != following->watch) {
		inotify_rm_watch(following->changes, following->watch);
		warn(following->follower,
		     "was moved or removed, with any records that were not yet read; following the journal that takes its place");
	}
	following->watch = watch;
	return true;
}

/* Read what is new, from the start if another journal has replaced the last. */
static bool make_pass(struct following *following, GError **error)
{
	struct provcap_follower *follower = following->follower;

	if (provcap_lineage_is_broken(
		    &following->lineage, follower->folder,
		    provcap_journal_tell(follower->journal)->segment)) {
		/* First read the rest of the old journal's open segment. */
		if (!catch_up(following, error))
			return false;
		warn(follower,
		     "holds a new journal; reading it from its oldest record");
		provcap_journal_rewind(follower->journal, 0);
		if (follower->begin_anew)
			follower->begin_anew(follower);
	}
	return catch_up(following, error);
}

bool provcap_follow(struct provcap_follower *follower, GError **error)
{
	struct following following = { .follower = follower };

	if (follower->once)
		return catch_up(&following, error);
	following.changes = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	if (following.changes < 0)
		return provcap_fail(error, "cannot watch %s: %m",
				    follower->folder);
	while (watch_folder(&following, error) &&
	       make_pass(&following, error)) {
		await_change(&following);
		/*
		 * With the flow cache off, each read of the journal is recorded,
		 * which changes the journal and wakes us again. Skipping one wakeup
		 * breaks that loop.
		 */
		if (following.self_only_passes >= SELF_ONLY_PASSES_MAX)
			await_change(&following);
	}
	close(following.changes);
	provcap_lineage_clear(&following.lineage);
	return false;
}
