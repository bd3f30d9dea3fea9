// SPDX-License-Identifier: GPL-2.0
#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "device/device.h"
#include "device/host.h"
#include "doctor.h"

#define LOW_SPACE (1ULL << 30)
#define NO_SPACE (16ULL << 20)
#define RELOAD \
	"systemctl stop provcap; rmmod provcap; modprobe provcap; systemctl start provcap"

struct visit {
	struct provcap_finding *finding;
	const char *folder;
	struct utsname system;
	bool loaded;
	char *installed; /* the version that modprobe would load, or NULL */
};

static G_GNUC_PRINTF(3, 4) void find(struct visit *visit,
				     enum provcap_grade grade,
				     const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	visit->finding->grade = grade;
	visit->finding->text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
}

#define pass(visit, ...) find(visit, PROVCAP_GRADE_OK, __VA_ARGS__)
#define warn(visit, ...) find(visit, PROVCAP_GRADE_WARNING, __VA_ARGS__)
#define fail(visit, ...) find(visit, PROVCAP_GRADE_FAILURE, __VA_ARGS__)
#define advise(visit, ...) \
	((visit)->finding->remedy = g_strdup_printf(__VA_ARGS__))

/* What a program prints, or NULL if it is missing or fails. */
static char *ask(const char *command)
{
	g_auto(GStrv) argv = g_strsplit(command, " ", -1);
	g_auto(GStrv) environment = g_strsplit(
		"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin LC_ALL=C",
		" ", -1);
	g_autofree char *output = NULL;
	int status;

	if (!g_spawn_sync(NULL, argv, environment,
			  G_SPAWN_SEARCH_PATH_FROM_ENVP |
				  G_SPAWN_STDERR_TO_DEV_NULL,
			  NULL, NULL, &output, NULL, &status, NULL) ||
	    status)
		return NULL;
	return g_strdup(g_strstrip(output));
}

/* What only building needs is no failure once there is a module. */
static enum provcap_grade build_grade(const struct visit *visit)
{
	return visit->loaded || visit->installed ? PROVCAP_GRADE_WARNING :
						   PROVCAP_GRADE_FAILURE;
}

static void check_headers(struct visit *visit)
{
	const char *release = visit->system.release;
	g_autofree char *makefile =
		g_strdup_printf("/lib/modules/%s/build/Makefile", release);

	if (g_file_test(makefile, G_FILE_TEST_EXISTS)) {
		pass(visit, "installed for %s", release);
		return;
	}
	find(visit, build_grade(visit),
	     "none for %s, so the module cannot be built here", release);
	advise(visit, "apt install linux-headers-%s", release);
}

static void check_dkms(struct visit *visit)
{
	g_autofree char *command =
		g_strconcat("dkms status -m provcap -v " PROVCAP_VERSION " -k ",
			    visit->system.release, NULL);
	g_autofree char *state = ask(command);

	if (state && strstr(state, ": installed")) {
		pass(visit, PROVCAP_VERSION " is installed for this kernel");
		return;
	}
	find(visit, build_grade(visit), "%s",
	     state ? "provcap " PROVCAP_VERSION
		     " is not installed for this kernel" :
		     "not installed, so a new kernel would get no module");
	advise(visit, "%sdkms install provcap/" PROVCAP_VERSION,
	       state ? "" : "apt install dkms; ");
}

static char *read_configuration(const char *release)
{
	g_autofree char *boot = g_strconcat("/boot/config-", release, NULL);
	g_autofree char *headers =
		g_strdup_printf("/lib/modules/%s/build/.config", release);

	return provcap_host_read(boot) ?: provcap_host_read(headers);
}

/* The same options as module/Kbuild insists on. */
static void check_options(struct visit *visit)
{
	static const char *const needed[] = {
		"X86_64",
		"MODULES",
		"DYNAMIC_FTRACE_WITH_ARGS",
		"KPROBES_ON_FTRACE",
		"KRETPROBES",
		"SECURITY",
		"SECURITY_NETWORK",
		"SECURITY_PATH",
		"CGROUPS",
	};
	g_autofree char *options = read_configuration(visit->system.release);
	g_autoptr(GString) wrong = g_string_new(NULL);

	for (size_t i = 0; options && i < G_N_ELEMENTS(needed); i++) {
		g_autofree char *line =
			g_strdup_printf("CONFIG_%s=y", needed[i]);

		if (!strstr(options, line))
			g_string_append_printf(wrong, " %s", line);
	}
	if (options && strstr(options, "CONFIG_PREEMPT_RT=y"))
		g_string_append(wrong, " CONFIG_PREEMPT_RT=n");
	if (!options) {
		warn(visit,
		     "this kernel's configuration is not in /boot or its headers");
		advise(visit, "apt install linux-headers-%s",
		       visit->system.release);
	} else if (wrong->len) {
		fail(visit, "provcap needs a kernel with%s", wrong->str);
		advise(visit, "apt install linux-image-amd64; reboot");
	} else {
		pass(visit, "the kernel has all that provcap needs");
	}
}

static void check_lsm_list(struct visit *visit)
{
	g_autofree char *list = provcap_host_read("/sys/kernel/security/lsm");
	g_auto(GStrv) names = g_strsplit(list ?: "", ",", -1);

	if (!list) {
		warn(visit, "the list cannot be read");
		advise(visit,
		       "mount -t securityfs securityfs /sys/kernel/security");
	} else if (g_strv_contains((const char *const *)names, "bpf")) {
		pass(visit, "bpf is active, so engine lsm works");
	} else {
		warn(visit,
		     "bpf is not active, so engine probe is used, which costs more");
		advise(visit, "if you can, boot with lsm=%s,bpf", list);
	}
}

static void check_signing(struct visit *visit)
{
	g_autofree char *disabled =
		provcap_host_read("/proc/sys/kernel/modules_disabled");

	if (visit->loaded) {
		pass(visit, "the kernel has accepted the module");
	} else if (!g_strcmp0(disabled, "1")) {
		fail(visit,
		     "kernel.modules_disabled forbids all loading until reboot");
		advise(visit,
		       "echo provcap >/etc/modules-load.d/provcap.conf; reboot");
	} else if (provcap_host_enforces_signatures()) {
		fail(visit,
		     "this kernel is in lockdown or enforces signatures, and loads only modules signed with a key that it trusts");
		advise(visit, PROVCAP_SIGNING_ADVICE);
	} else {
		pass(visit, "no lockdown, and signatures are not enforced");
	}
}

static void check_ftrace(struct visit *visit)
{
	g_autofree char *ftrace =
		provcap_host_read("/proc/sys/kernel/ftrace_enabled");
	g_autofree char *kprobes =
		provcap_host_read("/sys/kernel/debug/kprobes/enabled");

	if (!ftrace) {
		fail(visit, "this kernel has no function tracer");
		advise(visit, "apt install linux-image-amd64; reboot");
	} else if (!strcmp(ftrace, "0")) {
		fail(visit, "it is turned off");
		advise(visit, "sysctl kernel.ftrace_enabled=1");
	} else if (!g_strcmp0(kprobes, "0")) {
		fail(visit, "kprobes are disarmed");
		advise(visit, "echo 1 >/sys/kernel/debug/kprobes/enabled");
	} else {
		pass(visit, "it is on");
	}
}

static void check_health(struct visit *visit,
			 const struct provcap_status *status)
{
	if (status->state & PROVCAP_STATUS_DEGRADED) {
		fail(visit, "the module is degraded");
		advise(visit, "see why with 'provcap status'");
	} else if (status->recorder != PROVCAP_RECORDER_ATTACHED) {
		warn(visit,
		     "it works, with engine %s, but nothing is recording",
		     status->engine);
		advise(visit, "systemctl enable --now provcap");
	} else {
		pass(visit, "pid %u is recording, with engine %s",
		     status->recorder_pid, status->engine);
	}
}

static void check_device(struct visit *visit)
{
	g_autoptr(GError) error = NULL;
	struct provcap_device *device = provcap_device_open(&error);
	struct provcap_status status;

	if (!visit->loaded) {
		fail(visit, "the module is not loaded");
		advise(visit, "modprobe provcap");
	} else if (device && provcap_device_status(device, &status, &error)) {
		check_health(visit, &status);
	} else {
		find(visit,
		     geteuid() ? PROVCAP_GRADE_WARNING : PROVCAP_GRADE_FAILURE,
		     "%s", error->message);
		advise(visit, "%s", geteuid() ? "sudo provcap doctor" : RELOAD);
	}
	provcap_device_close(device);
}

static void check_version(struct visit *visit)
{
	g_autofree char *running =
		provcap_host_read("/sys/module/provcap/version");
	const char *version = running ?: visit->installed;

	if (version && !strcmp(version, PROVCAP_VERSION)) {
		pass(visit, "the module and this program are both %s", version);
		return;
	}
	if (version)
		fail(visit,
		     "the module is %s, and this program is " PROVCAP_VERSION,
		     version);
	else
		warn(visit, "there is no module to compare this program with");
	advise(visit, "%s%s",
	       g_strcmp0(visit->installed, PROVCAP_VERSION) ?
		       "dkms install provcap/" PROVCAP_VERSION "; " :
		       "",
	       running ? RELOAD : "modprobe provcap");
}

static void check_disk(struct visit *visit)
{
	g_autofree char *path = g_canonicalize_filename(visit->folder, NULL);
	g_autofree char *size = NULL;
	struct statvfs disk = { 0 };
	u64 room;

	/* The folder may be yet to be made. */
	while (statvfs(path, &disk) != 0 && path[1])
		strrchr(path, '/')[strrchr(path, '/') == path] = '\0';
	room = (u64)disk.f_bavail * disk.f_frsize;
	size = g_format_size_full(room, G_FORMAT_SIZE_IEC_UNITS);
	find(visit,
	     room < NO_SPACE  ? PROVCAP_GRADE_FAILURE :
	     room < LOW_SPACE ? PROVCAP_GRADE_WARNING :
				PROVCAP_GRADE_OK,
	     "%s free for %s", size, visit->folder);
	if (room < LOW_SPACE)
		advise(visit,
		       "make room, or bound the journal with 'provcap record --max-size SIZE'");
}

static void free_finding(void *data)
{
	struct provcap_finding *finding = data;

	g_free(finding->text);
	g_free(finding->remedy);
	g_free(finding);
}

/* The findings, in the order in which to mend them. @folder is the journal's. */
GPtrArray *provcap_doctor_examine(const char *folder)
{
	static const struct {
		const char *subject;
		void (*check)(struct visit *visit);
	} checks[] = {
		{ "kernel options", check_options },
		{ "headers", check_headers },
		{ "DKMS", check_dkms },
		{ "signing", check_signing },
		{ "ftrace", check_ftrace },
		{ "LSM list", check_lsm_list },
		{ "version", check_version },
		{ "device", check_device },
		{ "disk space", check_disk },
	};
	GPtrArray *findings = g_ptr_array_new_with_free_func(free_finding);
	struct visit visit = {
		.folder = folder,
		.loaded = provcap_host_has_module(),
		.installed = ask("modinfo -F version provcap"),
	};

	uname(&visit.system);
	for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
		visit.finding = g_new0(struct provcap_finding, 1);
		visit.finding->subject = checks[i].subject;
		checks[i].check(&visit);
		g_ptr_array_add(findings, visit.finding);
	}
	g_free(visit.installed);
	return findings;
}
