// SPDX-License-Identifier: GPL-2.0
/*
 * Implements 'provcap record', which runs the recorder and handles signals, systemd
 * and the wrapped command.
 */
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "cli.h"
#include "journal/guard.h"
#include "recorder/advice.h"
#include "recorder/recorder.h"
#include "util/units.h"

/* The exit statuses that a shell uses for these cases. */
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNALLED 128

/*
 * The recorder raises its priority, so that urgent records reach the journal
 * promptly on a busy host.
 */
#define NICENESS (-10)

static char *folder, *policy_path, *max_size, *max_age;
static gboolean quiet;

struct session {
	struct provcap_recorder_owner owner; /* its descriptor is a signalfd */
	struct provcap_recorder recorder;
	uint64_t watchdog; /* systemd's period in microseconds, or zero */
	gint64 watchdog_due;
	GBytes *policy; /* or NULL */
	sigset_t original_mask;
	pid_t child; /* zero unless a command is running */
	int status;
};

static bool catch_signals(struct session *session, GError **error)
{
	struct sigaction hangup;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGCHLD);
	/* Blocking SIGHUP would undo nohup. */
	sigaction(SIGHUP, NULL, &hangup);
	if (hangup.sa_handler != SIG_IGN)
		sigaddset(&set, SIGHUP);
	signal(SIGCHLD, SIG_DFL);

	sigprocmask(SIG_BLOCK, &set, &session->original_mask);
	session->owner.fd = signalfd(-1, &set, SFD_CLOEXEC);
	return session->owner.fd >= 0 ||
	       provcap_fail(error, "cannot catch signals: %m");
}

static bool start_command(struct session *session, char **argv)
{
	posix_spawnattr_t attributes;
	int failure;

	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &session->original_mask);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	failure = posix_spawnp(&session->child, argv[0], NULL, &attributes,
			       argv, environ);
	posix_spawnattr_destroy(&attributes);
	if (!failure)
		return true;

	say("cannot run %s: %s", argv[0], strerror(failure));
	session->status = failure == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
	return false;
}

/* Handles one signal, and returns whether recording is over. */
static bool take_signal(struct provcap_recorder_owner *owner)
{
	struct session *session = (struct session *)owner;
	struct signalfd_siginfo info;
	int status;

	if (read(session->owner.fd, &info, sizeof(info)) != sizeof(info))
		return false;
	if (!session->child)
		return info.ssi_signo != SIGCHLD;

	/*
	 * Forward the signal, unless it came from the terminal, which signals the
	 * command too.
	 */
	if (info.ssi_signo != SIGCHLD && info.ssi_code != SI_KERNEL)
		kill(session->child, (int)info.ssi_signo);
	if (waitpid(session->child, &status, WNOHANG) != session->child)
		return false;

	session->status = WIFSIGNALED(status) ?
				  EXIT_SIGNALLED + WTERMSIG(status) :
				  WEXITSTATUS(status);
	return true;
}

static void feed_watchdog(struct provcap_recorder_owner *owner)
{
	struct session *session = (struct session *)owner;

	if (!session->watchdog ||
	    g_get_monotonic_time() < session->watchdog_due)
		return;
	session->watchdog_due =
		g_get_monotonic_time() + (gint64)session->watchdog / 3;
	sd_notify(0, "WATCHDOG=1");
}

/* A locked policy is only a warning, because a restarted service must still record. */
static bool apply_policy(struct session *session, GError **error)
{
	GError *refusal = NULL;

	if (!session->policy ||
	    provcap_device_set_policy(session->recorder.device, session->policy,
				      &refusal))
		return true;
	if (!g_error_matches(refusal, PROVCAP_ERROR, PROVCAP_ERROR_LOCKED)) {
		g_propagate_error(error, refusal);
		return false;
	}
	say("warning: recording without %s, since %s", policy_path,
	    refusal->message);
	g_error_free(refusal);
	return true;
}

static void summarize(const struct provcap_recorder *recorder)
{
	g_autofree char *advice = provcap_recorder_advice(recorder);
	u64 written = recorder->recorded + recorder->annotations;

	if (recorder->lost)
		say("wrote %llu records to %s; %llu were lost: %s", written,
		    folder, recorder->lost, advice);
	else if (!quiet && !recorder->journal_losses)
		say("wrote %llu records to %s; none were lost", written,
		    folder);
	if (recorder->journal_losses)
		say("%s does not have all of the %llu records that were written, because files of it were removed, moved or replaced",
		    folder, written);
}

/* Not inlined, so that it runs in the part of the stack that run() has locked. */
static __attribute__((noinline)) bool record(struct session *session,
					     char **command, GError **error)
{
	struct provcap_recorder *recorder = &session->recorder;

	if (!provcap_recorder_open(recorder, error) ||
	    !apply_policy(session, error))
		return false;
	/*
	 * The module keeps unread records from here on, so report readiness now.
	 * Starting the journal may wait on a full disk, and that must not hold up
	 * the boot.
	 */
	sd_notify(0, "READY=1");
	if (!provcap_recorder_start(recorder, error))
		return false;
	if (*command)
		recorder->must_end = !start_command(session, command);
	/*
	 * This affects only the calling thread, and not the command or the hashing
	 * thread.
	 */
	setpriority(PRIO_PROCESS, 0, NICENESS);
	if (!provcap_recorder_describe(recorder, error))
		return false;
	if (!*command && !quiet)
		say("recording to %s until interrupted", folder);
	if (!provcap_recorder_run(recorder, error) ||
	    !provcap_recorder_finish(recorder, error))
		return false;
	summarize(recorder);
	return true;
}

static int run(char **command, GError **error)
{
	g_autoptr(GBytes) policy = NULL;
	struct session session = {
		.owner = { -1, take_signal, feed_watchdog, say_line },
		.recorder = { .folder = folder, .owner = &session.owner },
	};
	struct provcap_limits *limits = &session.recorder.limits;

	if (!folder)
		return provcap_fail_usage(
			error, "no journal folder given: add -o DIR");
	if (!provcap_parse_size(max_size, &limits->size, error) ||
	    !provcap_parse_duration(max_age, &limits->age, error))
		return EXIT_USAGE;
	if (max_size && limits->size < PROVCAP_MAX_SIZE_MIN)
		return provcap_fail_usage(
			error, "--max-size %s is below the least, which is 64K",
			max_size);
	if (!choose_redactor(false, &session.recorder.redactor, error))
		return EXIT_FAILURE;
	sd_watchdog_enabled(0, &session.watchdog);
	if (policy_path)
		session.policy = policy = read_policy(policy_path, error);
	if ((policy_path && !policy) || !catch_signals(&session, error))
		return EXIT_FAILURE;

	if (!provcap_guard_thread())
		say(PROVCAP_GUARD_WARNING);
	record(&session, command, error);
	provcap_recorder_close(&session.recorder);
	close(session.owner.fd);
	return session.status;
}

static const GOptionEntry options[] = {
	{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &folder,
	  "The journal to make or add to", "DIR" },
	{ "policy", 'p', 0, G_OPTION_ARG_FILENAME, &policy_path,
	  "Apply this policy first; it stays in force afterwards", "FILE" },
	{ "max-size", 0, 0, G_OPTION_ARG_FILENAME, &max_size,
	  "Remove the oldest records to stay within this, such as 20G",
	  "SIZE" },
	{ "max-age", 0, 0, G_OPTION_ARG_FILENAME, &max_age,
	  "Remove records that are older than this, such as 30d", "AGE" },
	{ "quiet", 'q', 0, G_OPTION_ARG_NONE, &quiet,
	  "Report only losses and errors", NULL },
	G_OPTION_ENTRY_NULL,
};

const struct command record_command = {
	.name = "record",
	.operands = "-o DIR [-- COMMAND...]",
	.summary = "Record the whole host into a journal",
	.details =
		"Records until interrupted or, given a COMMAND, while that runs, and then\n"
		"exits with its status.",
	.options = options,
	.most_operands = G_MAXINT,
	.masks = true,
	.wraps_program = true,
	.run = run,
};
