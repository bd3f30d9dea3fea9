// SPDX-License-Identifier: GPL-2.0
/*
 * A module cannot register an LSM. But the BPF LSM calls an empty function,
 * bpf_lsm_<hook>, at every hook that the modules before it have allowed, and
 * ftrace can attach to that like to any other function.
 *
 * Each site has an ftrace_ops of its own, so ftrace gives it a trampoline that
 * calls us directly, and nothing has to look up which site fired.
 */
#include "compat/compat.h"
#include "method.h"

static void on_call(unsigned long ip, unsigned long parent_ip,
		    struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	provcap_hook *hook = ops->private;

	preempt_disable_notrace();
	hook(ftrace_regs_get_argument(fregs, 0),
	     ftrace_regs_get_argument(fregs, 1),
	     ftrace_regs_get_argument(fregs, 2),
	     ftrace_regs_get_argument(fregs, 3),
	     ftrace_regs_get_argument(fregs, 4),
	     ftrace_regs_get_argument(fregs, 5));
	preempt_enable_notrace();
}

int provcap_ftrace_attach(struct provcap_attachment *attachment)
{
	const struct provcap_site *site = attachment->site;
	struct ftrace_ops *ops = &attachment->ops;
	char name[64];
	int error;

	snprintf(name, sizeof(name), "%s%s",
		 site->kind == PROVCAP_SITE_LSM ? "bpf_lsm_" : "", site->name);
	*ops = (struct ftrace_ops){
		.func = on_call,
		.private = site->hook,
		/* Makes "sysctl kernel.ftrace_enabled=0" fail. */
		.flags = FTRACE_OPS_FL_PERMANENT,
	};

	/* An empty filter means every function: never register with one. */
	error = ftrace_set_filter(ops, (unsigned char *)name, strlen(name), 1);
	if (error == -EINVAL)
		error = -ENOENT;
	if (!error)
		error = register_ftrace_function(ops);
	if (error)
		ftrace_free_filter(ops);
	return error;
}

/* Waits for hooks that are running. */
void provcap_ftrace_detach(struct provcap_attachment *attachment)
{
	unregister_ftrace_function(&attachment->ops);
	ftrace_free_filter(&attachment->ops);
}
