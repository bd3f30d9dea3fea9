// SPDX-License-Identifier: GPL-2.0
/* Checks the kernel, the module and the disk for 'provcap doctor'. */
#include <linux/magic.h>
#include <sys/statfs.h>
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

struct context {
	struct provcap_finding *finding;
	const char *folder;
	struct utsname system;
	bool loaded;
	char *installed; /* the version that modprobe would load, or NULL */
};

static G_GNUC_PRINTF(3, 4) void report(struct context *context,
				       enum provcap_grade grade,
				       const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	context->finding->grade = grade;
	context->finding->text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
}

#define pass(context, ...) report(context, PROVCAP_GRADE_OK, __VA_ARGS__)
#define warn(context, ...) report(context, PROVCAP_GRADE_WARNING, __VA_ARGS__)
#define fail(context, ...) report(context, PROVCAP_GRADE_FAILURE, __VA_ARGS__)
#define advise(context, ...) \
	((context)->finding->remedy = g_strdup_printf(__VA_ARGS__))

/* Returns what @command prints, or NULL if it is missing or fails. */
static char *command_output(const char *command)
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

/* A missing build tool is only a warning once a module is loaded or installed. */
static enum provcap_grade build_grade(const struct context *context)
{
	return context->loaded || context->installed ? PROVCAP_GRADE_WARNING :
						       PROVCAP_GRADE_FAILURE;
}

static void check_headers(struct context *context)
{
	const char *release = context->system.release;
	g_autofree char *makefile =
		g_strdup_printf("/lib/modules/%s/build/Makefile", release);

	if (g_file_test(makefile, G_FILE_TEST_EXISTS)) {
		pass(context, "installed for %s", release);
		return;
	}
	report(context, build_grade(context),
	       "none for %s, so the module cannot be built here", release);
	advise(context, "apt install linux-headers-%s", release);
}

static void check_dkms(struct context *context)
{
	g_autofree char *command =
		g_strconcat("dkms status -m provcap -v " PROVCAP_VERSION " -k ",
			    context->system.release, NULL);
	g_autofree char *state = command_output(command);

	if (state && strstr(state, ": installed")) {
		pass(context, PROVCAP_VERSION " is installed for this kernel");
		return;
	}
	report(context, build_grade(context), "%s",
	       state ? "provcap " PROVCAP_VERSION
		       " is not installed for this kernel" :
		       "not installed, so a new kernel would get no module");
	advise(context, "%sdkms install provcap/" PROVCAP_VERSION,
	       state ? "" : "apt install dkms; ");
}

static char *read_configuration(const char *release)
{
	g_autofree char *boot = g_strconcat("/boot/config-", release, NULL);
	g_autofree char *headers =
		g_strdup_printf("/lib/modules/%s/build/.config", release);

	return provcap_host_read(boot) ?: provcap_host_read(headers);
}

/*
 * The module needs a kernel that can load modules. userspace/Makefile takes the other
 * options that every architecture needs from module/Kbuild.
 */
static void check_options(struct context *context)
{
	g_auto(GStrv) needed =
		g_strsplit("MODULES " PROVCAP_KERNEL_OPTIONS, " ", -1);
	g_autofree char *options = read_configuration(context->system.release);
	g_autoptr(GString) wrong = g_string_new(NULL);

	for (size_t i = 0; options && needed[i]; i++) {
		g_autofree char *line =
			g_strdup_printf("CONFIG_%s=y", needed[i]);

		if (!strstr(options, line))
			g_string_append_printf(wrong, " %s", line);
	}
	if (!options) {
		warn(context,
		     "this kernel's configuration is not in /boot or its headers");
		advise(context, "apt install linux-headers-%s",
		       context->system.release);
	} else if (wrong->len) {
		fail(context, "provcap needs a kernel with%s", wrong->str);
		advise(context, "apt install linux-image-amd64; reboot");
	} else {
		pass(context, "the kernel has all that provcap needs");
	}
}

static void check_lsm_list(struct context *context)
{
	g_autofree char *list = provcap_host_read("/sys/kernel/security/lsm");
	g_auto(GStrv) names = g_strsplit(list ?: "", ",", -1);

	if (!list) {
		warn(context, "the list cannot be read");
		advise(context,
		       "mount -t securityfs securityfs /sys/kernel/security");
	} else if (g_strv_contains((const char *const *)names, "bpf")) {
		pass(context, "bpf is active, so engine lsm works");
	} else {
		warn(context,
		     "bpf is not active, so engine probe is used, which costs more");
		advise(context, "if you can, boot with lsm=%s,bpf", list);
	}
}

static void check_signing(struct context *context)
{
	g_autofree char *disabled =
		provcap_host_read("/proc/sys/kernel/modules_disabled");

	if (context->loaded) {
		pass(context, "the kernel has accepted the module");
	} else if (!g_strcmp0(disabled, "1")) {
		fail(context,
		     "kernel.modules_disabled forbids all loading until reboot");
		advise(context,
		       "echo provcap >/etc/modules-load.d/provcap.conf; reboot");
	} else if (provcap_host_enforces_signatures()) {
		fail(context,
		     "this kernel is in lockdown or enforces signatures, and loads only modules signed with a key that it trusts");
		advise(context, "%s", provcap_host_signing_advice());
	} else {
		pass(context, "no lockdown, and signatures are not enforced");
	}
}

static void check_ftrace(struct context *context)
{
	g_autofree char *ftrace =
		provcap_host_read("/proc/sys/kernel/ftrace_enabled");
	g_autofree char *kprobes =
		provcap_host_read("/sys/kernel/debug/kprobes/enabled");

	if (!ftrace) {
		fail(context, "this kernel has no function tracer");
		advise(context, "apt install linux-image-amd64; reboot");
	} else if (!strcmp(ftrace, "0")) {
		fail(context, "it is turned off");
		advise(context, "sysctl kernel.ftrace_enabled=1");
	} else if (!g_strcmp0(kprobes, "0")) {
		fail(context, "kprobes are disarmed");
		advise(context, "echo 1 >/sys/kernel/debug/kprobes/enabled");
	} else {
		pass(context, "it is on");
	}
}

static bool is_cgroup2(const char *path)
{
	struct statfs filesystem;

	return !statfs(path, &filesystem) &&
	       filesystem.f_type == CGROUP2_SUPER_MAGIC;
}

/* The module sees only the unified hierarchy, which is that of cgroup v2. */
static void check_cgroups(struct context *context)
{
	if (is_cgroup2("/sys/fs/cgroup")) {
		pass(context, "cgroup v2 is in use, so containers are known");
		return;
	}
	if (is_cgroup2("/sys/fs/cgroup/unified"))
		warn(context,
		     "cgroup v1 and v2 are both in use, and a container that its runtime puts only in v1 is recorded as the host");
	else
		warn(context,
		     "cgroup v2 is not in use, so containers are recorded as the host, a policy's cgroup rules match nothing, and floods are limited only by process");
	advise(context, "boot with systemd.unified_cgroup_hierarchy=1");
}

static void check_health(struct context *context,
			 const struct provcap_status *status)
{
	if (status->state & PROVCAP_STATUS_DEGRADED) {
		fail(context, "the module is degraded");
		advise(context, "see why with 'provcap status'");
	} else if (status->recorder != PROVCAP_RECORDER_ATTACHED) {
		warn(context,
		     "it works, with engine %s, but nothing is recording",
		     status->engine);
		advise(context, "systemctl enable --now provcap");
	} else {
		pass(context, "pid %u is recording, with engine %s",
		     status->recorder_pid, status->engine);
	}
}

static void check_device(struct context *context)
{
	g_autoptr(GError) error = NULL;
	struct provcap_device *device = provcap_device_open(&error);
	struct provcap_status status;

	if (!context->loaded) {
		fail(context, "the module is not loaded");
		advise(context, "modprobe provcap");
	} else if (device && provcap_device_status(device, &status, &error)) {
		check_health(context, &status);
	} else {
		report(context,
		       geteuid() ? PROVCAP_GRADE_WARNING :
				   PROVCAP_GRADE_FAILURE,
		       "%s", error->message);
		advise(context, "%s",
		       geteuid() ? "sudo provcap doctor" : RELOAD);
	}
	provcap_device_close(device);
}

static void check_version(struct context *context)
{
	g_autofree char *running =
		provcap_host_read("/sys/module/provcap/version");
	const char *version = running ?: context->installed;

	if (version && !strcmp(version, PROVCAP_VERSION)) {
		pass(context, "the module and this program are both %s",
		     version);
		return;
	}
	if (version)
		fail(context,
		     "the module is %s, and this program is " PROVCAP_VERSION,
		     version);
	else
		warn(context,
		     "there is no module to compare this program with");
	advise(context, "%s%s",
	       g_strcmp0(context->installed, PROVCAP_VERSION) ?
		       "dkms install provcap/" PROVCAP_VERSION "; " :
		       "",
	       running ? RELOAD : "modprobe provcap");
}

static void check_disk(struct context *context)
{
	g_autofree char *path = g_canonicalize_filename(context->folder, NULL);
	g_autofree char *size = NULL;
	struct statvfs disk = { 0 };
	u64 available;

	/* The folder may not exist yet, so use its nearest ancestor that does. */
	while (statvfs(path, &disk) != 0 && path[1])
		strrchr(path, '/')[strrchr(path, '/') == path] = '\0';
	available = (u64)disk.f_bavail * disk.f_frsize;
	size = g_format_size_full(available, G_FORMAT_SIZE_IEC_UNITS);
	report(context,
	       available < NO_SPACE  ? PROVCAP_GRADE_FAILURE :
	       available < LOW_SPACE ? PROVCAP_GRADE_WARNING :
				       PROVCAP_GRADE_OK,
	       "%s free for %s", size, context->folder);
	if (available < LOW_SPACE)
		advise(context,
		       "make room, or bound the journal with 'provcap record --max-size SIZE'");
}

static void free_finding(void *data)
{
	struct provcap_finding *finding = data;

	g_free(finding->text);
	g_free(finding->remedy);
	g_free(finding);
}

GPtrArray *provcap_doctor_examine(const char *folder)
{
	static const struct {
		const char *subject;
		void (*check)(struct context *context);
	} checks[] = {
		{ "kernel options", check_options },
		{ "headers", check_headers },
		{ "DKMS", check_dkms },
		{ "signing", check_signing },
		{ "ftrace", check_ftrace },
		{ "LSM list", check_lsm_list },
		{ "cgroups", check_cgroups },
		{ "version", check_version },
		{ "device", check_device },
		{ "disk space", check_disk },
	};
	GPtrArray *findings = g_ptr_array_new_with_free_func(free_finding);
	struct context context = {
		.folder = folder,
		.loaded = provcap_host_has_module(),
		.installed = command_output("modinfo -F version provcap"),
	};

	uname(&context.system);
	for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
		context.finding = g_new0(struct provcap_finding, 1);
		context.finding->subject = checks[i].subject;
		checks[i].check(&context);
		g_ptr_array_add(findings, context.finding);
	}
	g_free(context.installed);
	return findings;
}
