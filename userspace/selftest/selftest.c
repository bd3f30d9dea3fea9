// SPDX-License-Identifier: GPL-2.0
/* Runs each act of the self-test apart from the host, and looks for its events in the ring. */
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "selftest.h"

/* The kernel gives the host's pid namespace this fixed inode number. */
#define HOST_PID_NAMESPACE 0xeffffffcU
#define ACT_SECONDS_MAX 10
/* How long a record that another CPU is still writing is waited for. */
#define COMMIT_WAIT_MILLISECONDS 1000

static bool raise_loopback(void)
{
	struct ifreq request = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	int fd = socket(AF_INET, SOCK_DGRAM, 0);
	bool raised = fd >= 0 && !ioctl(fd, SIOCSIFFLAGS, &request);

	close(fd);
	return raised;
}

/* The acts work in a tmpfs that only they can see, and that goes when this process does. */
static bool isolate(GError **error)
{
	struct stat namespace;

	if (stat("/proc/self/ns/pid", &namespace) ||
	    namespace.st_ino != HOST_PID_NAMESPACE)
		return provcap_fail(
			error,
			"the self-test must run in the host's pid namespace, with /proc mounted");
	if (unshare(CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWIPC))
		return provcap_fail(
			error,
			"cannot make namespaces for the self-test, which needs root: %m");
	if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) ||
	    mount("selftest", "/tmp", "tmpfs", 0, "mode=0755") ||
	    !raise_loopback())
		return provcap_fail(
			error, "cannot prepare the self-test's namespaces: %m");
	return true;
}

static bool enter_new_folder(GError **error)
{
	char folder[] = "/tmp/provcap-selftest-XXXXXX";

	if (!g_mkdtemp_full(folder, 0755) || chdir(folder))
		return provcap_fail(error, "cannot make %s: %m", folder);
	return g_file_set_contents(PROVCAP_ACT_FILE, "selftest\n", -1, error);
}

static void notice(struct provcap_act_result *result,
		   const struct provcap_record *record, pid_t actor)
{
	result->lost |= record->type == PROVCAP_EVENT_SENSOR_LOST;
	for (int i = 0; i < PROVCAP_ACT_EVENTS_MAX; i++)
		result->recorded[i] |= record->process.pid == (u32)actor &&
				       record->type == result->act->events[i];
}

static void read_records(struct provcap_device *device,
			 struct provcap_act_result *result, pid_t actor)
{
	g_autofree struct provcap_record *record = g_malloc(PROVCAP_RECORD_MAX);
	u64 end = provcap_ring_head(&device->ring).seq;
	int waited = 0;

	while (device->reader.seq < end && waited < COMMIT_WAIT_MILLISECONDS) {
		if (provcap_reader_next(&device->reader, record)) {
			notice(result, record, actor);
		} else {
			g_usleep(G_TIME_SPAN_MILLISECOND);
			waited++;
		}
	}
	result->lost |= device->reader.seq < end;
}

static bool perform(struct provcap_device *device,
		    struct provcap_act_result *result, GError **error)
{
	pid_t actor;
	int status;

	if (!enter_new_folder(error))
		return false;
	actor = fork();
	if (!actor) {
		alarm(ACT_SECONDS_MAX);
		result->act->perform();
		_exit(0);
	}
	if (actor < 0 || waitpid(actor, &status, 0) < 0)
		return provcap_fail(error, "cannot run a process: %m");
	result->refusal = WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
	read_records(device, result, actor);
	return true;
}

GArray *provcap_selftest(struct provcap_device *device, GError **error)
{
	static const struct provcap_act *const tables[] = {
		provcap_file_acts, provcap_channel_acts, provcap_process_acts
	};
	g_autoptr(GArray) results =
		g_array_new(false, false, sizeof(struct provcap_act_result));

	if (!isolate(error))
		return NULL;
	provcap_reader_start(&device->reader, &device->ring,
			     provcap_ring_head(&device->ring).seq);
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
		for (const struct provcap_act *act = tables[i]; act->name;
		     act++) {
			struct provcap_act_result result = { .act = act };

			if (!perform(device, &result, error))
				return NULL;
			g_array_append_val(results, result);
		}
	}
	return g_steal_pointer(&results);
}
