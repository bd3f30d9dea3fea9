// SPDX-License-Identifier: GPL-2.0
/*
 * Chooses the engine, which is the way of attaching to LSM sites, and tests
 * that it works.
 *
 * The engine "lsm" attaches ftrace to the stubs of the BPF LSM. The engine
 * "probe" puts a kretprobe on each security_*() function instead. If "bpf" is
 * not an active LSM, its stubs still exist and attaching succeeds, but nothing
 * calls them. So we choose an engine, and check it later, by making the kernel
 * call an LSM hook and seeing whether our hook runs.
 */
#include <linux/module.h>
#include <linux/security.h>

#include "attach.h"
#include "engine.h"
#include "hook.h"

static char *engine = "auto";
module_param(engine, charp, 0444);
MODULE_PARM_DESC(engine,
		 "How to attach to LSM hooks: lsm, probe or auto (default)");

static const struct provcap_method *methods[] = {
	[PROVCAP_SITE_LSM] = &provcap_ftrace_method,
	[PROVCAP_SITE_FUNCTION] = &provcap_ftrace_method,
	[PROVCAP_SITE_TRACEPOINT] = &provcap_tracepoint_method,
	[PROVCAP_SITE_RETURN] = &provcap_return_method,
	[PROVCAP_SITE_MODULES] = &provcap_notifier_method,
};

int provcap_engine_attach(struct provcap_attachment *attachment)
{
	const struct provcap_site *site = attachment->site;
	const struct provcap_method *method = site->call_if_refused ?
						      &provcap_security_method :
						      methods[site->kind];
	int error = method->attach(attachment);

	attachment->method = error ? NULL : method;
	return error;
}

void provcap_engine_detach(struct provcap_attachment *attachment)
{
	if (attachment->method)
		attachment->method->detach(attachment);
	attachment->method = NULL;
}

/*
 * The self-test calls security_ismaclabel(), because that has no side effects
 * and only the NFS server otherwise calls it. The address of the label
 * identifies our own call.
 */
static const char test_label[] = "provcap";
static bool lsm_fired, return_fired;

PROVCAP_LSM_HOOK(ismaclabel, (const char *, label))
{
	if (label == test_label)
		lsm_fired = true;
}

PROVCAP_ENTRY_HOOK(security_ismaclabel, (char *, unused), (const char *, label))
{
	return label == test_label;
}

PROVCAP_RETURN_HOOK(security_ismaclabel, (char *, unused), (int, result))
{
	if (result >= 0)
		return_fired = true;
}

static const struct provcap_site test_sites[] = {
	{ PROVCAP_LSM(ismaclabel), .any_cgroup = true },
	{ PROVCAP_RETURN(security_ismaclabel), .any_cgroup = true },
};

static struct provcap_attachment lsm_test = { &test_sites[0] };
static struct provcap_attachment return_test = { &test_sites[1] };

/*
 * Whether hooks still run. They can stop without notice: root can disarm all
 * kprobes, and ftrace turns itself off after an internal error.
 */
bool provcap_engine_self_test(void)
{
	lsm_fired = return_fired = false;
	security_ismaclabel(test_label);
	return lsm_fired && return_fired;
}

/*
 * Use @method for LSM sites. Returns -EOPNOTSUPP if its sites do not exist, or
 * are never called.
 */
static int try_engine(const struct provcap_method *method)
{
	int error;

	methods[PROVCAP_SITE_LSM] = method;
	error = provcap_engine_attach(&lsm_test);
	provcap_engine_self_test();
	if (lsm_fired)
		return 0;
	provcap_engine_detach(&lsm_test);
	return error && error != -ENOENT ? error : -EOPNOTSUPP;
}

static void explain(int error)
{
	if (error == -EBUSY || error == -ENODEV)
		pr_err("ftrace is off: set the sysctl kernel.ftrace_enabled=1\n");
	else if (error != -EOPNOTSUPP)
		pr_err("cannot attach to a hook (error %d)\n", error);
	else if (!strcmp(engine, "lsm"))
		pr_err("LSM hooks do not fire: add \"bpf\" to the lsm= boot parameter, or leave out engine=lsm\n");
	else
		pr_err("return probes do not fire: write 1 to /sys/kernel/debug/kprobes/enabled\n");
}

int provcap_engine_start(void)
{
	static const char *const choices[] = { "auto", "lsm", "probe" };
	int error = -EOPNOTSUPP;

	if (match_string(choices, ARRAY_SIZE(choices), engine) < 0) {
		pr_err("engine=%s is not lsm, probe or auto\n", engine);
		return -EINVAL;
	}
	if (strcmp(engine, "probe"))
		error = try_engine(&provcap_ftrace_method);
	if (error == -EOPNOTSUPP && strcmp(engine, "lsm"))
		error = try_engine(&provcap_security_method);

	error = error ?: provcap_engine_attach(&return_test);
	if (error) {
		explain(error);
		provcap_engine_stop();
	}
	return error;
}

void provcap_engine_stop(void)
{
	provcap_engine_detach(&return_test);
	provcap_engine_detach(&lsm_test);
}

const char *provcap_attach_engine(void)
{
	return methods[PROVCAP_SITE_LSM] == &provcap_ftrace_method ? "lsm" :
								     "probe";
}
