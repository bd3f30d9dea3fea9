// SPDX-License-Identifier: GPL-2.0
/*
 * Records the loading of code into the kernel, and the use of userfaultfd,
 * which kernel exploits often rely on.
 */
#include <linux/bpf.h>
#include <linux/filter.h>
#include <linux/module.h>
#include <linux/perf_event.h>

#include "hooks.h"

static void record_bare(u16 type)
{
	struct provcap_event event;

	provcap_event_begin(&event, type);
	provcap_event_submit(&event);
}

/*
 * A module that fails to load also goes through MODULE_STATE_GOING, so an
 * unload is recognized by its system call.
 */
static void on_module(unsigned long state, struct module *module)
{
	struct provcap_event event;

	if (state == MODULE_STATE_LIVE)
		provcap_event_begin(&event, PROVCAP_EVENT_MODULE_LOAD);
	else if (state == MODULE_STATE_GOING &&
		 provcap_in_syscall(delete_module))
		provcap_event_begin(&event, PROVCAP_EVENT_MODULE_UNLOAD);
	else
		return;
	provcap_event_add_string(&event, PROVCAP_FIELD_NAME, module->name);
	provcap_event_submit(&event);
}

static void record_program(const struct bpf_prog *program)
{
	struct provcap_event event;

	provcap_event_begin(&event, PROVCAP_EVENT_BPF_LOAD);
	provcap_event_add_string(&event, PROVCAP_FIELD_NAME,
				 program->aux->name);
	provcap_event_add_number(&event, PROVCAP_FIELD_BPF_TYPE, program->type);
	provcap_event_add_number(&event, PROVCAP_FIELD_BPF_ID,
				 program->aux->id);
	provcap_event_submit(&event);
}

/* The kernel reports a load after the verifier has accepted the program. */
PROVCAP_FUNCTION_HOOK(perf_event_bpf_event, (struct bpf_prog *, program),
		      (enum perf_bpf_event_type, type), (u16, flags))
{
	if (type == PERF_BPF_EVENT_PROG_LOAD)
		record_program(program);
}

/* Older kernels build perf without ftrace. This comes just before, and for parts without an id. */
PROVCAP_FUNCTION_HOOK(bpf_prog_kallsyms_add, (struct bpf_prog *, program))
{
	if (program->aux->id)
		record_program(program);
}

/*
 * kexec_load() and kexec_file_load() both call this once the image is complete.
 */
PROVCAP_FUNCTION_HOOK(kimage_terminate, (struct kimage *, image))
{
	record_bare(PROVCAP_EVENT_KERNEL_KEXEC);
}

/*
 * The userfaultfd() system call and /dev/userfaultfd both create an anonymous
 * inode with this name.
 */
void provcap_record_anonymous_file(const char *name)
{
	if (!strcmp(name, "[userfaultfd]"))
		record_bare(PROVCAP_EVENT_MEMORY_USERFAULTFD);
}

const struct provcap_site provcap_kernel_sites[] = {
	{ PROVCAP_MODULE_NOTIFIER(on_module),
	  PROVCAP_FOR(EVENT(MODULE_LOAD), EVENT(MODULE_UNLOAD)) },
	{ PROVCAP_FUNCTION(perf_event_bpf_event), PROVCAP_FOR(EVENT(BPF_LOAD)),
	  .optional = true },
	{ PROVCAP_FUNCTION(bpf_prog_kallsyms_add), PROVCAP_FOR(EVENT(BPF_LOAD)),
	  .fallback = true },
	{ PROVCAP_FUNCTION(kimage_terminate),
	  PROVCAP_FOR(EVENT(KERNEL_KEXEC)) },
	{},
};
